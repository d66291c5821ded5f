"""Gives a new page its identity, which is that of its decisions if it was in the run before."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from foliolens.findings import PageResult
from foliolens.runs.addresses import sort_key
from foliolens.runs.decision_file import Image, decided_images
from foliolens.runs.identity import digest_of
from foliolens.runs.rows import PageRows, Row, record_key
from foliolens.runs.upgrade import UNKNOWN, EarlierImages
from foliolens.sources.refs import PageRef


class Names:
    def __init__(self, rows: PageRows, folder: Path) -> None:
        self._rows = rows
        images = decided_images(folder)
        self._earlier = EarlierImages(images)
        self._decided = {image.identity for image in images}
        self._by_content: dict[str, list[Image]] = defaultdict(list)
        for image in images:
            self._by_content[image.content].append(image)

    def identity(self, ref: PageRef, content: str, result: PageResult[Any]) -> str:
        """The content's digest, with more after it for the second page that shows one image."""
        key = record_key(ref)
        images = sorted(self._by_content.get(content, ()), key=lambda image: image.record_key != key)
        for image in (*images, *self._earlier.shown_by(ref, result)):
            holders = self._rows.where("identity = ?", image.identity)
            if holders and holders[0].content.startswith(UNKNOWN):  # It moved before the run was upgraded.
                self._rows.delete(holders.pop().id)
            if not holders and (image.record_key == key or not self._has_twins(image, content)):
                return image.identity
        if content in self._decided or self._rows.where("identity = ?", content):
            return self.unused_identity(ref, content)
        return content

    def _has_twins(self, image: Image, content: str) -> bool:
        """Where several pages with this content were decided, only its record can tell which this is."""
        return any(other.record_key != image.record_key for other in self._by_content.get(content, ()))

    def unused_identity(self, ref: PageRef, content: str) -> str:
        identity = f"{content}-{digest_of(record_key(ref), sort_key(ref))[:16]}"
        while identity in self._decided or self._rows.where("identity = ?", identity):
            identity = f"{content}-{digest_of(identity)[:16]}"
        return identity

    def decided_identity(self, row: Row) -> str:
        """Of the page, or if nobody decided on it, of the one that it replaced in its turn."""
        return row.identity if row.identity in self._decided or not row.replaced else row.replaced
