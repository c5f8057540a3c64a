// The words and class names by which pages say what a thing is. They are the weakest evidence:
// structure and behaviour decide first. The session reads the patterns under "Shared" too, so
// those keep to the syntax that Python and JavaScript have in common.

// Shared

export const SECRET_NAME =
  /pass(word|wd|wort|code|phrase)|pwd|secret|token|api.?key|(?<![a-z])(pass|pin|otp|totp|cvv|cvc|csc|cc-\w+)(?![a-z])|card.?(number|no)|one.?time|(verification|security|2fa).?code/i;
export const TOKEN_NAME = /token|nonce|csrf|xsrf|timestamp/i;
// A field that says what a write is to do.
export const ACTION_FIELD =
  /(^|[._[])(action|op|operation|do|cmd|command|method|intent|publish|draft)\]?$/i;
export const SUCCESS_CLASS = /success|positive|confirmation/i;
export const LOGIN_WORDS =
  /\b(log ?(in|on)|sign ?(in|on)|anmelden|connexion|iniciar sesión|accedi)\b|войти|ログイン|登录|로그인|تسجيل الدخول/i;
export const LOGIN_NEEDED =
  /(log ?in|sign ?in|authentication) (is )?required|not (logged|signed) in|session (has )?(expired|timed out)|anmeldung erforderlich|nicht angemeldet|sitzung (ist )?abgelaufen|connexion requise|session a expiré|ログインが必要|ログインしていません/i;
export const LOGIN_ADDRESS =
  /(?<![a-z])(log[-_]?(in|on)|sign[-_]?(in|on)|sso|saml|oauth2?|auth(n|orize|enticate|(?!\/\w+\/))|sessions?\/new)(?![a-z])/i;
export const LOGOUT_WORDS =
  /(log|sign)[-_ ]?(out|off)|abmelden|déconnexion|cerrar sesión|выйти|ログアウト|退出|로그아웃|تسجيل الخروج/i;
export const LOGIN_COOKIE =
  /auth|logged|remember|jwt|(?<!csrf)(?<!csrf_)(?<!xsrf-)token|sess|sid$/i;
export const BOT_CHECK_WORDS =
  /just a moment|(verify(ing)?|prove|confirm)( that)? you(.re| are) (a )?(human|not a (ro)?bot)|are you a (ro)?bot|not a robot|checking your browser|unusual traffic|press (&|and) hold/i;
export const BLOCKED_WORDS =
  /access (is )?denied|(been|request|are|was) blocked|too many requests|try again later|not available in your (country|region)|(enable|turn on) javascript/i;
export const POLL_ADDRESS =
  /long.?poll|\b(polling|comet|sockjs|signalr|socket\.io|listen\/channel)\b/i;
export const POLL_ENDPOINT = /\/((long.?)?poll(ing)?|comet|bus|sockjs|signalr|socket\.io)\/?$/i;

// Busy

export const BUSY_ROLES =
  "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:indeterminate";
export const BUSY_CANDIDATES = `${BUSY_ROLES}, [class*=spinner i], [class*=skeleton i],
  [class*=shimmer i], [class*=loader i], [class*=loading i], [id*=spinner i], [id*=loading i],
  .placeholder-glow, .placeholder-wave`;
export const BUSY_CLASS =
  /(?<![a-z]|ui-)(spinner|skeleton|shimmer|(pre)?loader|loading|placeholder-(glow|wave))(?![a-z]|-(done|complete|finished))/i;
export const BUSY_WORDS =
  /^(loading( more)?( \w+)?|thinking|please wait|wird geladen|lädt|chargement|cargando|caricamento|carregando|загрузка|読み込み中|加载中|로딩 중|جار.? التحميل)[\s.…]*$|^.{0,25}ing\b.{0,20}(…|\.\.\.)$/i;

// Errors and messages

const ERROR_WORDS = ["error", "danger", "invalid", "negative", "critical", "failure"];
// Not every id with that word, since manuals have one for each section about errors.
export const ERROR_IDS = `:is(div, p, span, ul)[id^=error i]:is(#error, [id$=explanation i],
  [id$=message i], [id$=msg i], [id$=summary i], [id$=box i])`;
export const ERROR_ATTRIBUTES = [
  ...["data-type", "type", "variant", "color"].map((name) => `[${name}=error], [${name}=danger]`),
  "[slot=errorMessage]",
].join();
export const ERROR_CANDIDATES = [
  ...ERROR_WORDS.map((word) => `[class*=${word} i]`),
  ".validation-message",
  ERROR_ATTRIBUTES,
  ERROR_IDS,
].join();
// Not a utility class that waits for a state, such as Tailwind's `invalid:border-red`.
export const ERROR_CLASS = new RegExp(
  `^(?!.*(?::|boundary|no-?error)).*(?:${ERROR_WORDS.join("|")})|^validation-message`,
  "i",
);
export const GOOD_NEWS =
  "[class*=success i], [class*=info i], [class*=positive i], [data-type=success]";
export const MARKED_INVALID = `[aria-invalid]:not([aria-invalid=false], [aria-invalid=""]),
  .is-invalid, .ng-invalid.ng-touched, .was-validated :invalid,
  :is(.has-error, .field_with_errors) *`;
export const BADGES = `[class*=badge i], [class*=chip i], [class*=pill i], [class*=lozenge i],
  .tag, .label, [class*=-tag], [class*=tag-], [class*=label-danger], [class*=severity i]`;
// Only enough to tell which inline elements may be worth the full test.
export const MESSAGE_CLASS = /error|danger|invalid|alert|notice|warning|message|success|toast/i;
export const NAMED_TOASTS =
  "[class*=toast i], [class*=snackbar i], [class*=notification i], [data-sonner-toast]";
export const MESSAGE_MARKS = `${ERROR_CANDIDATES}, ${NAMED_TOASTS}, [role=alert], [role=status],
  [class*=success i], [class*=flash i], .alert, .notice, .warning, .message, .confirmation,
  :is(.messages, .messagelist) > li`;

// Names and states in markup

// Long runs of digits or of hex, and the ids that frameworks count up, change with each build.
export const GENERATED =
  /\d{3}|[\da-f]{6}|\d[a-z]+\d|^[:«_]|[:«]r\w*[:»]|^(css|sc|jsx|ember|mui|radix|react-select)[-\d]|^(ooui|react|headlessui|base-ui|rc|mat|cdk|ext|el|v|ui-id)[-_].*\d/i;
// It may be stable, but it tells a reader nothing.
export const BLAND_NAME = /:|^(id|input|btn|button|field|el|v)([-_].*\d.*|\d*)$/i;
// A class for a passing state or for layout says nothing of which element it is.
export const PASSING_CLASS =
  /(^|[-_])(open(ed)?|active|focus(ed)?|hover(ed)?|selected|checked|dirty|dragging)$|^(block|inline|flex|grid|row|col|relative|absolute|fixed|clearfix)$/;
export const DISABLED_CLASS = /(^|[\s_-])(disabled|unselectable)(\s|$)/i;
export const SELECTED_CLASS = /(^|[\s_-])(?<!(un|not-|de))selected(\s|$)/;
export const HIGHLIGHT_CLASS = /highlight|focus|active/i;
export const PRIMARY_CLASS = /primary/i;
export const LIST_CLASS = /select|chosen|dropdown/i;

// Buttons

export const UNDO_WORDS = /\b(undo|rückgängig|annuler|deshacer|desfazer)\b|元に戻す|撤销|تراجع/i;
export const CONFIRMS =
  /^(ok|okay|done|apply|confirm|select|übernehmen|anwenden|appliquer|valider|aplicar|aceptar|applica|применить|適用|決定|确定|확인|تطبيق)$/;
export const SUBMITS =
  /^(submit|save|send|continue|next|sign ?(in|up)|log ?in|register|apply|search|create)\b/;
export const REMOVES = /remove|delete|close|clear|cancel|deselect/i;
export const COPIES = /^(copy|copy code|copy to clipboard|copied!?)$/i;
export const DECLINES =
  /\b(reject|decline|deny|refuse|disagree|do not|don't|without|not now|no,? thanks?|later|necessary|essential|ablehnen|notwendige|refuser|sans accepter|rechazar|rifiuta|weigeren|recusar|avvisa|avslå|odrzuć)|^(no|nein|non|cancel|abbrechen|annuler|cancelar|skip)$|^(skip|end|exit|quit|stop) (the |this )?(tour|intro|tutorial|guide|walkthrough|onboarding|all|for now)\b/;
export const CLOSES = /^[×✕✖x]$|\b(close|dismiss|schließen|fermer|cerrar|chiudi|sluiten|fechar)/;
export const CLOSE_CLASS = /close|dismiss|\btimes\b|xmark/i;
export const ACCEPTS =
  /\b(accept|agree|allow|confirm|got it|understand|continue|akzeptieren|zustimmen|aceptar|accetta|aceitar|godkänn|godta|akceptuj)|^(ok|okay|yes|ja|oui|sí)\b/;

// Overlays and tours

export const OVERLAY_NAME = /cookie|consent|gdpr|modal|popup|overlay|banner|dialog|lightbox/i;
export const CONSENT_BANNERS = "[id*=cookie i], [class*=cookie-banner i], [id*=consent i]";
export const TOUR_NAME = /tour|onboard|walkthrough|coach|intro|guide/i;
export const TOUR_ENDS =
  /^(done|finish|got it|end|ok|okay|fertig|terminer|finalizar|完成|结束导览|完了)(?!\p{L})/u;

// Paging

const NEXT =
  "next|older|weiter|nächste|vorwärts|suivante?|siguiente|successiv[ao]|avanti|próxim[ao]|seguinte|volgende|nästa|neste|næste|seuraava|następna|dalej|další|következő|sonraki|далее|следующая|впер[её]д|далі|次へ|次|下一[页頁步]|다음|التالي|التالية|הבא";
const PAGE_NOUNS =
  "page|posts|results|entries|items|articles|seite|página|pagina|strona|страница|のページへ?|ページ|페이지|الصفحة|\\d+";
export const NEXT_WORDS = new RegExp(
  `^(go to )?((${PAGE_NOUNS}) )?(${NEXT})( ?(${PAGE_NOUNS}))*$`,
  "u",
);
export const STARTS_WITH_NEXT = new RegExp(`^(${NEXT})(?!\\p{L})|^[→›»]$`, "u");
export const NEXT_CLASS = /(^|[\s_-])next([\s_-]|Page|$)/i;
export const FORWARD_CLASS = /next|forward/i;
export const BACKWARD_CLASS = /prev|back(?!drop|ground)/i;
export const MORE_WORDS =
  /^(load|show) (\d+ )?more\b|^(view |see )?more( results| items)?[.…]*$|^mehr( laden| anzeigen|$)|^(voir|afficher) plus|^(ver|cargar) más|^(もっと見る|さらに表示|加载更多|더 ?보기|показать (ещё|еще|больше)|(عرض|تحميل) المزيد)/;
export const PAGERS =
  "[class*=pagin i], [class*=pager i], [class*=paging i], [class*=pages i], nav[aria-label*=pag i]";
export const CURRENT_PAGE =
  "[aria-current]:not([aria-current=false]), [class*=active], [class*=current], [class*=selected], .this-page";
export const OTHER_PAGED_WIDGETS =
  ":is([class*=carousel i], [class*=slider i], [class*=swiper i], [class*=picker i], [class*=calendar i]):not(html, body)";
// Each goes with a number, and says what that counts.
export const COUNTS_RECORDS =
  /total|results|items|entries|records|rows|matches|gesamt|treffer|ergebnisse|einträge|résultats|éléments|resultados|registros|всего|件|共|نتيجة|إجمالي/i;
export const COUNTS_OTHER_THINGS =
  /(per|pro|par|por|\/) ?(page|seite|página|页)|selected|ausgewählt|sélectionn|seleccionad|選択|已选/i;
export const OPEN_ENDED =
  /\d ?\+|(more than|over|at least|mehr als|über|plus de|más de|[>≥]) ?\d|以上|\b(many|vielen)\b/i;
export const CUT_SHORT = /(first|limited to|ersten|primeros|最初の) ?\d|\d premiers/i;
// Buttons by a list that do something other than turn its page.
export const LIST_ACTIONS =
  /^\+? ?(add|new|create|save|delete|remove|edit|export|import|download|print|cancel|close|refresh|neu|speichern|löschen|ajouter|enregistrer|supprimer)\b/i;

// Fields

export const USER_HINT = /user|mail|login|account|identifier|phone/i;
export const CODE_HINT = /one-time-code|\b(otp|totp|2fa|mfa)\b|(verification|security) code/i;
export const DATE_HINT = /date|calendar|flatpickr/i;
export const OPENS_CALENDAR = /date|calendar|picker/i;
export const WEEK_NUMBERS = "[class*=week-col], [class*=weeks], [class*=weekNumber]";
export const YEAR_STEP_CLASS = /year|super|decade/i;
/** @type {Record<string, RegExp>} */
export const SEGMENT_NAMES = {
  period: /day.?period|meridiem|am.?pm/i,
  year: /year|yyyy|\b(jahr|année|año|anno)\b/i,
  month: /month|\b(mm|monat|mois|mes|mese)\b/i,
  day: /(?<!week|birth)day|\b(dd|tag|jour|día|giorno)\b/i,
  hour: /hour|\bhh\b/i,
  minute: /minute/i,
  second: /second/i,
};
export const CHALLENGES = `iframe:is([src*=recaptcha], [src*=hcaptcha], [src*="challenges.cloudflare"], [src*=captcha-delivery], [src*=arkoselabs], [title*=captcha i]),
  .g-recaptcha, .h-captcha, .cf-turnstile, #px-captcha, #challenge-form, #challenge-running, img[src*=captcha i], input[name*=captcha i]`;
