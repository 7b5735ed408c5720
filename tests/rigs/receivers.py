"""Listeners on loopback that take a site's webhooks and mail."""

import email
import email.policy
import json
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.rigs.waiting import free_port

LOOPBACK = "127.0.0.1"


@dataclass
class Call:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Notes each call, and gives `answer`. `ended` counts the calls that it is done with.

    After the answer it sends `drip` again and again, until the caller hangs up. With no answer it
    says nothing until `release` is set, and then agrees.
    """

    def __init__(self, answer=b"HTTP/1.1 204 No Content\r\n\r\n", drip=b"", tls=None):
        self.answer, self.drip = answer, drip
        self.calls, self.ended, self.release = [], 0, threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                receiver.calls.append(Call(self.path, dict(self.headers), body))
                with suppress(OSError):
                    receiver._respond(self.wfile)
                receiver.ended += 1

        self._server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://{LOOPBACK}:{self.port}/hook"

    def _respond(self, out):
        if self.answer is None:
            self.release.wait()
        out.write(self.answer or b"HTTP/1.1 200 OK\r\n\r\n")
        while self.drip and not self.release.wait(0.02):
            out.write(self.drip)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()


class Inbox(list):
    """The mails that a real server took. It gives `answer` to each."""

    answer = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            mail.receivers = envelope.rcpt_tos
            self.append(mail)
        return self.answer


@contextmanager
def mail_server():
    inbox = Inbox()
    server = Controller(inbox, hostname=LOOPBACK, port=free_port(), ready_timeout=60)
    inbox.port, inbox.url = server.port, f"smtp://{LOOPBACK}:{server.port}"
    server.start()
    try:
        yield inbox
    finally:
        server.stop()


def confirm_address(user, verified=True):
    # Here, since a benchmark uses the listeners without Django.
    from allauth.account.models import EmailAddress

    address = f"{user}@example.org"
    return EmailAddress.objects.create(user=user, email=address, primary=True, verified=verified)
