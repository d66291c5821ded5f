"""Runs with known findings, and a reviewer who works on them through the app's interface."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import uvicorn
from PIL import Image
from recorded import record_run

from foliolens.findings import Box, Finding, PageResult
from foliolens.registry import analysis_named
from foliolens.review.app import ServedRuns, create_app
from foliolens.runs.reviewed import decision_counts, reviewed_examples, reviewed_pages
from foliolens.runs.store import Run
from foliolens.sources.local.folders import local_file

WIDTH, HEIGHT = 400, 600
API = "/api/runs/run"
TOKEN = "only-for-tests"
TOP, MIDDLE, BOTTOM = (10, 10, 100, 100), (150, 200, 100, 100), (10, 400, 100, 100)


def finding(box, score=0.9, label="verse", analysis="verse", **evidence):
    reason = "too small" if label == "undetermined" else None
    return Finding(label, score, Box(*box), analysis_named(analysis).evidence_type(**evidence), reason=reason)


def save_scan(path, shade=200, size=(WIDTH, HEIGHT)):
    """Plain, but for a black square at (100, 200) with sides of 50."""
    pixels = np.full(size[::-1], shade, np.uint8)
    pixels[200:250, 100:150] = 0
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    with path.open("ab") as file:  # Files with the same bytes would be one page.
        file.write(path.name.encode() * (path.suffix == ".png"))


class MadeRun:
    def __init__(self, root, analysis="verse"):
        self.scans, self.folder, self.analysis = root / "scans", root / "run", analysis

    def scan(self, pages, model="first", redo=False, records=None, alto=None, warnings=()):
        """`pages` maps a file name to its findings, or to why it failed."""
        refs = []
        for name in pages:
            if not (self.scans / name).exists():
                save_scan(self.scans / name)
            ref = local_file(f"scans/{name}", str(self.scans / name))
            refs.append(replace(ref, record=(records or {}).get(name, {}), alto=alto and str(alto)))
        results = [
            self._result(ref, answer, model, warnings)
            for ref, answer in zip(refs, pages.values(), strict=True)
        ]
        record_run(self.folder, zip(refs, results, strict=True), self.analysis, model, redo)
        return self

    def _result(self, ref, answer, model, warnings):
        result = PageResult(
            source=ref.source, analysis=self.analysis, model=model, record=ref.record, warnings=warnings
        )
        if isinstance(answer, str):
            return replace(result, status="error", error=answer)
        with Image.open(ref.location) as image:
            return replace(result, width=image.width, height=image.height, findings=tuple(answer))

    def findings(self, page=1):
        with Run(self.folder) as run:
            return list(reviewed_pages(run))[page - 1].result.findings

    def verdicts(self, page=1):
        return [(tuple(found.box), found.review) for found in self.findings(page)]

    def examples(self):
        with Run(self.folder) as run:
            return reviewed_examples(run)

    def counts(self):
        with Run(self.folder) as run:
            return decision_counts(run)


class Reviewer:
    def __init__(self, client, tab="first", token=TOKEN):
        self.client, self.tab = client, tab
        client.params = {"token": token}

    def get(self, path, **query):
        reply = self.client.get(API + path, params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def version(self, page=1):
        return self.get(f"/pages/{page}")["card"]["page"]["version"]

    def states(self, page=1):
        return [place["state"] for place in self.get(f"/pages/{page}")["card"]["places"]]

    def ask(self, verb, place=None, page=1, **action):
        card = self.get(f"/pages/{page}")["card"]
        key = "" if place is None else card["places"][place]["key"]
        body = {"verb": verb, "version": card["page"]["version"], "key": key, "tab": self.tab, **action}
        return self.client.post(f"{API}/pages/{page}/decisions", json=body)

    def do(self, verb, place=None, page=1, **action):
        reply = self.ask(verb, place, page, **action)
        assert reply.status_code == 200, reply.text

    def turn(self, direction):
        return self.client.post(f"{API}/{direction}", json={"tab": self.tab}).json()


@contextmanager
def serving(run, drops_folder=None, port=0, token=TOKEN):
    with ServedRuns(run, drops_folder) as served, socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(create_app(served, token), log_config=None, ws="none", lifespan="off")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
