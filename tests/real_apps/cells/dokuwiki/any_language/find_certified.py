import re

smart.navigate(URL + "?do=search&q=forklift")
", ".join(re.search(r"=+ (.*?) =+", s).group(1) for s in smart.read_all("dd.snippet"))
