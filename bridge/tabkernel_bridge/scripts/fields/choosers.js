// Lists that a script draws: their options, and what they have chosen.

import { CONFIRMS, HIGHLIGHT_CLASS, REMOVES, SELECTED_CLASS } from "../conventions/words.js";
import {
  allIn,
  focusedElement,
  holds,
  isRendered,
  isVisible,
  nearest,
  parentOf,
  renderedChildren,
  squeeze,
} from "../core/dom.js";
import { inputFor, optionsOf } from "./fields.js";
import { elementOf, elementOrNull, handleOf } from "../core/handles.js";
import { nextFrame, nextTask } from "../core/motion.js";
import { labelOf, visibleText } from "../core/names.js";
import {
  ANY_FIELD,
  CHOOSERS,
  TEXT_INPUTS,
  TOGGLES,
  boxAround,
  floatingAround,
  isTuckedAway,
  selectBehind,
  standInFor,
  surfaceOf,
} from "../core/surfaces.js";
import {
  BUTTONS,
  bestByText,
  captionOf,
  folded,
  innermost,
  looksDisabled,
  markupHints,
  visibleIn,
} from "../core/wording.js";

const OPTIONS = "[role=option], [role^=menuitem], [role=treeitem]";
const POP_UPS =
  "[role=listbox], [role=menu], [role=tree], [role=dialog], [role=alertdialog], [popover]";
const TYPEABLE =
  ":is(input, textarea):read-write:not([aria-readonly=true], [inputmode=none], [type=password])";

/** @type {WeakMap<Element, string>} */
let shownBefore = new WeakMap();
/** Where the options were last seen. @type {Element | null} */
let lastPopUp = null;

const isNew = (/** @type {Element} */ each) => shownBefore.get(each) !== each.textContent;
const hasWords = (/** @type {Element} */ each) =>
  [...each.childNodes].some((node) => node instanceof Text && node.data.trim());

/** @param {Element} element */
function isDrawn(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 2 && height > 2 && isVisible(element) && !isTuckedAway(element);
}

/** @param {Element | Document} scope */
function worded(scope) {
  return allIn(scope, "body *, :host *").filter(
    (each) => hasWords(each) && !each.closest("select") && isRendered(each),
  );
}

/**
 * Options without a role are the lines of text in the pop-up.
 * @param {Element[]} texts
 */
function asItems(texts) {
  const items = texts
    .filter((each) => !each.closest("[aria-live], [role=status], [role=alert]"))
    // Some libraries give every pop-up the role of a tooltip.
    .filter((each) => each.closest("li") || !each.closest("[role=tooltip]"))
    .map((each) => {
      let line = each;
      while (getComputedStyle(line).display === "inline" && line.parentElement)
        line = line.parentElement;
      const item = each.closest("li, a, button, label");
      return item && item.getBoundingClientRect().height < 120 ? item : line;
    });
  return innermost([...new Set(items)]).filter(isDrawn);
}

/** @param {Element} trigger */
function controlledBy(trigger) {
  const ids = ["aria-controls", "aria-owns"].flatMap(
    (name) => trigger.getAttribute(name)?.split(" ") ?? [],
  );
  const root = /** @type {Document} */ (trigger.getRootNode());
  return ids
    .map((id) => root.getElementById(id) ?? document.getElementById(id))
    .find((each) => each && isRendered(each));
}

/** Some widgets give the role of an option to what has been chosen. @param {Element} element */
function isChip(element) {
  const chooser = nearest(element, "[role=combobox]");
  return Boolean(
    chooser &&
    !floatingAround(element, chooser) &&
    [...element.querySelectorAll("button")].some((each) => REMOVES.test(markupHints(each))),
  );
}

const isOffered = (/** @type {Element} */ each) =>
  !each.closest("select") && isDrawn(each) && !isChip(each);

/** @param {Element} scope */
function optionsIn(scope) {
  const byRole = allIn(scope, OPTIONS).filter(isOffered);
  const toggles = allIn(scope, "[role=radio], [role=checkbox]").filter(isDrawn);
  return byRole.length ? byRole : toggles.length ? toggles : asItems(worded(scope));
}

/**
 * Those of the list that it names, and otherwise whatever has appeared since `noteShown`.
 * @param {Element | null} trigger
 */
function optionsFor(trigger) {
  if (trigger?.matches("[role=listbox]:not([aria-haspopup], [aria-expanded])"))
    return optionsIn(trigger);
  const list = trigger && controlledBy(trigger);
  // A virtual list may give the roles to a few unseen options, beside the drawn ones.
  const scope = list && (isDrawn(list) ? list : floatingAround(list, trigger));
  let found = scope ? optionsIn(scope) : [];
  if (!found.length) {
    const own = trigger && surfaceOf(trigger);
    const fresh = allIn(document, `${OPTIONS}, [role=radio], [role=checkbox]`).filter(
      (each) => isNew(each) && isOffered(each),
    );
    const byRole = fresh.filter((each) => each.matches(OPTIONS));
    const floating = (/** @type {Element} */ each) => floatingAround(each, trigger);
    found = byRole.length ? byRole : fresh.filter(floating);
    if (!found.length) {
      const items = asItems(worded(document).filter(isNew)).filter(
        (each) => !own || !(holds(own, each) || holds(each, own)),
      );
      found = items.some(floating) ? items.filter(floating) : items;
    }
  }
  const last = found.at(-1);
  if (last) lastPopUp = floatingAround(last, trigger) ?? nearest(last, POP_UPS) ?? parentOf(last);
  return found;
}

/** @param {Element} option */
function labelOfOption(option) {
  return squeeze(visibleText(option)) || captionOf(option);
}

/**
 * An option may have a second line, a count or an icon's name beside its own words.
 * @param {Element} option
 */
function namesOfOption(option) {
  const lines = visibleText(option).split("\n").map(squeeze).filter(Boolean);
  const names = [
    labelOfOption(option),
    option.ariaLabel ?? "",
    option.getAttribute("data-value") ?? "",
  ];
  return [...names, ...(lines.length > 1 ? lines.slice(0, 2) : [])];
}

/** @param {Element} option */
function isTicked(option) {
  const ticked = "[aria-checked=true], [data-state=checked], :checked";
  return option.matches(`.checked, .is-checked, ${ticked}, :has(${ticked})`);
}

/**
 * Where options are ticked, "selected" only marks the one that the keyboard is on.
 * @param {Element[]} options
 */
function chosenAmong(options) {
  const isSelected = (/** @type {Element} */ each) =>
    each.ariaSelected === "true" || SELECTED_CLASS.test(each.getAttribute("class") ?? "");
  return options.filter(options.some(isTicked) ? isTicked : isSelected);
}

/**
 * @param {Element[]} options
 * @param {string} wanted
 * @param {boolean} exact
 */
function bestOption(options, wanted, exact) {
  const whole = [(/** @type {Element} */ each) => [labelOfOption(each)], namesOfOption]
    .map((names) => bestByText(options, names, wanted, true))
    .find(({ length }) => length);
  // "24" is no part of "240".
  const cutsNumber = (/** @type {Element} */ each) =>
    /\d$/.test(wanted) &&
    /\d/.test(folded(labelOfOption(each)).split(folded(wanted))[1]?.[0] ?? "");
  const found =
    whole ??
    (exact
      ? []
      : bestByText(
          options.filter((each) => !cutsNumber(each)),
          (each) => [labelOfOption(each)],
          wanted,
        ));
  return { found, isWhole: Boolean(whole) };
}

/** @param {Element} option */
function scrollerOf(option) {
  for (
    let above = parentOf(option);
    above && !above.matches("body, html");
    above = parentOf(above)
  ) {
    const scrolls =
      above.scrollHeight > above.clientHeight + 4 &&
      getComputedStyle(above).overflowY !== "visible";
    if (scrolls) return above;
    if (above === lastPopUp) break;
  }
  return null;
}

/**
 * Looks through a list that draws only the options in view, and stops at the best one.
 * @param {Element | null} trigger
 * @param {string} wanted
 * @param {boolean} exact
 * @param {number} limitMs
 */
async function scanList(trigger, wanted, exact, limitMs) {
  const first = optionsFor(trigger).at(-1);
  const pane = first && scrollerOf(first);
  const deadline = performance.now() + limitMs;
  /** @type {Map<string, number>} */
  const partial = new Map();
  if (!pane) return [];
  const scrollTo = async (/** @type {number} */ top) => {
    pane.scrollTo({ top, behavior: "instant" });
    await nextFrame();
    await nextFrame();
    await nextTask();
  };
  for (let top = 0, before = -1; performance.now() < deadline; before = pane.scrollTop) {
    await scrollTo(top);
    const options = optionsFor(trigger);
    const { found, isWhole } = bestOption(options, wanted, exact);
    if (isWhole) return [];
    for (const each of found) partial.set(labelOfOption(each), pane.scrollTop);
    if (pane.scrollTop <= before || pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1)
      break;
    const drawnTo =
      Math.max(...options.map((each) => each.getBoundingClientRect().top)) -
      pane.getBoundingClientRect().top;
    top = pane.scrollTop + Math.max(pane.clientHeight * 0.8, drawnTo);
  }
  if (partial.size === 1) await scrollTo([...partial.values()][0]);
  return [...partial.keys()];
}

/**
 * The pieces of text that a widget shows as its value.
 * @param {Element} element
 * @param {(element: Element) => boolean} isLeftOut
 * @returns {{element: Element, text: string}[]}
 */
function piecesIn(element, isLeftOut) {
  if (isLeftOut(element) || !isRendered(element)) return [];
  const children = renderedChildren(element);
  const own = squeeze(children.map((node) => (node instanceof Text ? node.data : "")).join(""));
  const inner = children.flatMap((node) =>
    node instanceof Element ? piecesIn(node, isLeftOut) : [],
  );
  const isShown =
    /[\p{L}\p{N}]/u.test(own) && (element.localName === "slot" || !isTuckedAway(element));
  return isShown ? [{ element, text: own }, ...inner] : inner;
}

/**
 * The control that takes a chip away.
 * @param {Element} piece
 * @param {Element} box
 * @param {Element} control
 */
function removerOf(piece, box, control) {
  let chip = /** @type {Element | null} */ (piece);
  for (
    let level = 0;
    chip && chip !== box && level < 3 && !holds(chip, control);
    level++, chip = parentOf(chip)
  ) {
    if (chip.getBoundingClientRect().width > 0.8 * box.getBoundingClientRect().width) break;
    const removes = (/** @type {Element} */ each) =>
      (REMOVES.test(markupHints(each)) || /^[×✕x]$/.test(squeeze(each.textContent))) &&
      !each.contains(piece);
    const found = visibleIn(chip, "*").find(removes);
    if (found) return found;
  }
  return null;
}

/**
 * Its words, such as "Remove item", are no part of the choice. A chip may be its own button.
 * @param {Element} element
 * @param {Element | null} control
 */
function isRemoveButton(element, control) {
  return (
    element.matches("button") &&
    !holds(element, control) &&
    REMOVES.test(markupHints(element)) &&
    Boolean(element.parentElement && hasWords(element.parentElement))
  );
}

/** @param {Element} element */
function chooserFor(element) {
  const isCaption = !element.matches(`${ANY_FIELD}, ${CHOOSERS}`);
  const given =
    (element instanceof HTMLLabelElement && element.control) ||
    (isCaption && element.closest("[role=combobox]")) ||
    element;
  const drawn = standInFor(given.matches(CHOOSERS) ? given : inputFor(given));
  const control = drawn.matches(`input, ${CHOOSERS}`)
    ? drawn
    : (visibleIn(drawn, "[role=combobox]")[0] ?? drawn);
  return { control, select: given instanceof HTMLSelectElement ? given : selectBehind(control) };
}

/** @param {Element | null} control */
function isListOpen(control) {
  return Boolean(
    lastPopUp?.isConnected &&
    isDrawn(lastPopUp) &&
    lastPopUp !== control &&
    (control?.ariaExpanded !== "false" || floatingAround(lastPopUp, control)) &&
    optionsIn(lastPopUp).length,
  );
}

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const CHOOSING = {
  noteShown() {
    const all = [...worded(document), ...visibleIn(document, `${OPTIONS}, ${TOGGLES}`)].filter(
      (each) => isRendered(each, true),
    );
    shownBefore = new WeakMap(all.map((each) => [each, each.textContent ?? ""]));
    lastPopUp = null;
  },
  opener(handle) {
    const { control, select } = chooserFor(elementOf(handle));
    const isList = control.matches("[role=listbox]:not([aria-haspopup], [aria-expanded])");
    return {
      field: handleOf(control),
      box: handleOf(isList || !control.matches(ANY_FIELD) ? control : boxAround(control)),
      select: select ? handleOf(select) : 0,
      is_list: isList,
      is_open: isList || (control.ariaExpanded === "true" && optionsFor(control).length > 0),
      is_visible: isVisible(control) || isVisible(surfaceOf(control)),
      // Otherwise it may be a menu of commands, which shows no choice afterwards.
      holds_value:
        Boolean(select) ||
        control.matches("input, [role=combobox], [role=listbox], [aria-haspopup=listbox]"),
    };
  },
  isListOpen: (handle) => isListOpen(elementOrNull(handle)),
  focusList(handle) {
    const [field] = lastPopUp ? visibleIn(lastPopUp, TEXT_INPUTS) : [];
    /** @type {HTMLElement} */ (field ?? elementOf(handle)).focus();
  },
  /** The field that filters the open list. */
  searchField(handle) {
    const control = elementOrNull(handle);
    optionsFor(control);
    const focused = focusedElement();
    const isOurs = (/** @type {Element} */ each) =>
      each === control ||
      (control && holds(boxAround(control), each)) ||
      floatingAround(each, control);
    const inPopUp = lastPopUp && isListOpen(control) ? visibleIn(lastPopUp, TEXT_INPUTS) : [];
    const field = [focused, control, ...inPopUp].find(
      (each) => each?.matches(TYPEABLE) && isOurs(each),
    );
    return field ? handleOf(field) : 0;
  },
  scanList: (handle, wanted, exact, limitMs) =>
    scanList(elementOrNull(handle), wanted, exact, limitMs),
  findOption(handle, wanted, exact) {
    const options = optionsFor(elementOrNull(handle));
    const { found, isWhole } = bestOption(options, wanted, exact);
    const [first] = found;
    const isMultiple = Boolean(
      first &&
      (nearest(first, "[aria-multiselectable=true]") ||
        first.matches("[role$=checkbox], :has([type=checkbox], [role=checkbox])")),
    );
    return {
      option:
        first && (found.length === 1 || isWhole)
          ? {
              handle: handleOf(first),
              label: labelOfOption(first),
              names: namesOfOption(first),
              disabled: looksDisabled(first),
              chosen: chosenAmong(options).includes(first),
              highlighted:
                !isTicked(first) && HIGHLIGHT_CLASS.test(first.getAttribute("class") ?? ""),
            }
          : null,
      is_whole: isWhole,
      is_multiple: isMultiple,
      scrolls: options.length > 0 && scrollerOf(options[options.length - 1]) !== null,
      labels: (found.length ? found : options).slice(0, 20).map(labelOfOption),
      ambiguous: found.length > 1,
    };
  },
  /** The options of the open list that are marked as chosen. */
  markedOptions: (handle) =>
    chosenAmong(optionsFor(elementOrNull(handle))).map((each) => ({
      handle: handleOf(each),
      label: labelOfOption(each),
      ticked: isTicked(each),
    })),
  /** The button without which a list in a dialog keeps nothing. */
  confirmButton() {
    const buttons = lastPopUp ? visibleIn(lastPopUp, BUTTONS) : [];
    const found = buttons.find(
      (each) => !each.matches(`${OPTIONS}, ${TOGGLES}`) && CONFIRMS.test(folded(captionOf(each))),
    );
    return found ? handleOf(found) : 0;
  },
  /** What the widget holds: by its hidden list if it has one, and as it shows it. */
  chosen(handles) {
    const [control, box, list] = handles.map(elementOrNull);
    const select = /** @type {HTMLSelectElement | null} */ (list);
    const label = folded(control && labelOf(control));
    const isLeftOut = (/** @type {Element} */ each) =>
      each !== box &&
      (each === lastPopUp ||
        isRemoveButton(each, control) ||
        (each.matches(
          "select, legend, style, [role=status], [role=alert], [role=log], [class*=placeholder i]:not(:has(*)), [role=listbox]",
        ) &&
          !holds(each, control) &&
          !(each.role === "listbox" && isChip(each))));
    const pieces = box
      ? piecesIn(box, isLeftOut).filter(
          ({ element, text }) => folded(text) !== label || holds(control ?? box, element),
        )
      : [];
    const typed = control?.matches("input")
      ? control
      : box && visibleIn(box, "input:not([type=hidden])")[0];
    // A hidden list without words only carries the values for a form.
    const options = select ? optionsOf(select) : [];
    return {
      is_there: Boolean(box || select),
      listed: options.some((each) => each.label)
        ? options.filter(({ selected }) => selected).map((each) => each.label)
        : null,
      is_multiple: Boolean(select?.multiple),
      typed:
        typed && !isTuckedAway(typed) ? squeeze(/** @type {HTMLInputElement} */ (typed).value) : "",
      shown: pieces.slice(0, 200).map(({ element, text }) => {
        const remover = box && removerOf(element, box, control ?? box);
        return { text, remover: remover ? handleOf(remover) : 0 };
      }),
    };
  },
};
