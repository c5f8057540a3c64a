smart.navigate(URL + "issues/new")
smart.file_upload("label=Files", "crash.log")
fields = {"Subject": "Checkout crashes", "Priority": "High", "Assignee": "Olga Lund"}
smart.form_fill(fields | {"Due date": "2040-06-15"}, submit=True)
