// Made from protocol.py and shapes.py by `make docs`.

export interface Point { x: number; y: number; }
export interface Step { engine: string; value: string; exact: boolean; name: string | null; states: Record<string, string>; flags?: string | null; inner?: Array<Array<Step>>; strict?: boolean; }
export interface Search { rivals?: Array<Array<Step>>; steps: Array<Step>; starts: Array<number>; scope: number | null; owners: Array<number>; records?: string | null; acts?: string | null; single?: boolean; }
export interface Fingerprint { kind: string; name: string; field: string; id: string; test_id: string; href: string; hint: string; type: string; classes: Array<string>; place: string; before: string; after: string; others: Array<string>; in_row: boolean; }
export interface Locators { fingerprint: Fingerprint | null; locators: Array<string>; position: string | null; role: string; label: string; sensitive: boolean; multiline: boolean; is_surface: boolean; }
export interface WayIntoFrame { starts: Array<number>; visible: boolean; }
export interface Count { has_rival: boolean; rank: number; total: number; visible: number; first: number; frames: Array<WayIntoFrame>; loose: string | null; record: Locators | null; next?: any; }
export interface Candidate { handle: number; selector: string | null; description: string; within: string; }
export type OutlineRow = [number, string, string, Array<string>, number, string, string, boolean];
export interface Change { kind: "appeared" | "changed" | "went" | "error" | "message" | "scrolled" | "page" | "control"; role: string; name: string; states: Array<string>; value: string; handle: number; was?: string; is_error?: boolean; is_success?: boolean; controls?: Array<Change>; more?: number; position?: Array<number>; }
export interface Scene { modal: number; lineage: Array<number>; is_asking: boolean; }
export interface Readable { html: string; is_main: boolean; heading: string; }
export interface Mark { kind?: string; handle: number; corners: Array<Point>; }
export interface Problem { field: string | null; text: string; handle: number; }
export interface Toast { text: string; handle: number; }
export interface WallEvidence { heading: string; text: string; is_short: boolean; passwords: number; prominent_form: boolean; fields: number; challenge: boolean; is_blank: boolean; }
export interface LoginFields { user: number; password: number; asks_code: boolean; complaint: string; }
export interface SignsOfLogin { offers_logout: boolean; offers_login: boolean; names_user: boolean; is_bare: boolean; }
export interface Viewport { x: number; y: number; width: number; height: number; scale: number; }
export interface Scroll { top: number; height: number; }
export interface FieldState { value: any; maxLength: number; secret: boolean; kind: string; language: string; before: string; isEditor: boolean; sawInput: boolean; changedOnLeaving: boolean; }
export interface ChangedField { value: any; maxLength: number; secret: boolean; kind: string; language: string; before: string; isEditor: boolean; sawInput: boolean; changedOnLeaving: boolean; expected: string; description: string; }
export interface FieldInfo { handle: number; kind: string; obstacle: string; example: string | null; tag: string; type: string | null; wantsKeypress: boolean; isEmpty: boolean; isWhole: boolean; }
export interface Option { label: string; value: string; selected: boolean; disabled: boolean; }
export interface Options { options: Array<Option>; multiple: boolean; }
export interface OpenDropDown { handle: number; options: Array<Option>; }
export interface Toggle { handle: number; tag?: string; checked?: boolean; radio?: boolean; }
export interface Segment { handle: number; unit: string; isList: boolean; }
export interface Part { text: string; number: string | null; secret: boolean; }
export interface FileInput { handle: number; multiple: boolean; }
export interface FileContent { name: string; type: string; base64: string; }
export interface Upload { held: Array<string>; reacted: boolean; accept: string; unfit: Array<string>; }
export interface TextSource { text: string | null; handle: number; drawn?: string; }
export interface ChooserParts { field: number; box: number; select: number; is_list: boolean; is_open: boolean; is_visible: boolean; holds_value: boolean; }
export interface NamedOption { label: string; names: Array<string>; }
export interface DrawnOption { label: string; names: Array<string>; handle: number; disabled: boolean; chosen: boolean; highlighted: boolean; }
export interface OptionSearch { option: DrawnOption | null; is_whole: boolean; is_multiple: boolean; scrolls: boolean; labels: Array<string>; ambiguous: boolean; }
export interface MarkedOption { handle: number; label: string; ticked: boolean; }
export interface ShownChoice { text: string; remover: number; }
export interface Chosen { is_there: boolean; listed: Array<string> | null; is_multiple: boolean; typed: string; shown: Array<ShownChoice>; }
export interface GroupChoice { handle: number; labels: Array<string>; label: string; checkboxes: Array<number>; }
export interface LabelledField { handle: number; kind: string; label: string; }
export interface LabelSearch { found: Array<LabelledField>; passed_over: boolean; labels: Array<string>; }
export interface Day { year: number; month: number; day: number; }
export interface CalendarStep { months_away: number; handle: number; disabled: boolean; }
export interface RangeEnd { text: string; dates: Array<string>; }
export interface SliderState { native: boolean; value: any; handle: number; disabled: boolean; }
export interface SliderStep { key: string; goal: number; }
export interface TabSearch { handle: number; names: Array<string>; }
export interface OverlayButton { button: number; says: string; buttons?: Array<string>; ends?: boolean; }
export interface AimNeeds { enabled: boolean; guard: boolean; resumes: boolean; scroll: number; position?: [number, number] | null; force?: boolean; }
export interface Aimed { obstacle?: string; x?: number; y?: number; scrolled?: boolean; unheard?: boolean; press?: string | null; changed?: Array<ChangedField>; options?: Array<Option> | null; }
export interface Press { press: string; changed: Array<ChangedField>; }
export interface Hit { handle: number; inside: Point; }
export interface Report { changes: Array<Change>; content_changes: number; is_new_view: boolean; complaints: Array<string>; left: ChangedField | null; title: string; put_off: "edit" | "click" | "interval" | null; asks_for_password: boolean; field?: FieldState | null; }
export interface Skipped { timers: Array<string> | null; replies: Array<string>; }
export interface PlaceInPage { in_row: boolean; is_new_choice: boolean; has_changed: boolean; }
export interface Settled { changes: Array<Change>; content_changes: number; is_new_view: boolean; complaints: Array<string>; left: ChangedField | null; title: string; put_off: "edit" | "click" | "interval" | null; asks_for_password: boolean; field?: FieldState | null; timers: Record<string, boolean>; replies: Array<string>; skipped_timers: Array<string>; skipped_replies: "" | "recorded" | "guessed"; pending: Array<string>; busy: boolean; waited: Record<string, number>; streaming?: boolean; written?: number; }
export interface DragResult { verdict: string; place?: number; of?: number; list?: string; wanted?: number; at?: any; }
export interface Position { text: string; left: number | null; total: number | null; is_range?: boolean; is_open_ended?: boolean; }
export interface WayOn { way: string; signature: string; disabled: boolean; is_near: boolean; url?: string; handle?: number; is_in_pager?: boolean; }
export interface Paging { next: WayOn | null; is_highest_number: boolean; unexplained: Array<string>; position: Position | null; totals: Array<number>; claim: Position | null; count?: number; }
export interface PagingMemory { loads_more: boolean; signature: string; }
type Answer<T> = T | Promise<T>;
export interface Methods {
  count: (search: Search, next: Array<any> | null) => Answer<Count>;
  nearMatches: (wanted: string, role: string | null) => Answer<Array<Candidate>>;
  fingerprintsLike: (known: Fingerprint, scope: number | null) => Answer<Array<[number, Fingerprint]>>;
  outline: (scope: number | null, full: boolean) => Answer<Array<OutlineRow>>;
  scene: (handle: number) => Answer<Scene>;
  text: (handle: number | null) => Answer<string>;
  prose: () => Answer<string>;
  html: (handle: number | null) => Answer<string>;
  readableHtml: (handle: number | null) => Answer<Readable>;
  marks: (kinds: Array<string>, beyondViewport: boolean) => Answer<Array<Mark>>;
  problems: () => Answer<Array<Problem>>;
  lastToast: () => Answer<Toast | null | undefined>;
  spinnerCount: () => Answer<number>;
  wallEvidence: () => Answer<WallEvidence | null | undefined>;
  loginFields: () => Answer<LoginFields>;
  signsOfLogin: (user: string | null) => Answer<SignsOfLogin>;
  language: () => Answer<string>;
  viewport: () => Answer<Viewport>;
  surroundings: (x: number, y: number) => Answer<Record<string, any>>;
  at: (point: Point) => Answer<Hit | null | undefined>;
  begin: () => Answer<boolean>;
  adopt: (work: string) => Answer<boolean>;
  disown: (request: string) => Answer<boolean>;
  settle: (limitMs: number, needsFrame: boolean, checksField: boolean, skipped: Skipped) => Answer<Settled>;
  report: () => Answer<Report>;
  end: () => Answer<unknown>;
  beforeEnter: () => Answer<Press | null | undefined>;
  placeInPage: (handle: number | null) => Answer<PlaceInPage>;
  disarm: () => Answer<string>;
  renewGuard: () => Answer<unknown>;
  containOverscroll: () => Answer<unknown>;
  nextFrames: () => Answer<unknown>;
  quietDom: (handle: number | null, quietMs: number, limitMs: number) => Answer<boolean>;
  freeze: (animationsToo: boolean) => Answer<number>;
  stepMode: () => Answer<unknown>;
  thaw: () => Answer<unknown>;
  painted: () => Answer<unknown>;
  leave: () => Answer<unknown>;
  focused: () => Answer<number>;
  frameEditor: () => Answer<number>;
  readEntry: () => Answer<FieldState | null | undefined>;
  changedSinceFilled: (control: null) => Answer<Array<ChangedField>>;
  offeredSuggestion: () => Answer<number>;
  paste: (text: string) => Answer<boolean>;
  copied: () => Answer<string | null | undefined>;
  selectedText: () => Answer<string>;
  leaveAndReturn: () => Answer<unknown>;
  readParts: (handles: Array<number>) => Answer<Array<Part>>;
  isToggled: () => Answer<boolean | null | undefined>;
  chosenOptions: () => Answer<Array<string> | null | undefined>;
  sawInput: () => Answer<boolean>;
  openDropDown: () => Answer<OpenDropDown | null | undefined>;
  cellEditor: () => Answer<number>;
  isCellCurrent: () => Answer<boolean>;
  cellText: () => Answer<string | null | undefined>;
  noteShown: () => Answer<unknown>;
  confirmButton: () => Answer<number>;
  chosen: (handles: Array<number>) => Answer<Chosen>;
  fieldsByLabel: (label: string, value: string | null) => Answer<LabelSearch>;
  findTab: (name: string) => Answer<TabSearch>;
  topOverlay: () => Answer<number>;
  backdrop: () => Answer<boolean>;
  answerIn: (handle: number | null, accept: boolean) => Answer<OverlayButton>;
  chooseFiles: (files: Array<FileContent>) => Answer<unknown>;
  dragFiles: (step: string, files: Array<FileContent>) => Answer<unknown>;
  doze: () => Answer<unknown>;
  takesDrop: () => Answer<boolean>;
  uploadResult: () => Answer<Upload>;
  savePdf: (url: string) => Answer<boolean>;
  beginDrag: (source: number, target: number | null, press: Point, corner: Point) => Answer<Point | null | undefined>;
  firstDropPoint: () => Answer<Point | null | undefined>;
  dropPoint: () => Answer<Point | null | undefined>;
  dropCorrection: () => Answer<Point | null | undefined>;
  dragShuffled: () => Answer<unknown>;
  dragResult: () => Answer<DragResult>;
  pagingOfPage: () => Answer<Paging>;
  detectTables: () => Answer<Array<Record<string, any>>>;
  bySchema: (fields: Record<string, any>) => Answer<Record<string, any>>;
  advanceSweep: (number: number) => Answer<"done" | "settle" | "going">;
  endSweep: (number: number) => Answer<Record<string, any>>;
  mainGroup: () => Answer<string>;
  scrollPage: (top: number | null, pane: number | null) => Answer<Scroll>;
  structuredData: () => Answer<Array<any>>;
  overview: () => Answer<Record<string, any>>;
  meta: () => Answer<Record<string, any>>;
  performanceReport: () => Answer<Record<string, any>>;
  accessibility: (most: number) => Answer<Record<string, any>>;
  mobileReadiness: (most: number) => Answer<Record<string, any>>;
  domTree: (deepest: number) => Answer<Record<string, any>>;
  fonts: () => Answer<Record<string, any>>;
  isSecureContext: () => Answer<boolean>;
  serviceWorkerScripts: () => Answer<Array<string>>;
  permissionState: (name: any) => Answer<string>;
  parseUrl: (url: string) => Answer<Record<string, string>>;
  request: (url: string, options: Record<string, any>, largest: number) => Answer<Record<string, any>>;
  asPlainPng: (base64: string) => Answer<string>;
  comeToRest: () => Answer<unknown>;
  restlessParts: () => Answer<Record<string, any>>;
  elementsIn: (regions: Array<Array<number>>) => Answer<Array<Array<Record<string, any>>>>;
  storedEntries: () => Answer<Array<string>>;
  readStorage: (name: string, key: string | null) => Answer<any>;
  writeStorage: (name: string, key: string, value: string) => Answer<number>;
  clearStorage: (name: string) => Answer<number>;
  databases: () => Answer<Array<Record<string, any>>>;
  queryStore: (name: string, storeName: string, limit: number, skip: number) => Answer<Record<string, any>>;
  clearDatabase: (name: string, only: string | null) => Answer<Array<string>>;
  showSelected: (value: string) => Answer<unknown>;
  shownText: () => Answer<string | null | undefined>;
  openPicker: () => Answer<Record<string, any> | null | undefined>;
  selectionToCopy: () => Answer<string>;
  property: (handle: number, name: string, argument: string | null) => Answer<any>;
  setFocus: (handle: number, state: "focused" | "blurred" | "selected") => Answer<unknown>;
  isVisible: (handle: number) => Answer<boolean>;
  isRendered: (handle: number) => Answer<boolean>;
  isLive: (handle: number) => Answer<boolean>;
  isOpen: (handle: number) => Answer<boolean>;
  described: (handle: number) => Answer<string>;
  openerOfHidden: (handle: number) => Answer<Candidate | null | undefined>;
  lookAlikeOf: (handle: number) => Answer<Candidate | null | undefined>;
  record: (handle: number, reading: boolean) => Answer<Locators>;
  fingerprint: (handle: number) => Answer<Fingerprint>;
  textOrSource: (handle: number) => Answer<TextSource>;
  computedStyle: (handle: number, properties: Array<string> | null) => Answer<Record<string, string>>;
  setAttribute: (handle: number, name: string, value: string) => Answer<unknown>;
  removeAttribute: (handle: number, name: string) => Answer<unknown>;
  removeNode: (handle: number) => Answer<unknown>;
  aim: (handle: number, needs: AimNeeds) => Answer<Aimed>;
  aimThrough: (handle: number, point: Point, guarded: boolean) => Answer<Aimed>;
  outOfFrame: (handle: number, points: Array<Point>) => Answer<Array<Point>>;
  box: (handle: number, block: "nearest" | "center") => Answer<Array<Point> | null | undefined>;
  isCutByPane: (handle: number) => Answer<boolean>;
  unhoveredHolder: (handle: number) => Answer<number | null | undefined>;
  stillAwaitsHandler: (handle: number, loadsCode: boolean) => Answer<boolean>;
  field: (handle: number, value: string | null, reach: boolean) => Answer<FieldInfo>;
  widgetKind: (handle: number) => Answer<string>;
  isField: (handle: number) => Answer<boolean>;
  beginAndFocus: (handle: number, selection: "all" | "caret" | "end" | "none", secret: boolean, leaves: boolean) => Answer<boolean>;
  focus: (handle: number, selection: "all" | "caret" | "end" | "none") => Answer<boolean>;
  refocus: (handle: number) => Answer<boolean>;
  setValue: (handle: number, value: string) => Answer<unknown>;
  boxes: (handle: number, secret: boolean) => Answer<Array<number>>;
  segments: (handle: number) => Answer<Array<Segment>>;
  isSegmented: (handle: number) => Answer<boolean>;
  toggleState: (handle: number) => Answer<Toggle>;
  options: (handle: number) => Answer<Options>;
  choose: (handle: number, indices: Array<number>, byKey: boolean) => Answer<string | null | undefined>;
  choiceIn: (handle: number, wanted: string, exact: boolean) => Answer<GroupChoice>;
  listedSuggestion: (handle: number, wanted: string) => Answer<string>;
  submitter: (handle: number, text: string | null) => Answer<number>;
  invalidFields: (handle: number) => Answer<Array<string>>;
  noteCell: (handle: number, point: Point | null) => Answer<unknown>;
  drawnText: (handle: number) => Answer<number>;
  countText: (handle: number, text: string) => Answer<number>;
  endOfText: (handle: number, text: string, isStart: boolean) => Answer<Point | null | undefined>;
  selectRange: (handle: number, text: string) => Answer<unknown>;
  placeCaret: (handle: number, offset: number) => Answer<boolean>;
  fileInput: (handle: number) => Answer<FileInput | null | undefined>;
  isButton: (handle: number) => Answer<boolean>;
  watchDropZone: (handle: number) => Answer<unknown>;
  opener: (handle: number) => Answer<ChooserParts>;
  isListOpen: (handle: number) => Answer<boolean>;
  focusList: (handle: number) => Answer<unknown>;
  searchField: (handle: number) => Answer<number>;
  scanList: (handle: number, wanted: string, exact: boolean, limitMs: number) => Answer<Array<string>>;
  findOption: (handle: number, wanted: string, exact: boolean) => Answer<OptionSearch>;
  markedOptions: (handle: number) => Answer<Array<MarkedOption>>;
  calendar: (handle: number, wanted: Day) => Answer<CalendarStep | null | undefined>;
  calendarButton: (handle: number) => Answer<number>;
  calendarConfirmation: (handle: number, isNeeded: boolean) => Answer<number>;
  calendarHoldsFocus: (handle: number) => Answer<boolean>;
  shownDate: (handle: number, date: Day) => Answer<[string, boolean]>;
  otherEnd: (handle: number) => Answer<RangeEnd | null | undefined>;
  sliderState: (handle: number) => Answer<SliderState>;
  standBeside: (handle: number, value: number, announces: boolean) => Answer<SliderStep | null | undefined>;
  thumbPoint: (handle: number) => Answer<Point | null | undefined>;
  isCurrentTab: (handle: number) => Answer<boolean>;
  isOnShow: (handle: number) => Answer<boolean>;
  holdsHandle: (handle: number, inner: number) => Answer<boolean>;
  tourButton: (handle: number, hasBegun: boolean) => Answer<OverlayButton | null | undefined>;
  pick: (search: Search, index: number) => Answer<number>;
  meant: (search: Search) => Answer<Array<number>>;
  texts: (search: Search) => Answer<Array<string>>;
  properties: (search: Search, name: string, argument: string | null) => Answer<Array<any>>;
  candidates: (search: Search) => Answer<Array<Candidate>>;
  locatorsForAll: (search: Search) => Answer<Array<string>>;
  edgesOfMatches: (search: Search) => Answer<Array<Array<number>>>;
  readTable: (search: Search, most: number) => Answer<Record<string, any> | null | undefined>;
  readItems: (search: Search, most: number, fields: Array<string> | null) => Answer<Record<string, any>>;
  listedItems: (search: Search, fields: Record<string, any> | null) => Answer<Array<Array<any>>>;
  pagingOfList: (search: Search, memory: PagingMemory | null) => Answer<Paging>;
  isLoadingMore: (search: Search) => Answer<boolean>;
  drawsPart: (search: Search, isRead: boolean) => Answer<boolean>;
  scrollList: (search: Search, where: "end" | "start" | "screen" | "last") => Answer<boolean>;
}
