def task(reviewer, verdict, day, remark):
    smart.navigate(URL)
    smart.wait_for("label=Reviewer", timeout=60_000)
    smart.form_fill({"Reviewer": reviewer, "Verdict": verdict, "Day": day, "Remark": remark})
    smart.click("role=button[name='Submit']")
