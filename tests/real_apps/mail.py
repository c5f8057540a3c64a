"""The mail servers behind a webmail app: Dovecot for IMAP, and an SMTP server that only keeps."""

import contextlib
import email
import email.policy
import grp
import os
import pwd
import socketserver
import threading

from tests.support.programs import free_port

DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/dovecot.log
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
mail_location = maildir:{folder}/mail/Maildir
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
"""


def parse(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


@contextlib.contextmanager
def imap_server(app):
    """Yields its port."""
    port = free_port()
    user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")  # It refuses root.
    app.folder.chmod(0o711)
    (app.folder / "mail").mkdir()
    os.chown(app.folder / "mail", user.pw_uid, user.pw_gid)
    owner = dict(user=user.pw_name, group=grp.getgrgid(user.pw_gid).gr_name)
    settings = DOVECOT.format(folder=app.folder, password=app.password, port=port, **owner)
    with app.process("/usr/sbin/dovecot", "-Fc", app.write("dovecot.conf", settings), port=port):
        yield port


class _Conversation(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 sink\r\n")
        for line in self.rfile:
            verb = line[:4].upper()
            if verb == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                lines = []
                while (line := self.rfile.readline()) not in (b".\r\n", b""):
                    lines.append(line.removeprefix(b"."))
                self.server.sent.append(parse(b"".join(lines)))
            self.wfile.write(b"221 bye\r\n" if verb == b"QUIT" else b"250 ok\r\n")


@contextlib.contextmanager
def smtp_sink():
    """Yields its port, and the list that the messages go to."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Conversation) as server:
        server.sent, server.daemon_threads = [], True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1], server.sent
        finally:
            server.shutdown()
