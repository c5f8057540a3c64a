smart.navigate(URL)
smart.login(USER, PASSWORD)
LIST = "#tabcontent table"


def open_list(model):
    smart.navigate("about:blank")
    smart.navigate(f"{URL}#erp/model/{model}")
