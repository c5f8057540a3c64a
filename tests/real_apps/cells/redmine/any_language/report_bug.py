smart.navigate(URL + "issues/new")
smart.file_upload("input[type=file]", "crash.log")
fields = {"issue_subject": "Checkout crashes", "issue_priority_id": "High"}
fields |= {"issue_assigned_to_id": "Olga Lund", "issue_due_date": "2040-06-15"}
smart.form_fill(fields, submit=True)
