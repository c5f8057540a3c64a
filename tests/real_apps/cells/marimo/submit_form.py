smart.form_fill({"Reviewer": "Ines Haas", "Verdict": "Needs work", "Day": "2025-03-14"})
smart.click("role=button[name='Submit']")
