// Evidence of whether a page lets a visitor in, and whether it is still loading.

import { allIn, clip, isRendered, isVisible, nearest, squeeze } from "./dom.js";
import { handleOf } from "./handles.js";
import { excerptOf, nameOf } from "./names.js";

const CHALLENGES = `iframe:is([src*=recaptcha], [src*=hcaptcha], [src*="challenges.cloudflare"], [src*=captcha-delivery], [src*=arkoselabs], [title*=captcha i]),
  .g-recaptcha, .h-captcha, .cf-turnstile, #px-captcha, #challenge-form, #challenge-running, img[src*=captcha i], input[name*=captcha i]`;
const SPINNERS = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]),
  [class*=spinner i], [class*=skeleton i], [class*=shimmer i], [class*=loader i], [class*=loading i], [id*=spinner i], [id*=loading i], .placeholder-glow, .placeholder-wave`;
const SPINNER_NAME =
  /(?<![a-z]|ui-)(spinner|skeleton|shimmer|(pre)?loader|loading|placeholder-(glow|wave))(?![a-z]|-(done|complete|finished))/i;
const USER_FIELDS = "input:is([type=text], [type=email], [type=tel], :not([type]))";
const USER_HINT = /user|mail|login|account|identifier|phone/i;
const SHORT_PAGE = 1500;

export function spinners() {
  return allIn(document, SPINNERS).filter((each) => {
    const declared = each.matches("[aria-busy=true], [role=progressbar], progress");
    const named = SPINNER_NAME.test(
      `${each.id} ${each.getAttribute("class")}`.replace(/([a-z])([A-Z])/g, "$1 $2"),
    );
    // Such a class is often left on a wrapper, a picture or a field when it has loaded.
    const isBare =
      !each.matches("html, body, img, input, :has(input, table, li)") &&
      excerptOf(each, 60).length < 50;
    return (
      isRendered(each, true) &&
      (declared ? each.ariaBusy === "true" || isVisible(each) : named && isBare && isVisible(each))
    );
  });
}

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
  const code = usable("input").find((each) =>
    /one-time-code|\b(otp|totp|2fa|mfa)\b|(verification|security) code/i.test(hints(each)),
  );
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

/** @type {Record<string, (...args: any[]) => unknown>} */
export const WALLS = {
  spinnerCount: () => spinners().length,
  loginFields() {
    const { user, password, code } = loginParts();
    const [alert] = allIn(
      document,
      "[role=alert], [class*=error i], .alert-danger, .invalid-feedback",
    ).filter((each) => isVisible(each) && excerptOf(each, 10));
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
