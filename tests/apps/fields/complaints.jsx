// Forms that refuse to be saved, each in its library's own way.
import { Alert, TextField } from "@mui/material";
import * as Ant from "antd";
import { useState } from "react";
import * as A from "react-aria-components";
import { Toaster, toast } from "sonner";
import { mount } from "./mount.jsx";

mount({
  mui() {
    const [sent, setSent] = useState(false);
    return (
      <>
        <Alert severity="success">Welcome back</Alert>
        {sent && <Alert severity="error">Nothing was saved</Alert>}
        <TextField label="Town" error={sent} helperText={sent ? "Name a town" : "Where you live"} />
        <TextField label="Street" helperText="With its number" />
        <button onClick={() => setSent(true)}>Save</button>
      </>
    );
  },
  antd() {
    const [sent, setSent] = useState(false);
    return (
      <Ant.Form onFinishFailed={() => setSent(true)}>
        <Ant.Alert type="info" title="Welcome back" />
        {sent && <Ant.Alert type="error" title="Nothing was saved" />}
        <Ant.Form.Item label="Town" name="town" rules={[{ required: true, message: "Name a town" }]}><Ant.Input /></Ant.Form.Item>
        <Ant.Form.Item label="Street" name="street" extra="With its number"><Ant.Input /></Ant.Form.Item>
        <Ant.Button danger htmlType="submit">Save</Ant.Button>
      </Ant.Form>
    );
  },
  "aria-sonner": () => (
    <A.Form onInvalid={() => toast.error("Nothing was saved", { duration: Infinity })}>
      <Toaster />
      <A.TextField isRequired><A.Label>Town</A.Label><A.Input /><A.Text slot="description">Where you live</A.Text><A.FieldError>Name a town</A.FieldError></A.TextField>
      <A.Button type="submit">Save</A.Button>
    </A.Form>
  ),
});
