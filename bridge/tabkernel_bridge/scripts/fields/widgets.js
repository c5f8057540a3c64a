// Form fields, found as a person would find them.

import { DATE_HINT, OPENS_CALENDAR, SUBMITS } from "../conventions/words.js";
import {
  calendarConfirmation,
  calendarHoldsFocus,
  calendarNear,
  datesIn,
  isDate,
} from "./calendar.js";
import { allIn, holds, isClickable, isVisible, nearest, parentOf, squeeze } from "../core/dom.js";
import { inputFor, inspectField, kindOf, optionsOf } from "./fields.js";
import { elementOf, handleOf } from "../core/handles.js";
import { hintOf } from "../core/hints.js";
import { withoutParts } from "../core/labels.js";
import { SLIDERS } from "./sliders.js";
import { TAB_LISTS } from "./tab_lists.js";
import { liveTest } from "../core/modality.js";
import { excerptOf, labelOf, labelsOf, nameOf, visibleText } from "../core/names.js";
import { OVERLAYS } from "./overlays.js";
import { boxesFrom, segmentValue, segmentsOf } from "./parts.js";
import { fieldsCaptioned, isUsable, patternFor } from "../core/query.js";
import {
  ANY_FIELD,
  CHOOSERS,
  TEXT_INPUTS,
  TOGGLES,
  boxAround,
  fieldsIn,
  selectBehind,
  standInFor,
} from "../core/surfaces.js";
import { lastToast } from "../model/toasts.js";
import { BUTTONS, bestByText, captionOf, folded, markupHints, visibleIn } from "../core/wording.js";

const GROUPS = "fieldset, [role=radiogroup], [role=group]";
const FORM_FIELDS = `${ANY_FIELD}, input[type=hidden]`;

/** @param {Element} field */
function labelsFor(field) {
  const byId =
    field.id && document.querySelector(`label[for="${CSS.escape(field.id)}"]`)?.textContent;
  // A custom list's name also has its present value, from a second element.
  const first = document.getElementById(
    field.getAttribute("aria-labelledby")?.split(" ")[0] ?? "",
  )?.textContent;
  const neighbour = field.previousElementSibling ?? field.closest("td")?.previousElementSibling;
  const taken =
    neighbour?.matches(`label[for], ${FORM_FIELDS}`) || neighbour?.querySelector(FORM_FIELDS);
  const beside = taken ? "" : neighbour?.textContent;
  const name = nameOf(field, field.getAttribute("role") ?? "");
  const host = /** @type {ShadowRoot} */ (field.getRootNode()).host?.getAttribute("label");
  return [name, byId, first, host, name || byId ? "" : beside?.trim().slice(0, 80) || hintOf(field)]
    .filter((each) => typeof each === "string" && each)
    .map(String);
}

/** @param {Element} field */
function widgetKind(field) {
  if (field.matches(TOGGLES)) return "toggle";
  if (segmentsOf(field) || boxesFrom(field)) return "text";
  if (!field.matches(ANY_FIELD) && allIn(field, TOGGLES).length) return "group";
  if (!field.matches(ANY_FIELD) && !fieldsIn(field).length && isClickable(field)) return "list";
  const input = inputFor(field);
  if (input.matches("[type=file]")) return "file";
  const hints = "[readonly], [class*=picker i], [class*=flatpickr], [aria-haspopup=dialog]";
  const isPicker =
    input.matches("input") &&
    DATE_HINT.test(
      `${markupHints(input)} ${markupHints(boxAround(input))} ${input.getAttribute("placeholder")}`,
    );
  if (isPicker && !input.matches("[type=date]")) return "picker";
  if (/select|chooser/.test(inspectField(input, null).kind) || input.matches(CHOOSERS))
    return "list";
  return input.matches(hints) ? "picker" : "text";
}

/**
 * Its labels that have these whole words. A placeholder is a hint, and a search box no form's field.
 * @param {Element} field
 * @param {string} words
 */
function labelsWith(field, words) {
  const isSearch = nearest(
    field,
    "[type=search], [role=searchbox], [role=search], search, nav, body > header",
  );
  const placeholder = folded(field.getAttribute("placeholder"));
  const phrase = new RegExp(`(?<![a-z])${patternFor(folded(words))}(?![a-z]{2})`);
  return labelsFor(field).filter((each) =>
    isSearch || folded(each) === placeholder
      ? folded(each).startsWith(folded(words)) && phrase.test(folded(each))
      : phrase.test(folded(each)),
  );
}

/** Then it belongs to a field that was not recognised, and not to one with a longer label. @param {string} label */
function isCaptionOnPage(label) {
  return (
    bestByText(visibleIn(document, "label"), (each) => [each.textContent ?? ""], label, true)
      .length > 0
  );
}

/**
 * @param {Element[]} fields
 * @param {string} label
 */
function fieldsNamed(fields, label) {
  const named = (/** @type {Element} */ each) => [each.getAttribute("name") ?? "", each.id];
  const ways = [
    () => bestByText(fields, labelsFor, label, true),
    () => fieldsCaptioned(document, label),
    () => bestByText(fields, named, label, true),
    () =>
      isCaptionOnPage(label) ? [] : bestByText(fields, (each) => labelsWith(each, label), label),
  ];
  for (const way of ways) {
    const found = way();
    if (found.length) return found;
  }
  return [];
}

/**
 * One caption may serve a list and a text field, as in "Amount: [EUR] [    ]". The value decides.
 * @param {Element[]} found
 * @param {string} label
 * @param {string | null} value
 */
function fitting(found, label, value) {
  const list = found.find((each) => each.localName === "select" || selectBehind(each));
  const isSoleList = list && found.length === 1;
  if (value === null || (found.length && !list)) return found;
  const row = list && !labelOf(list) && list.closest("tr");
  const shared = found.length > 1 ? found : row ? allIn(row, ANY_FIELD) : fieldsSharing(label);
  const lists = shared.filter((each) => each.localName === "select");
  const offers = (/** @type {Element} */ list) =>
    bestByText(optionsOf(list), (option) => [option.label, option.value], value, true).length > 0;
  const texts = shared.filter(
    (each) =>
      kindOf(each) === "text" && isVisible(each) && each.matches(":read-write") && !labelOf(each),
  );
  if (!lists.length || texts.length !== 1) return found;
  return lists.some(offers) ? (isSoleList ? found : lists.filter(offers)) : texts;
}

/**
 * A group's legend also labels its one bare text field, for a value that is none of its choices.
 * @param {Element} group
 * @param {string | null} value
 */
function textFieldOf(group, value) {
  if (value === null || !group.matches(GROUPS) || widgetKind(group) !== "group") return null;
  const texts = visibleIn(group, "textarea, input").filter(
    (each) => kindOf(each) === "text" && !labelsOf(each).length,
  );
  const isChoice = bestByText(allIn(group, TOGGLES), labelsFor, value).length > 0;
  return texts.length === 1 && !isChoice ? texts[0] : null;
}

/** @param {string} label */
function fieldsSharing(label) {
  const [caption, other] = bestByText(
    visibleIn(document, "label"),
    (each) => [each.textContent ?? ""],
    label,
    true,
  );
  let holder = other ? null : caption;
  for (let level = 0; holder && level < 3 && !holder.querySelector(ANY_FIELD); level++)
    holder = parentOf(holder);
  return holder && holder.querySelectorAll("label").length === 1 ? allIn(holder, ANY_FIELD) : [];
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const WIDGETS = {
  ...SLIDERS,
  ...TAB_LISTS,
  ...OVERLAYS,
  lastToast,
  widgetKind: (handle) => widgetKind(elementOf(handle)),
  calendar: (handle, wanted) => calendarNear(elementOf(handle), wanted),
  calendarConfirmation(handle, isNeeded) {
    const button = calendarConfirmation(elementOf(handle), isNeeded);
    return button ? handleOf(button) : 0;
  },
  calendarHoldsFocus: (handle) => calendarHoldsFocus(elementOf(handle)),
  isSegmented: (handle) => segmentsOf(elementOf(handle)) !== null,
  /** What a date field shows, and whether that is the date. */
  shownDate(handle, date) {
    const field = elementOf(handle);
    const segments = segmentsOf(field)?.filter(({ unit }) => /year|month|day/.test(unit));
    const marked = field.querySelector("[aria-selected=true]");
    const text =
      segments?.map(({ segment }) => segmentValue(segment)).join(" ") ?? visibleText(field);
    // A calendar that is always on show has no text of its own, and marks the day.
    const month = marked && calendarNear(field, date);
    if (month)
      return [marked.textContent, !month.months_away && Number(marked.textContent) === date.day];
    return [text, isDate(text, date)];
  },
  isField: (handle) => elementOf(handle).matches("input"),
  listedSuggestion(handle, wanted) {
    const { list } = /** @type {HTMLInputElement} */ (elementOf(handle));
    const options = [...(list?.options ?? [])];
    return bestByText(options, ({ value, label }) => [value, label], wanted)[0]?.value ?? null;
  },
  calendarButton(handle) {
    const field = elementOf(handle);
    const found = visibleIn(parentOf(boxAround(field)) ?? document, "*").find(
      (each) =>
        (each.matches("button, [role=button], a, img") ||
          (isClickable(each) && !excerptOf(each, 1))) &&
        !holds(each, field) &&
        OPENS_CALENDAR.test(`${markupHints(each)} ${hintOf(each)}`),
    );
    return found ? handleOf(found) : 0;
  },
  /** The field that is the other end of its range, and the dates that its text could be. */
  otherEnd(handle) {
    const field = elementOf(handle);
    for (let level = 0, box = parentOf(field); box && level < 3; level++, box = parentOf(box)) {
      const ends = /** @type {HTMLInputElement[]} */ (visibleIn(box, TEXT_INPUTS));
      const other = ends.length === 2 && ends.find((each) => each !== field);
      if (other) return { text: other.value, dates: datesIn(other.value) };
    }
    return null;
  },
  fieldsByLabel(label, /** @type {string | null} */ value) {
    const fields = allIn(document, `${FORM_FIELDS}, ${GROUPS}`).filter((each) => {
      if (each.matches(GROUPS)) return isVisible(each) && allIn(each, ANY_FIELD).length > 0;
      return isUsable(each) || each.matches("[type=file]");
    });
    const isLive = liveTest();
    const live = fieldsNamed(
      fields.filter((each) => isLive(standInFor(each))),
      label,
    ).filter((each) => isLive(standInFor(each)));
    const named = withoutParts(live.length ? live : fieldsNamed(fields, label));
    const found = fitting(named, label, value);
    const radios =
      found.length > 1 &&
      found.every((each) => each.matches("[type=radio]") && each.getAttribute("name") === label);
    const wholes = withoutParts(found.map((each) => textFieldOf(each, value) ?? each));
    const distinct = wholes
      .filter((each) => !wholes.some((inner) => inner !== each && holds(each, inner)))
      .slice(0, radios ? 1 : 10);
    return {
      found: distinct.map((each) => ({
        handle: handleOf(each),
        kind: radios ? "group" : widgetKind(each),
        label: labelsFor(each)[0] ?? "",
      })),
      passed_over: found !== named && found.some((each) => kindOf(each) === "text"),
      labels: fields
        .slice(0, 40)
        .map((each) => labelsFor(each)[0])
        .filter(Boolean),
    };
  },
  /** The radio button or checkbox of a group, which may be given by one of its radio buttons. */
  choiceIn(handle, wanted, exact) {
    const group = elementOf(handle);
    const name = CSS.escape(group.getAttribute("name") ?? "");
    const choices = group.matches(TOGGLES)
      ? allIn(document, `[type=radio][name="${name}"]`)
      : allIn(group, TOGGLES).filter(
          (each) => !nearest(parentOf(each), TOGGLES) && each.ariaHidden !== "true",
        );
    const label = (/** @type {Element} */ each) =>
      labelOf(each) || squeeze(visibleText(each) || each.nextSibling?.textContent);
    const found = bestByText(
      choices,
      (each) => [label(each), each.getAttribute("value") ?? ""],
      wanted,
      exact,
    );
    return {
      handle: found.length === 1 ? handleOf(found[0]) : 0,
      labels: choices.slice(0, 20).map(label),
      label: found.length === 1 ? label(found[0]) : "",
      checkboxes: choices
        .filter((each) => each.matches("[type=checkbox], [role=checkbox]"))
        .map(handleOf),
    };
  },
  submitter(handle, text) {
    const form = nearest(elementOf(handle), "form");
    for (const scope of [form, nearest(elementOf(handle), "dialog, [role=dialog]"), document]) {
      const buttons = scope ? visibleIn(scope, BUTTONS) : [];
      const submits = (/** @type {any} */ each) =>
        form && each.form === form && /submit|image/.test(each.type);
      const [found] = text
        ? bestByText(buttons, (each) => [captionOf(each)], text)
        : [
            ...buttons.filter(submits),
            ...buttons.filter(
              (each) => !each.matches("a") && SUBMITS.test(folded(captionOf(each))),
            ),
          ];
      if (found) return handleOf(found);
    }
    return 0;
  },
  /** What the browser's own validation holds against the form of a field. */
  invalidFields(handle) {
    const form = /** @type {HTMLFormElement | null} */ (nearest(elementOf(handle), "form"));
    const invalid =
      form && !form.noValidate
        ? [...form.querySelectorAll(":is(input, select, textarea):invalid")]
        : [];
    return invalid.map(
      (each) =>
        `${labelsFor(each)[0] ?? "A field"}: ${/** @type {HTMLInputElement} */ (each).validationMessage}`,
    );
  },
};
