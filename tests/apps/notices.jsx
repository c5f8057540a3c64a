// Tours and toasts. The address's hash names one, and `isTouring` is the library's own state.
import { Tour, message, notification } from "antd";
import { driver } from "driver.js";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import Shepherd from "shepherd.js";
import { Toaster, toast } from "sonner";

const [kind, variant] = location.hash.slice(1).split(":");
const closable = variant !== "locked";
const STOPS = ["h1", "#save"];

const TOURS = {
  shepherd() {
    const defaultStepOptions = { cancelIcon: { enabled: closable } };
    const tour = new Shepherd.Tour({
      useModalOverlay: true,
      exitOnEsc: closable,
      defaultStepOptions,
    });
    for (const element of STOPS) {
      const buttons = [{ text: element === "h1" ? "Next" : "Done", action: tour.next }];
      tour.addStep({ text: "This is new.", attachTo: { element, on: "bottom" }, buttons });
    }
    tour.start();
    window.isTouring = () => tour.isActive();
  },
  driver() {
    const steps = STOPS.map((element) => ({ element, popover: { title: "This is new." } }));
    const tour = driver({ steps, allowClose: closable });
    tour.drive();
    window.isTouring = () => Boolean(tour.isActive());
  },
};
const TOASTS = {
  message: () => message.success("Draft stored"),
  notification: () => notification.open({ title: "Draft stored" }),
  sonner: () => toast("Draft stored"),
};

function AntdTour() {
  const [open, setOpen] = useState(true);
  window.isTouring = () => open;
  const steps = STOPS.map((css) => ({
    title: "This is new.",
    target: () => document.querySelector(css),
  }));
  return <Tour {...{ open, steps, closable }} keyboard={closable} onClose={() => setOpen(false)} />;
}

function Page() {
  useEffect(() => TOURS[kind]?.(), []);
  return (
    <>
      <h1 style={{ width: 200 }}>Drafts</h1>
      <button id="save" onClick={TOASTS[kind]}>
        Save
      </button>
      {kind === "antd" && <AntdTour />}
      {kind === "sonner" && <Toaster />}
    </>
  );
}

createRoot(document.querySelector("#app")).render(<Page />);
