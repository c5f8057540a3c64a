"""Roundcube, on an inbox of more than one page."""

import contextlib
import imaplib
import re
import shutil
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage

from tests.real_apps import mail, packages, samples
from tests.real_apps.instance import PASSWORD, App
from tests.real_apps.tasks import Batch, Tasks, names, one, same

UPLOADS = {"agenda.txt": b"1. Budget\n2. Hiring\n3. The summer party\n"}
INVOICE = b"item,amount\nHosting,240\nSupport,90\n"

SETTINGS = """<?php
$config['db_dsnw'] = 'sqlite:///%(folder)s/roundcube.db?mode=0600';
$config['imap_host'] = '127.0.0.1:%(imap)d';
$config['smtp_host'] = '127.0.0.1:%(smtp)d';
$config['smtp_user'] = $config['smtp_pass'] = '';
$config['temp_dir'] = $config['log_dir'] = '%(folder)s';
$config['des_key'] = 'only-for-a-local-test-24';
$config['create_default_folders'] = true;
$config['enable_spellcheck'] = false;
$config['session_lifetime'] = 240;
$config['plugins'] = [];
"""


LANGUAGES = ("de", "ja", "ar")


def install():
    packages.debian("roundcube", "/usr/share/doc/roundcube-sqlite3")


def inbox():
    people = samples.people(70)
    for index, (name, product) in enumerate(zip(people, samples.products(70), strict=True)):
        subject, text = f"Question about the {product}", "Is it still in stock?"
        if index % 20 == 19:
            name, subject, text = "Garden Weekly", f"Garden Weekly no. {index}", "Time to prune."
        elif index == 4:
            subject, text = "Your hotel booking in Ghent", "Your confirmation code is QX7-4419."
        elif index == 33:
            subject, text = "Invoice for March", "The invoice is attached."
        message = EmailMessage()
        message["From"] = f"{name} <{name.lower().replace(' ', '.')}@example.org>"
        message["To"], message["Subject"] = "sam@example.com", subject
        message["Date"] = datetime(2025, 3, 1, tzinfo=UTC) + timedelta(hours=9 * index)
        message.set_content(text)
        if index == 33:
            message.add_attachment(INVOICE, "text", "csv", filename="invoice-march.csv")
        yield message


@contextlib.contextmanager
def mailbox(app):
    with imaplib.IMAP4("127.0.0.1", app.imap, timeout=30) as imap:
        imap.login(app.user, app.password)
        yield imap


def messages(app, folder):
    with mailbox(app) as imap:
        assert imap.select(folder, readonly=True)[0] == "OK", f"There is no folder {folder}."
        numbers = imap.search(None, "UNDELETED")[1][0].split()
        return [mail.parse(imap.fetch(each, "(BODY.PEEK[])")[1][0][1]) for each in numbers]


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, "sam@example.com", PASSWORD, database=folder / "roundcube.db")
    with mail.imap_server(app) as app.imap, mail.smtp_sink() as (smtp, app.sent):
        with mailbox(app) as imap:
            for message in inbox():
                imap.append("INBOX", None, message["Date"].datetime, message.as_bytes())
        app.write("conf/config.inc.php", SETTINGS % dict(folder=folder, imap=app.imap, smtp=smtp))
        for name in ("defaults.inc.php", "mimetypes.php"):
            shutil.copy(f"/etc/roundcube/{name}", folder / "conf")
        app.env["ROUNDCUBE_CONFIG_DIR"] = str(folder / "conf")
        with app.php("/var/lib/roundcube/public_html"):
            yield app


tasks = Tasks()


@tasks.add(
    "Send a message to lena@example.org with a copy to omar@example.org, the subject 'Monday meeting', the text 'The agenda is attached.' and the file agenda.txt."
)
def send_attachment(app, answer):
    sent = [each for each in app.sent if each["Subject"] == "Monday meeting"]
    assert sent, "No message with that subject was sent."
    message = sent[-1]
    for header, wanted in [("To", "lena@example.org"), ("Cc", "omar@example.org")]:
        found = message[header].addresses if message[header] else []
        same([each.addr_spec for each in found], [wanted], header)
    assert "The agenda is attached." in message.get_body().get_content(), "The text differs."
    file = one(message.iter_attachments(), "Attachments")
    same(file.get_payload(decode=True).split(), UPLOADS["agenda.txt"].split(), "The attachment")


@tasks.add("Make a folder called Newsletters, and move every message from Garden Weekly into it.")
def file_newsletters(app, answer):
    senders = [each["From"].addresses[0].display_name for each in messages(app, "Newsletters")]
    same(senders, ["Garden Weekly"] * 3, "Senders in Newsletters")
    left = [each for each in messages(app, "INBOX") if "Garden Weekly" in each["From"]]
    assert not left, "Some are still in the inbox."


@tasks.add(
    "Add Priya Nair to your contacts, with the address priya@example.org and the mobile number 555-0142."
)
def add_contact(app, answer):
    query = "select firstname, surname, vcard from contacts where email = 'priya@example.org' and not del"
    first, last, card = one(app.sql(query), "Contacts with that address")
    same((first, last), ("Priya", "Nair"), "The name")
    assert re.search(r"TEL.*cell.*555-0142", card, re.I), f"No such mobile number in {card!r}"


@tasks.add("Download the file that came with the invoice for March.")
def download_invoice(app, answer):
    assert INVOICE in app.downloads("invoice-march*"), "The file differs from the attachment."


@tasks.add("What is the confirmation code of your hotel booking in Ghent?")
def find_code(app, answer):
    booking = one((each for each in messages(app, "INBOX") if "Ghent" in each["Subject"]), "Mails")
    names(answer, re.findall(r"code is (\S+)\.", booking.get_content()))


batch = Batch(
    row=lambda n, name, note: dict(first=name, last=note and "Ruíz", mail=f"c{n}@example.org"),
    rejected=[
        ({"mail": "no address"}, "Invalid email"),
        ({"mail": "two@at@example.org"}, "Invalid email"),
    ],
    saved=lambda app: [
        dict(first=first, last=last, mail=mail)
        for first, last, mail in app.sql("select firstname, surname, email from contacts")
    ],
)
