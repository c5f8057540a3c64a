"""Words that people use for one another when they name a chore."""

import re

_ALIKE = [
    "add create new make register open file enter raise submit onboard",
    "delete remove erase drop cancel discard",
    "edit change update modify correct set rename adjust",
    "find search look lookup check show read fetch",
    "download export save backup",
    "upload import attach",
    "login signin authenticate logon",
    "order buy purchase procure",
    "pay payment settle transfer remit",
    "send mail email message notify",
    "book reserve schedule appointment booking reservation",
    "approve accept confirm authorise authorize",
    "close resolve finish complete",
    "customer client buyer",
    "supplier vendor",
    "user account member employee staff person contact",
    "invoice bill receipt",
    "product item article goods",
    "issue ticket bug task defect",
    "price cost amount",
    "stock inventory quantity",
    "time hours timesheet",
    "report statement summary",
]


def other_words_for(text: str) -> str:
    words = {re.sub(r"(?<=\w{3})s$", "", each) for each in re.findall(r"[a-z]+", text.lower())}
    return " ".join(each for each in _ALIKE if words.intersection(each.split()))
