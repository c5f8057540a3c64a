def task(subject, customer, due):
    smart.navigate(URL)
    smart.click("role=tab[name='New ticket']")
    smart.form_fill({"Subject": subject, "Customer": customer, "Due date": due})
    smart.click("text=Create ticket")
