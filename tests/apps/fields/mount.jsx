// Shows the widget that the URL's fragment names. `held()` gives the value that the library reported.
import { useState } from "react";
import { createRoot } from "react-dom/client";

export const COUNTRIES = ["Chad", "Equatorial Guinea", "Guinea", "Norway", "Peru"];
export const DEPOTS = Array.from({ length: 300 }, (_, n) => `Depot ${n}`);
export const labelled = (names) => names.map((label, at) => ({ label, value: `v${at}` }));

export function useHeld(first, plain = (value) => value) {
  const [value, setValue] = useState(first);
  window.held = () => plain(value);
  return [value, setValue];
}

export function mount(widgets) {
  const Widget = widgets[location.hash.slice(1)];
  createRoot(document.getElementById("app")).render(<><Widget /><p><button>Next</button></p></>);
}
