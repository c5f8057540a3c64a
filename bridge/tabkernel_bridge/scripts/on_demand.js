// The agent's methods that most documents never need. They are loaded at the first call of one.

import { AUDIT } from "./audit/audit.js";
import { PAGE_CHECKS } from "./audit/page_checks.js";
import { PICTURES_COMPARED } from "./audit/pictures.js";
import { STORAGE } from "./core/storage.js";
import { CHOOSING } from "./fields/choosers.js";
import { DRAGGING } from "./fields/dragging.js";
import { WIDGETS } from "./fields/widgets.js";
import { LISTS } from "./lists/lists.js";
import { TABLES } from "./lists/tables.js";
import { readableHtml } from "./model/readable.js";

/** @satisfies {Partial<import("./protocol.js").Methods>} */
export const ON_DEMAND = {
  ...AUDIT,
  ...CHOOSING,
  ...DRAGGING,
  ...LISTS,
  ...PAGE_CHECKS,
  ...PICTURES_COMPARED,
  ...STORAGE,
  ...TABLES,
  ...WIDGETS,
  readableHtml,
};
