"""The data that passes between the session and the page script. See protocol.py."""

from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

Handle = int  # An element's number in its document. 0 is none.
Selection = Literal["all", "caret", "end", "none"]
Json = dict[str, Any]  # The page's own data, or a report that the session passes on unread.


class Point(TypedDict):
    x: float
    y: float


# Selectors


class Step(TypedDict):
    engine: str
    value: str
    exact: bool
    name: str | None
    states: dict[str, str]
    flags: NotRequired[str | None]
    inner: NotRequired[list[list["Step"]]]
    strict: NotRequired[bool]


class Search(TypedDict):
    rivals: NotRequired[list[list[Step]]]  # The locators of a match in the main frame.
    steps: list[Step]
    starts: list[int]  # The steps that may begin at the scope.
    scope: Handle | None
    owners: list[Handle]  # The elements of the child frames.
    records: NotRequired[str | None]  # "acting" or "reading", if locators are wanted too.
    acts: NotRequired[str | None]  # What the match has to take, if it is for an action.
    single: NotRequired[bool]  # One element is wanted, so that a live one beats its twins.


class Fingerprint(TypedDict):
    """See recording/format.py."""

    kind: str
    name: str
    field: str
    id: str
    test_id: str
    href: str
    hint: str
    type: str
    classes: list[str]
    place: str
    before: str
    after: str
    others: list[str]
    in_row: bool


class Locators(TypedDict):
    fingerprint: Fingerprint | None
    locators: list[str]
    position: str | None
    role: str
    label: str
    sensitive: bool
    multiline: bool
    is_surface: bool


class WayIntoFrame(TypedDict):
    starts: list[int]
    visible: bool


class Count(TypedDict):
    has_rival: bool
    rank: int
    total: int
    visible: int
    first: Handle
    frames: list[WayIntoFrame]
    loose: str | None
    record: Locators | None
    next: NotRequired[Any]


class Candidate(TypedDict):
    handle: Handle
    selector: str | None
    description: str
    within: str


# Views of the page


class OutlineRow(NamedTuple):
    depth: int
    role: str
    name: str
    states: list[str]
    handle: Handle
    text: str
    url: str
    is_item: bool


class Change(TypedDict):
    kind: Literal["appeared", "changed", "went", "error", "message", "scrolled", "page", "control"]
    role: str
    name: str
    states: list[str]
    value: str
    handle: Handle
    was: NotRequired[str]
    is_error: NotRequired[bool]
    is_success: NotRequired[bool]
    controls: NotRequired[list["Change"]]
    more: NotRequired[int]
    position: NotRequired[list[int]]


class Scene(TypedDict):
    modal: Handle
    lineage: list[Handle]
    is_asking: bool


class Readable(TypedDict):
    html: str
    is_main: bool
    heading: str


class Mark(TypedDict):
    kind: NotRequired[str]
    handle: Handle
    corners: list[Point]


class Problem(TypedDict):
    field: str | None  # None for a banner.
    text: str
    handle: Handle  # 0 if it has gone.


class Toast(TypedDict):
    text: str
    handle: Handle


class WallEvidence(TypedDict):
    heading: str
    text: str
    is_short: bool
    passwords: int
    prominent_form: bool
    fields: int
    challenge: bool
    is_blank: bool


class LoginFields(TypedDict):
    user: Handle
    password: Handle
    asks_code: bool
    complaint: str


class SignsOfLogin(TypedDict):
    offers_logout: bool
    offers_login: bool
    names_user: bool
    is_bare: bool


class Viewport(Point):
    width: float
    height: float
    scale: float


class Scroll(TypedDict):
    top: float
    height: float


# Fields


class FieldState(TypedDict):
    value: Any  # Text, a list of texts or None, by its kind.
    maxLength: int
    secret: bool
    kind: str
    language: str
    before: str
    isEditor: bool
    sawInput: bool
    changedOnLeaving: bool


class ChangedField(FieldState):
    expected: str
    description: str


class FieldInfo(TypedDict):
    handle: Handle
    kind: str
    obstacle: str
    example: str | None
    tag: str
    type: str | None
    wantsKeypress: bool
    isEmpty: bool
    isWhole: bool


class Option(TypedDict):
    label: str
    value: str
    selected: bool
    disabled: bool


class Options(TypedDict):
    options: list[Option]
    multiple: bool


class OpenDropDown(TypedDict):
    handle: Handle
    options: list[Option]


class Toggle(TypedDict):
    handle: Handle
    tag: NotRequired[str]  # If it is no toggle.
    checked: NotRequired[bool]
    radio: NotRequired[bool]


class Segment(TypedDict):
    handle: Handle
    unit: str
    isList: bool


class Part(TypedDict):
    text: str
    number: str | None
    secret: bool


class FileInput(TypedDict):
    handle: Handle
    multiple: bool


class FileContent(TypedDict):
    name: str
    type: str
    base64: str


class Upload(TypedDict):
    held: list[str]
    reacted: bool
    accept: str
    unfit: list[str]


class TextSource(TypedDict):
    text: str | None
    handle: Handle
    drawn: NotRequired[str]


class ChooserParts(TypedDict):
    field: Handle
    box: Handle
    select: Handle
    is_list: bool
    is_open: bool
    is_visible: bool
    holds_value: bool


class NamedOption(TypedDict):
    label: str
    names: list[str]


class DrawnOption(NamedOption):
    handle: Handle
    disabled: bool
    chosen: bool
    highlighted: bool


class OptionSearch(TypedDict):
    option: DrawnOption | None
    is_whole: bool
    is_multiple: bool
    scrolls: bool
    labels: list[str]
    ambiguous: bool


class MarkedOption(TypedDict):
    handle: Handle
    label: str
    ticked: bool


class ShownChoice(TypedDict):
    text: str
    remover: Handle


class Chosen(TypedDict):
    is_there: bool
    listed: list[str] | None
    is_multiple: bool
    typed: str
    shown: list[ShownChoice]


class GroupChoice(TypedDict):
    handle: Handle
    labels: list[str]
    label: str
    checkboxes: list[Handle]


class LabelledField(TypedDict):
    handle: Handle
    kind: str
    label: str


class LabelSearch(TypedDict):
    found: list[LabelledField]
    passed_over: bool
    labels: list[str]


class Day(TypedDict):
    year: int
    month: int
    day: int


class CalendarStep(TypedDict):
    months_away: int
    handle: Handle
    disabled: bool


class RangeEnd(TypedDict):
    text: str
    dates: list[str]


class SliderState(TypedDict):
    native: bool
    value: Any  # A number, or None if it is no slider.
    handle: Handle
    disabled: bool


class SliderStep(TypedDict):
    key: str
    goal: float


class TabSearch(TypedDict):
    handle: Handle
    names: list[str]


class OverlayButton(TypedDict):
    button: Handle
    says: str
    buttons: NotRequired[list[str]]
    ends: NotRequired[bool]


# Actions


class AimNeeds(TypedDict):
    enabled: bool
    guard: bool
    resumes: bool  # An interrupted click.
    scroll: int
    position: NotRequired[tuple[float, float] | None]  # From the corner of its padding box.
    force: NotRequired[bool]  # Whether or not it is disabled, moving or covered.


class Aimed(TypedDict, total=False):
    """An obstacle, or a point with what a press there would do."""

    obstacle: str
    x: float
    y: float
    scrolled: bool
    unheard: bool
    press: str | None
    changed: list[ChangedField]
    options: list[Option] | None


class Press(TypedDict):
    press: str
    changed: list[ChangedField]


class Hit(TypedDict):
    handle: Handle
    inside: Point


class Report(TypedDict):
    changes: list[Change]
    content_changes: int
    is_new_view: bool
    complaints: list[str]
    left: ChangedField | None
    title: str
    put_off: Literal["edit", "click", "interval"] | None
    asks_for_password: bool
    field: NotRequired[FieldState | None]


class Skipped(TypedDict):
    """What settling need not wait for."""

    timers: list[str] | None  # With a list, also those that an earlier action left running.
    replies: list[str]  # More of them, once one of these has come. "*" stands for any.


class PlaceInPage(TypedDict):
    in_row: bool
    is_new_choice: bool  # An item of a menu or a list of options that the last action brought up.
    has_changed: bool  # The page has, since that action was reported.


class Settled(Report):
    timers: dict[str, bool]  # Whether each that has fired was idle.
    replies: list[str]  # What had come on sockets, each time that the page was quiet.
    skipped_timers: list[str]
    skipped_replies: Literal["", "recorded", "guessed"]  # Why the wait for more was cut short.
    pending: list[str]
    busy: bool
    waited: dict[str, float]  # Milliseconds, by what was pending.
    streaming: NotRequired[bool]
    written: NotRequired[Handle]


class DragResult(TypedDict):
    verdict: str
    place: NotRequired[int]
    of: NotRequired[int]
    list: NotRequired[str]
    wanted: NotRequired[int]
    at: NotRequired[Any]


# Lists


ScrollGoal = Literal["end", "start", "screen", "last"]


class Position(TypedDict):
    text: str
    left: int | None  # How many pages or rows follow this page.
    total: int | None
    is_range: NotRequired[bool]
    is_open_ended: NotRequired[bool]


class WayOn(TypedDict):
    way: str
    signature: str
    disabled: bool
    is_near: bool
    url: NotRequired[str]
    handle: NotRequired[Handle]
    is_in_pager: NotRequired[bool]


class Paging(TypedDict):
    next: WayOn | None
    is_highest_number: bool
    unexplained: list[str]
    position: Position | None
    totals: list[int]
    claim: Position | None
    count: NotRequired[int]


class PagingMemory(TypedDict):
    """What has led to the next page of a list before."""

    loads_more: bool
    signature: str
