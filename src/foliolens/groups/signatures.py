"""A signature for each finding: the one kept during the scan, or else one made now and kept for next time."""

from collections import Counter
from collections.abc import Callable
from hashlib import blake2b
from typing import Any

import msgspec

from foliolens.analysis import ReviewedPage
from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.grouping import NO_SIGNATURE, Grouping
from foliolens.groups.files import SideFile
from foliolens.groups.members import AnchoredPage
from foliolens.jsonlines import to_json
from foliolens.runs.store import Run

Signatures = list[bytes | None]


class Signer(SideFile):
    """Its file holds what had to be read from images: for drawn boxes, and for runs that kept nothing."""

    name = "group-signatures.sqlite"
    remedy = ". It holds no decisions: if it is damaged, delete it and run `foliolens group` again"
    schema = "CREATE TABLE IF NOT EXISTS pages (content BLOB PRIMARY KEY, signatures BLOB NOT NULL);"

    def __init__(self, run: Run, grouping: Grouping) -> None:
        super().__init__(run.folder)
        self._run, self._grouping = run, grouping
        self.unopened: Counter[str] = Counter()
        """Pages whose image was needed and could not be opened, by cause."""

    def sign(self, page: AnchoredPage, subject: Callable[[], Any]) -> Signatures:
        """One for each reviewed finding."""
        findings, version = page.reviewed.result.findings, self._grouping.version
        if version is None:
            return self._grouping.sign(findings, subject, self._run.settings.options)
        kept = self._kept(page, version)
        if len(kept) == len(findings):
            return list(kept.values())
        try:
            made = self._made(page, version, subject)
        except UnreadableError as error:
            self.unopened[str(error)] += 1
            made = [NO_SIGNATURE] * len(findings)
        return [kept.get(index, signature) for index, signature in enumerate(made)]

    def _kept(self, page: AnchoredPage, version: str) -> dict[int, bytes | None]:
        """By the index of each reviewed finding that still has the machine's box."""
        stored = self._run.signatures(page.machine.id, version) or []
        by_place = {
            (str(position), finding.box): signature
            for position, (finding, signature) in enumerate(
                zip(page.machine.result.findings, stored, strict=False)
            )
        }
        places = enumerate((anchor.key, anchor.box) for anchor in page.anchors)
        return {index: by_place[place] for index, place in places if place in by_place}

    def _made(self, page: AnchoredPage, version: str, subject: Callable[[], Any]) -> Signatures:
        options, findings = self._run.settings_of(page.machine).options, page.reviewed.result.findings
        image = page.machine.identity
        shapes = [(finding.box, finding.outline) for finding in findings]
        key = version, options, image, shapes
        return self._remembered(key, lambda: self._grouping.sign(findings, subject, options))

    def read_text(self, page: ReviewedPage[Any, Any], box: Box) -> str:
        """The words in a box that the scan did not read; empty where they cannot be had."""
        analysis, options = self._run.settings.analysis, self._run.settings.options

        def read() -> Signatures:
            evidence = analysis.read_box(page, box, options)
            text = evidence and analysis.text(evidence).body
            return [text.encode()] if text else []

        return b"".join(filter(None, self._remembered((page.identity, box), read))).decode()

    def _remembered(self, key: object, make: Callable[[], Signatures]) -> Signatures:
        content = blake2b(to_json(key), digest_size=16).digest()
        for (stored,) in self.rows("SELECT signatures FROM pages WHERE content = ?", content):
            return msgspec.msgpack.decode(stored, type=Signatures)
        if made := make():
            with self.writing() as connection:
                connection.execute(
                    "REPLACE INTO pages VALUES (?, ?)", (content, msgspec.msgpack.encode(made))
                )
        return made
