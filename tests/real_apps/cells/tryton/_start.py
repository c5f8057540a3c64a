smart.navigate(URL)
smart.login(USER, PASSWORD)
LIST = "#tabcontent table"


def open_list(model):
    for _ in smart.read_all("#tablist .close"):
        smart.click("#tablist .close >> nth=0")
    smart.navigate(f"{URL}#erp/model/{model}")
