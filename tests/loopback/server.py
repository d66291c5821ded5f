"""A threaded HTTP server whose replies and faults a test sets by path."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    """A header set to None is left out."""
    silent: bool = False
    """No answer comes while the server runs."""
    drip: float = 0.0
    """Seconds between the body's bytes."""
    cut_after: int | None = None


def json_reply(document):
    return Reply(json.dumps(document).encode(), headers={"Content-Type": "application/json"})


class Server:
    """Use it in a `with`. `requests` holds each path asked for, and `heads` those asked about."""

    def __init__(self):
        self.routes, self.requests, self.headers = {}, [], []
        self.heads = []
        self.honours_ranges = self.refuses_head = False
        self.sent_bytes = 0
        self.closed = threading.Event()
        self._faults = []
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closed.set()
        self._http.shutdown()
        self._http.server_close()

    def serve(self, path, content):
        """Serves a Reply, bytes or a JSON document, and gives its address."""
        if not isinstance(content, Reply):
            content = Reply(content) if isinstance(content, bytes) else json_reply(content)
        self.routes[path] = content
        return self.url + path

    def misbehave(self, part_of_path, reply, times=1_000_000, after=0):
        """Of the requests whose path holds this text, `after` go well, and the next `times` get the reply."""
        self._faults.append([part_of_path, reply, times, after])

    def answer(self, path):
        return self.routes.get(path, Reply(b"not found", 404))

    def _reply_to(self, path, headers):
        with self._lock:
            self.requests.append(path)
            self.headers.append(headers)
            for fault in self._faults:
                if fault[0] in path and fault[3] > 0:
                    fault[3] -= 1
                elif fault[0] in path and fault[2] > 0:
                    fault[2] -= 1
                    return fault[1]
        reply = self.answer(path)
        if self.honours_ranges and reply.status == 200 and "Range" in headers:
            first, last = map(int, headers["Range"].removeprefix("bytes=").split("-"))
            part = reply.body[first : last + 1]
            stated = f"bytes {first}-{first + len(part) - 1}/{len(reply.body)}"
            reply = Reply(part, 206, reply.headers | {"Content-Range": stated})
        self.sent_bytes += len(reply.body)
        return reply


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.owner._reply_to(self.path, self.headers)
        if reply.silent:
            self.server.owner.closed.wait()
        with suppress(ConnectionError):
            self._send_headers(reply)
            body = reply.body[: reply.cut_after]
            for chunk in [body[at : at + 1] for at in range(len(body))] if reply.drip else [body]:
                self.wfile.write(chunk)
                time.sleep(reply.drip)

    def do_HEAD(self):
        self.server.owner.heads.append(self.path)
        owner = self.server.owner
        self._send_headers(Reply(status=403) if owner.refuses_head else owner.answer(self.path))

    def _send_headers(self, reply):
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass
