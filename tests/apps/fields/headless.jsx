// Libraries that bring behaviour and no styles.
import * as H from "@headlessui/react";
import { OTPInput } from "input-otp";
import { Select, Slider } from "radix-ui";
import * as A from "react-aria-components";
import ReactSelect from "react-select";
import { COUNTRIES, labelled, mount, useHeld } from "./mount.jsx";

const panel = { background: "white", border: "1px solid", width: 200 };
const track = { position: "relative", display: "block", width: 300, height: 20, background: "silver" };
const thumb = { display: "block", width: 20, height: 20, background: "navy" };

mount({
  "headless-several"() {
    const [value, setValue] = useHeld(["Chad"]);
    return (
      <H.Field><H.Label>Field</H.Label><H.Listbox multiple value={value} onChange={setValue}>
        <H.ListboxButton>{value.length} chosen</H.ListboxButton>
        <H.ListboxOptions anchor="bottom start" style={panel}>{COUNTRIES.map((each) => <H.ListboxOption key={each} value={each}>{each}</H.ListboxOption>)}</H.ListboxOptions>
      </H.Listbox></H.Field>
    );
  },
  "react-select-several"() {
    const options = labelled(COUNTRIES);
    const [value, setValue] = useHeld([options[0]], (all) => all.map(({ label }) => label));
    return <><div>Field</div><ReactSelect isMulti options={options} value={value} onChange={setValue} menuPortalTarget={document.body} /></>;
  },
  "radix-one"() {
    const [value, setValue] = useHeld("Equatorial Guinea");
    return (
      <form><label htmlFor="it">Field</label><Select.Root value={value} onValueChange={setValue}>
        <Select.Trigger id="it"><Select.Value /></Select.Trigger>
        <Select.Portal><Select.Content style={panel}><Select.Viewport>{COUNTRIES.map((each) => <Select.Item key={each} value={each}><Select.ItemText>{each}</Select.ItemText></Select.Item>)}</Select.Viewport></Select.Content></Select.Portal>
      </Select.Root></form>
    );
  },
  "radix-slider"() {
    const [value, setValue] = useHeld([20], ([first]) => first);
    return <Slider.Root max={500} step={5} value={value} onValueChange={setValue} style={track}><Slider.Thumb aria-label="Field" style={thumb} /></Slider.Root>;
  },
  "aria-one"() {
    const [value, setValue] = useHeld("Equatorial Guinea");
    return (
      <A.ComboBox value={value} onChange={setValue}><A.Label>Field</A.Label><A.Input /><A.Button>▼</A.Button>
        <A.Popover style={panel}><A.ListBox>{COUNTRIES.map((each) => <A.ListBoxItem key={each} id={each}>{each}</A.ListBoxItem>)}</A.ListBox></A.Popover>
      </A.ComboBox>
    );
  },
  "aria-clamp"() {
    const [value, setValue] = useHeld(2);
    return <A.NumberField minValue={1} maxValue={10} value={value} onChange={setValue}><A.Label>Field</A.Label><A.Group><A.Button slot="decrement">-</A.Button><A.Input /><A.Button slot="increment">+</A.Button></A.Group></A.NumberField>;
  },
  "aria-slider"() {
    const [value, setValue] = useHeld(20);
    return <A.Slider maxValue={500} step={5} value={value} onChange={setValue}><A.Label>Field</A.Label><A.SliderTrack style={track}><A.SliderThumb style={thumb} /></A.SliderTrack></A.Slider>;
  },
  "aria-date"() {
    const [value, setValue] = useHeld(null, (date) => date?.toString());
    return <A.I18nProvider locale="de-DE"><A.DateField value={value} onChange={setValue}><A.Label>Field</A.Label><A.DateInput>{(segment) => <A.DateSegment segment={segment} />}</A.DateInput></A.DateField></A.I18nProvider>;
  },
  "aria-time"() {
    const [value, setValue] = useHeld(null, (time) => time?.toString());
    return <A.I18nProvider locale="en-US"><A.TimeField value={value} onChange={setValue}><A.Label>Field</A.Label><A.DateInput>{(segment) => <A.DateSegment segment={segment} />}</A.DateInput></A.TimeField></A.I18nProvider>;
  },
  "input-otp-code"() {
    const [value, setValue] = useHeld("");
    return <OTPInput aria-label="Field" maxLength={6} value={value} onChange={setValue} render={({ slots }) => slots.map(({ char }, at) => <b key={at} style={{ ...thumb, display: "inline-block" }}>{char}</b>)} />;
  },
});
