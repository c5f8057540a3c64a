import { DatePicker, Form, Input, InputNumber, Radio, Select, Slider, Switch } from "antd";
import dayjs from "dayjs";
import { COUNTRIES, DEPOTS, labelled, mount } from "./mount.jsx";

const item = (field, first, plain = (value) => value) => () => {
  const [form] = Form.useForm();
  window.held = () => plain(form.getFieldValue("field"));
  return <Form form={form} style={{ width: 500 }}><Form.Item label="Field" name="field" initialValue={first}>{field}</Form.Item></Form>;
};
const nameIn = (names) => (value) => names[value?.slice(1)];

mount({
  clamp: item(<InputNumber min={1} max={10} />),
  code: item(<Input.OTP />),
  slider: item(<Slider max={500} step={5} />, 20),
  toggle: item(<Switch />),
  radios: item(<Radio.Group optionType="button" options={COUNTRIES} />),
  one: item(<Select options={labelled(COUNTRIES)} />, "v1", nameIn(COUNTRIES)),
  several: item(<Select mode="multiple" options={labelled(COUNTRIES)} />, ["v0"], (values) => values.map(nameIn(COUNTRIES))),
  long: item(<Select options={labelled(DEPOTS)} />, undefined, nameIn(DEPOTS)),
  searched: item(<Select showSearch={{ optionFilterProp: "label" }} options={labelled(DEPOTS)} />, undefined, nameIn(DEPOTS)),
  date: item(<DatePicker />, dayjs("2031-01-15"), (date) => date.format("YYYY-MM-DD")),
});
