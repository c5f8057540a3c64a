// Sliders: their value, and how real input can set a native one.

import { elementAt } from "../core/dom.js";
import { fieldFor, setValue } from "./fields.js";
import { elementOf, handleOf } from "../core/handles.js";
import { isDisabled } from "../core/roles.js";

const THUMB_PX = 16;

/** @satisfies {Partial<import("../protocol.js").Methods>} */
export const SLIDERS = {
  sliderState(handle) {
    const slider = fieldFor(elementOf(handle), "input[type=range], [role=slider]");
    const native = slider.matches("input[type=range]");
    const now = slider.ariaValueNow ? Number(slider.ariaValueNow) : null;
    const value = native ? /** @type {HTMLInputElement} */ (slider).valueAsNumber : now;
    return { native, value, handle: handleOf(slider), disabled: isDisabled(slider) };
  },
  /** Puts it one step from the nearest value that it can take, and gives the key for that step. */
  standBeside(handle, value, announces) {
    const slider = /** @type {HTMLInputElement} */ (elementOf(handle));
    const probe = /** @type {HTMLInputElement} */ (slider.cloneNode());
    probe.valueAsNumber = value;
    const goal = probe.valueAsNumber;
    if (goal === slider.valueAsNumber) return null;
    const span = Number(slider.max || 100) - Number(slider.min || 0);
    const step = slider.step === "any" ? span / 100 : Number(slider.step) || 1;
    const rises = goal > slider.valueAsNumber;
    const beside = `${goal + (rises ? -step : step)}`;
    if (announces) setValue(slider, beside);
    else slider.value = beside;
    return { key: rises ? "ArrowUp" : "ArrowDown", goal };
  },
  /** Null unless the browser draws it across the page, and the pointer would reach it. */
  thumbPoint(handle) {
    const slider = /** @type {HTMLInputElement} */ (elementOf(handle));
    const { left, top, width, height } = slider.getBoundingClientRect();
    const [least, most] = [Number(slider.min || 0), Number(slider.max || 100)];
    const share = (slider.valueAsNumber - least) / (most - least);
    const along = getComputedStyle(slider).direction === "rtl" ? 1 - share : share;
    const point = { x: left + THUMB_PX / 2 + along * (width - THUMB_PX), y: top + height / 2 };
    const isDrawn = width > 3 * height && getComputedStyle(slider).opacity !== "0";
    return isDrawn && elementAt(point.x, point.y) === slider ? point : null;
  },
};
