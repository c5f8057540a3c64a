smart.navigate(URL)
smart.click("role=tab[name='New ticket']")
smart.form_fill(
    {
        "Subject": "Wrong colour",
        "Customer": "Rosa Novak",
        "Topics": ["Quality", "Returns"],
        "Due date": "2031-05-20",
        "Urgency": 8,
        "Call back": True,
    },
    submit=True,
    submit_text="Create ticket",
)
