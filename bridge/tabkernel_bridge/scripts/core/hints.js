// What the page lets on about a control that has no accessible name.

import { BLAND_NAME, GENERATED } from "../conventions/words.js";
import { CODE_EDITORS } from "../editors.js";
import { referredBy } from "./accname.js";
import { clip, isRendered, parentOf, renderedChildren, squeeze } from "./dom.js";
import { excerptOf } from "./names.js";

const HINT_LENGTH = 40;
const MOST_ICON_PARTS = 12;
const CAPTION_LEVELS = 4;
const TIP_ATTRIBUTES = `title data-tooltip data-original-title data-bs-original-title data-bs-title
  data-title data-tip data-tooltip-content data-tooltip-text data-tippy-content data-balloon
  data-hint data-content mattooltip ng-reflect-message ptooltip uib-tooltip tooltip aria-description
  aria-label alt`.split(/\s+/);
const TEST_ATTRIBUTES = "data-testid data-test-id data-test data-cy data-qa".split(" ");
const PURPOSE_ATTRIBUTES = "data-action data-command data-cmd name id".split(" ");
const CAPTIONED = `input:not([type=button], [type=submit], [type=reset], [type=image]), select,
  textarea, [contenteditable], [role=textbox], [role=searchbox], [role=combobox], [role=listbox],
  [role=spinbutton], [role=slider], [role=checkbox], [role=radio], [role=switch]`;
const CAPTIONED_AFTER =
  "[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]";
const LIGATURES = "[class*=material-icons], [class*=material-symbols], mat-icon, md-icon";
const ICON_CLASS = new RegExp(
  `^(?:fa|bi|lucide|codicon|anticon|octicon|glyphicon|mdi|ti|pi|ri|ph|bx[sl]?|la|feather|dashicons|` +
    `ion(?:-md|-ios)?|i-[a-z]+|(?:[\\w-]*[-_])?icon(?:-tabler)?)[-_]+([a-z][\\w-]*)$`,
  "i",
);
// Icon sets spell size, weight and motion the same way as the icon itself.
const ICON_STYLING = new RegExp(
  `^(?:solid|regular|light|thin|bold|fill(?:ed)?|duotone|brands|sharp|outlined?|fw|x*[sl]|sm|md|lg|` +
    `small|medium|large|spin|pulse|inverse|border|white|dark|only|button|btn|icon|wrap(?:per)?|` +
    `container|root|start|end|default|primary|(?:size|rotate|flip|pull|modifier|color)\\b.*)$`,
  "i",
);

/**
 * The best short hint, or "".
 * @param {Element} element
 */
export function hintOf(element) {
  if (element.matches("a:not([href], [role], [class]):empty")) return ""; // A place to link to.
  const isField = element.matches(CAPTIONED);
  const parts = isField ? [element] : iconParts(element);
  const hint =
    firstHint(parts, tipOn) ||
    (isField && captionSeen(element)) ||
    describingText(element) ||
    firstHint(soleWrappers(element), tipOn) ||
    (!isField && firstHint(parts, iconName)) ||
    (element.closest(CODE_EDITORS) && "code editor") ||
    firstHint(TEST_ATTRIBUTES, (name) => element.getAttribute(name)) ||
    firstHint(PURPOSE_ATTRIBUTES, (name) => unlessGenerated(element.getAttribute(name))) ||
    firstHint([...element.classList], purposeInClass);
  return clip(hint, HINT_LENGTH);
}

/**
 * @template T
 * @param {T[]} sources
 * @param {(source: T) => string | null | undefined} read
 */
function firstHint(sources, read) {
  for (const source of sources) {
    const hint = squeeze(read(source));
    if (/[\p{L}\p{N}]/u.test(hint)) return hint;
  }
  return "";
}

/**
 * The control and the first few elements on show in it.
 * @param {Element} element
 */
function iconParts(element) {
  const parts = [element];
  for (const part of parts) {
    for (const child of renderedChildren(part, MOST_ICON_PARTS)) {
      if (parts.length >= MOST_ICON_PARTS) return parts;
      if (child instanceof Element && getComputedStyle(child).display !== "none") parts.push(child);
    }
  }
  return parts;
}

/**
 * A disabled button gets no mouse events, so its tooltip is often on a wrapper.
 * @param {Element} element
 */
function soleWrappers(element) {
  const wrappers = [];
  let above = parentOf(element);
  for (; above?.childElementCount === 1 && wrappers.length < 2; above = parentOf(above)) {
    wrappers.push(above);
  }
  return wrappers;
}

/** @param {Element} element */
function tipOn(element) {
  if (element.localName === "title") return element.textContent;
  if (!element.hasAttributes()) return "";
  return firstHint(TIP_ATTRIBUTES, (name) =>
    element.getAttribute(name)?.replace(/<[^>]*>|^(true|false)$/g, " "),
  );
}

/** @param {Element} element */
function describingText(element) {
  const text = firstHint(referredBy(element, "aria-describedby"), (each) => excerptOf(each, 100));
  return /\bdrag/i.test(text) ? "" : text; // Every item of a sortable list has those instructions.
}

/** @param {Element} part */
function iconName(part) {
  const isIcon = /^(i|svg)$|icon/.test(part.localName);
  const fromMui = /^(\w+?)(?:Outlined|Rounded|Sharp|TwoTone)?Icon$/.exec(
    part.getAttribute("data-testid") ?? "",
  );
  const given =
    fromMui?.[1] ||
    firstHint(["data-icon", "data-lucide", "data-feather", "icon"], (n) => part.getAttribute(n)) ||
    (isIcon && part.getAttribute("name")) ||
    (part.matches(LIGATURES) && part.textContent?.trim()) ||
    firstHint([...part.classList], iconInClass) ||
    iconFile(part);
  return given
    .replace(/^.*:|^(icons?|ic|mdi|octicon)[-_]|[-_]icon$/gi, "")
    .replace(/(?<=[a-z])(?=[A-Z])|[_ ]+/g, "-")
    .toLowerCase();
}

/** @param {string} name */
function iconInClass(name) {
  const icon = ICON_CLASS.exec(name)?.[1];
  return icon && !name.startsWith("Mui") && !ICON_STYLING.test(icon) ? unlessGenerated(icon) : "";
}

/**
 * The name of its sprite or picture.
 * @param {Element} part
 */
function iconFile(part) {
  let address;
  if (part instanceof SVGUseElement) address = part.href.baseVal;
  else if (part.matches("img, input")) address = part.getAttribute("src");
  else {
    const { backgroundImage, maskImage } = getComputedStyle(part);
    address = /url\("([^"]*)/.exec(backgroundImage + maskImage)?.[1];
  }
  if (!address || /^(data|blob):/.test(address)) return "";
  const [path, fragment] = address.split("#");
  const file = /([^/.@]*)[^/]*$/.exec(path.split("?")[0])?.[1];
  return /sprite/i.test(fragment ?? file) ? "" : unlessGenerated(fragment ?? file);
}

/**
 * Such as "close" in `btn-close`, or "bold" in Quill's `ql-bold`.
 * @param {string} name
 */
function purposeInClass(name) {
  return (
    /^ql-(.+)/.exec(name)?.[1] ??
    /(?:^|[-_])(close|clear|delete|remove|edit|add|search|prev|next|toggler?|copy)(?:$|[-_](?:btn|button)$)/.exec(
      name,
    )?.[1]
  );
}

/**
 * Frameworks make up ids such as ":r1:", "mui-12" and "ember345", which tell nothing.
 * @param {string | null | undefined} name
 */
function unlessGenerated(name) {
  const tells = name && /\p{L}{2}/u.test(name) && !GENERATED.test(name) && !BLAND_NAME.test(name);
  return tells ? name : "";
}

/**
 * The text that a person takes for the field's label.
 * @param {Element} field
 */
function captionSeen(field) {
  const after = field.matches(CAPTIONED_AFTER) && textBeside(field, "nextSibling");
  if (after) return after;
  let part = /** @type {Element | null} */ (field.closest(CODE_EDITORS) ?? field);
  for (let level = 0; part && level < CAPTION_LEVELS; level++, part = parentOf(part)) {
    if (part.matches("body, form, tr, [role=row]")) break;
    if (part.matches("td, [role=gridcell]") && columnCaption(part)) return columnCaption(part);
    const text = textBeside(part, "previousSibling");
    if (text) return text;
    if (part.matches("td, [role=cell], [role=gridcell]")) return rowCaption(part);
    if (text === null) break;
  }
  return "";
}

/**
 * The nearest text on one side, or null if another control comes first, whose text that would be.
 * @param {Element} part
 * @param {"previousSibling" | "nextSibling"} side
 */
function textBeside(part, side) {
  const controls = `:is(${CAPTIONED}, button, [role=menu]):not([type=hidden])`;
  for (let node = part[side], steps = 0; node && steps < 6; node = node[side], steps++) {
    if (node instanceof Element) {
      if (!isRendered(node) || node.matches("a[href]")) continue;
      if (node.matches(controls) || node.querySelector(controls)) return null;
    }
    const text = excerptOf(node, HINT_LENGTH).replace(/^[\s*]+|[\s:*]+$/g, "");
    if (/\p{L}/u.test(text)) return text;
  }
  return "";
}

/**
 * The header of a cell's row, or else the row's first text.
 * @param {Element} cell
 */
function rowCaption(cell) {
  const cells = [...(cell.parentElement?.children ?? [])].slice(0, MOST_ICON_PARTS);
  const headers = cells.filter((each) => each.matches("th, [role=rowheader]"));
  return firstHint([...headers, ...cells], (each) =>
    each.querySelector(CAPTIONED) ? "" : excerptOf(each, HINT_LENGTH).replace(/[\s:*]+$/, ""),
  );
}

/**
 * In a table of data, the cell before holds a value and not a caption.
 * @param {Element} cell
 */
function columnCaption(cell) {
  const table = cell.closest("table, [role=grid], [role=treegrid]");
  const column = Number(cell.ariaColIndex);
  const inRow = [...(cell.parentElement?.querySelectorAll(":scope > [role=gridcell]") ?? [])];
  const header =
    cell instanceof HTMLTableCellElement && table instanceof HTMLTableElement
      ? table.tHead?.rows[0]?.cells[cell.cellIndex]
      : column
        ? table?.querySelector(`[role=columnheader][aria-colindex="${column}"]`)
        : table?.querySelectorAll("[role=columnheader]")[inRow.indexOf(cell)];
  return header ? excerptOf(header, HINT_LENGTH) : "";
}
