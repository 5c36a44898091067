"""A recommendation service on loopback that can be made to misbehave."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Service(ThreadingHTTPServer):
    """Answers with the first of `items` that the person has not clicked, unless `reply` is set."""

    request_queue_size = 64

    def __init__(self, items):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.items, self.questions, self.reply = items, [], None
        self.stopping = threading.Event()
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/recommend"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.questions.append(question)
        clicked = {click["item_id"] for click in question["clicks"]}
        unseen = [item for item in self.server.items if item not in clicked]
        with suppress(ConnectionError):
            (self.server.reply or answers({"items": unseen[: question["count"]]}))(self)

    def log_message(self, *arguments):
        pass


def answers(body, status=200, **headers):
    def reply(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    return reply


def hangs(handler):
    handler.server.stopping.wait()


def drips(first):
    """Never silent for long enough to trip a read timeout."""

    def reply(handler):
        handler.wfile.write(first)
        while not handler.server.stopping.wait(0.02):
            handler.wfile.write(b" ")

    return reply


@contextmanager
def running(items):
    with Service(items) as service:
        threading.Thread(target=service.serve_forever, args=(0.01,)).start()
        try:
            yield service
        finally:
            service.stopping.set()
            service.shutdown()
