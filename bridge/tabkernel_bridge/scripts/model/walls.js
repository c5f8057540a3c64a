// Evidence of whether a page lets a visitor in, and whether it is still loading.

import {
  CHALLENGES,
  CODE_HINT,
  LOGIN_WORDS,
  LOGOUT_WORDS,
  USER_HINT,
} from "../conventions/words.js";
import { spinners } from "../core/busy.js";
import { allIn, clip, isRendered, isVisible, nearest, squeeze } from "../core/dom.js";
import { handleOf } from "../core/handles.js";
import { excerptOf, nameOf } from "../core/names.js";
import { errorMessages } from "./problems.js";
import { BUTTONS, markupHints } from "../core/wording.js";

const USER_FIELDS = "input:is([type=text], [type=email], [type=tel], :not([type]))";
const SHORT_PAGE = 1500;
const LONGEST_GREETING = 30;
const FEWEST_APP_CONTROLS = 4;

function loginParts() {
  const usable = (/** @type {string} */ css) =>
    allIn(document, css).filter(
      (each) => isVisible(each) && isRendered(each, true) && !nearest(each, "[aria-hidden=true]"),
    );
  const passwords = usable("input[type=password]");
  const password =
    passwords.find((each) => !each.matches("[autocomplete=new-password]")) ?? passwords[0];
  const form = password && nearest(password, "form, dialog, [role=dialog]");
  const texts = usable(USER_FIELDS).filter(
    (each) =>
      !nearest(each, "[role=search], [readonly], [name=q], [name*=search i]") &&
      (!form || form.contains(each)),
  );
  const hints = (/** @type {Element} */ each) =>
    [
      nameOf(each, "textbox"),
      each.id,
      ...["name", "type", "autocomplete"].map((name) => each.getAttribute(name)),
    ].join(" ");
  const before = password
    ? texts.filter(
        (each) => each.compareDocumentPosition(password) & Node.DOCUMENT_POSITION_FOLLOWING,
      )
    : [];
  const user = texts.find((each) => USER_HINT.test(hints(each))) ?? before.at(-1);
  const code = usable("input").find((each) => CODE_HINT.test(hints(each)));
  return { user, password, code, passwords: passwords.length };
}

/**
 * Whether a field is what the page is about, not a box in its header or margin.
 * @param {Element} field
 * @param {number} textLength
 */
function isProminent(field, textLength) {
  if (nearest(field, "dialog:modal, [aria-modal=true]")) return true;
  if (nearest(field, "header, nav, aside, footer, [role=banner], [role=complementary]"))
    return false;
  const { left, right, top } = field.getBoundingClientRect();
  const central = Math.abs((left + right) / 2 / innerWidth - 0.5) < 0.2 && top < innerHeight * 0.7;
  const outside = textLength - squeeze(nearest(field, "form")?.textContent).length;
  return outside < (central ? SHORT_PAGE : 300);
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const WALLS = {
  spinnerCount: () => spinners().length,
  loginFields() {
    const { user, password, code } = loginParts();
    const [alert] = errorMessages();
    const [userHandle, passwordHandle] = [user, password].map((each) =>
      each ? handleOf(each) : 0,
    );
    return {
      user: userHandle,
      password: passwordHandle,
      asks_code: Boolean(code),
      complaint: alert ? clip(excerptOf(alert, 150), 150) : "",
    };
  },
  /** Short digests, since the values may be tokens. */
  storedEntries() {
    try {
      return [localStorage, sessionStorage].flatMap((storage) =>
        Object.entries(storage).map(([key, value]) => `${key}=${value.length} ${value.slice(-8)}`),
      );
    } catch {
      return []; // A sandboxed page has no storage.
    }
  },
  signsOfLogin(/** @type {string | null} */ user) {
    const controls = allIn(document, `${BUTTONS}, [role=menuitem], form[action]`).slice(0, 1000);
    const says = (/** @type {Element} */ each) =>
      `${each.localName === "form" ? "" : each.textContent?.slice(0, 60)} ${markupHints(each)} ${each.getAttribute("href") ?? each.getAttribute("action")}`;
    const name = user?.toLowerCase().split("@")[0];
    // As a caption or a greeting does, and not a sentence such as "We have sent a link to ann".
    const namesUser = (/** @type {string} */ line) =>
      name && line.includes(name) && line.length < (user?.length ?? 0) + LONGEST_GREETING;
    const shown = controls.filter(isVisible);
    return {
      offers_logout: controls.some((each) => LOGOUT_WORDS.test(says(each))),
      offers_login: shown.some((each) => LOGIN_WORDS.test(each.textContent?.slice(0, 60) ?? "")),
      names_user: (document.body?.innerText ?? "")
        .toLowerCase()
        .split(/[\n\t|]/)
        .some(namesUser),
      is_bare:
        shown.length < FEWEST_APP_CONTROLS && !document.querySelector("table, iframe, frame"),
    };
  },
  wallEvidence() {
    const body = document.body;
    if (!body || document.contentType !== "text/html") return null;
    const long = body.getElementsByTagName("*").length > 3000;
    const text = long
      ? excerptOf(body, SHORT_PAGE)
      : squeeze(body.innerText) || excerptOf(body, SHORT_PAGE);
    const length = long ? Infinity : text.length;
    if (long && !document.querySelector("dialog:modal, [aria-modal=true]")) return null;
    const { user, password, passwords } = loginParts();
    const field = password ?? user;
    const challenge = allIn(document, CHALLENGES).some(
      (each) => isVisible(each) && !each.closest(".grecaptcha-badge"),
    );
    const things = () =>
      allIn(
        document,
        "img, svg, canvas, video, audio, iframe, embed, object, input, button, select, textarea",
      ).some(isVisible);
    return {
      heading: `${document.title} ${squeeze(document.querySelector("h1, h2")?.textContent)}`.slice(
        0,
        300,
      ),
      text: text.slice(0, SHORT_PAGE),
      is_short: length < SHORT_PAGE,
      passwords,
      prominent_form: Boolean(field && isProminent(field, length)),
      fields: challenge ? allIn(document, "input, textarea").filter(isVisible).length : 0,
      challenge,
      is_blank: !text && !things() && !spinners().length && !document.getAnimations().length,
    };
  },
};
