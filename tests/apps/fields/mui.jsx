import { Autocomplete, MenuItem, Slider, TextField } from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { COUNTRIES, mount, useHeld } from "./mount.jsx";

const items = COUNTRIES.map((each) => <MenuItem key={each} value={each}>{each}</MenuItem>);
const select = (first, multiple) => () => {
  const [value, setValue] = useHeld(first);
  return <TextField select fullWidth label="Field" value={value} slotProps={{ select: { multiple } }} onChange={(event) => setValue(event.target.value)}>{items}</TextField>;
};

mount({
  one: select("Equatorial Guinea", false),
  several: select(["Chad"], true),
  refusing: () => <TextField select label="Field" value="Equatorial Guinea">{items}</TextField>,
  chips() {
    const [value, setValue] = useHeld(["Chad"]);
    return <Autocomplete multiple options={COUNTRIES} value={value} onChange={(_, next) => setValue(next)} renderInput={(props) => <TextField {...props} label="Field" />} />;
  },
  slider() {
    const [value, setValue] = useHeld(20);
    return <Slider aria-label="Field" max={500} step={5} value={value} onChange={(_, next) => setValue(next)} />;
  },
  date() {
    const [value, setValue] = useHeld(null, (date) => date?.format("YYYY-MM-DD"));
    return <LocalizationProvider dateAdapter={AdapterDayjs}><DatePicker label="Field" value={value} onChange={setValue} /></LocalizationProvider>;
  },
  sheet() {
    const [rows, setRows] = useHeld([{ id: 0, part: "Bolt", count: "12" }, { id: 1, part: "Washer", count: "30" }], (all) => all.map(({ part, count }) => [part, count]));
    const update = (row) => (setRows(rows.with(row.id, row)), row);
    return <div style={{ height: 250 }}><DataGrid rows={rows} processRowUpdate={update} columns={["part", "count"].map((field) => ({ field, editable: true }))} /></div>;
  },
});
