"""Brings a run of format 1 up to date.

Format 1 knew a page by its path, and by a *fingerprint* of its files' sizes and times. Its pages keep an
identity made from those. Their contents are learnt from the files, where these are still as they were.
"""

import hashlib
import os
import sqlite3
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from foliolens.errors import UnreadableError
from foliolens.findings import PageResult
from foliolens.jsonlines import to_json
from foliolens.registry import result_from_json
from foliolens.runs import schema
from foliolens.runs.addresses import (
    Relocation,
    disk_path,
    folder_names,
    is_missing,
    path_rules,
    sort_key,
    with_paths,
)
from foliolens.runs.decision_file import Image, decided_images, upgraded_identity
from foliolens.runs.identity import file_digest, files_of, image_digest, inputs_digest, stamp_of
from foliolens.runs.rows import PageRows, Row, record_key, ref_from_json
from foliolens.runs.setups import Setup
from foliolens.settings import Settings
from foliolens.sources.locations import read_bytes, scheme_of
from foliolens.sources.refs import PageRef

UNKNOWN = "?"
"""Begins the `content` of a page whose files have not been read since the upgrade."""
UNKNOWN_ROWS = f"content >= '{UNKNOWN}' AND content < '{chr(ord(UNKNOWN) + 1)}'"
_OTHER_CONTENT = "replaced before the upgrade"
_BYTES_READ_AT_UPGRADE = 2 << 30  # A few seconds. The next scan reads the files of the other pages.
_ONLY_SETUP = 1
_PAGES_TRIED_FOR_A_MOVE = 20
_DIGEST_PIECES, _PIECE_BYTES = 256, 64 * 1024


def unknown_content(ref: PageRef) -> str:
    return f"{UNKNOWN}{ref.fingerprint}#{ref.page}"


def _fingerprint(then: PageRef, now: PageRef) -> str:
    """What format 1 would record for the files of `now`, if they lay at those of `then`. Raises OSError."""
    if not disk_path(now.location):
        return then.fingerprint
    if scheme_of(now.location):
        members = [read_bytes(file) for file in files_of(now)]
        parts = [f"{len(member)}:{zlib.crc32(member):08x}" for member in members]
    else:
        parts = [f"{status.st_size}:{status.st_mtime_ns}" for status in map(os.stat, files_of(now))]
    if then.bands:
        parts = [f"{band.band} {band.location} {part}" for band, part in zip(then.bands, parts, strict=True)]
    elif len(parts) == 1:
        return parts[0]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _digest(ref: PageRef) -> str:
    """Format 1's digest of a decided image; empty where it had none."""
    files, digest = list(dict.fromkeys(files_of(ref))), hashlib.sha256()
    pieces = max(_DIGEST_PIECES // len(files), 1)
    try:
        for path in map(Path, files):
            size = path.stat().st_size
            digest.update(str(size).encode())
            with path.open("rb") as file:
                for start in range(0, size, max(_PIECE_BYTES, -(-size // pieces))):
                    file.seek(start)
                    digest.update(file.read(_PIECE_BYTES))
    except OSError:
        return ""
    return digest.hexdigest()[:32]


def may_be_unchanged(ref: PageRef) -> bool:
    """Copying changes a file's time, so only its size in bytes, or in an archive its checksum, can tell."""
    if not disk_path(ref.location) or ":" not in ref.fingerprint:
        return True
    try:
        now = _fingerprint(ref, ref)
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror}") from error
    return now == ref.fingerprint or (
        not scheme_of(ref.location) and now.partition(":")[0] == ref.fingerprint.partition(":")[0]
    )


class EarlierImages:
    """The images of decisions that were made in format 1."""

    def __init__(self, images: Iterable[Image]) -> None:
        self._by_shape: dict[tuple[int, int | None, int | None], list[Image]] = defaultdict(list)
        for image in images:
            if not image.content:
                self._by_shape[image.page, image.width, image.height].append(image)

    def shown_by(self, ref: PageRef, result: PageResult[Any]) -> list[Image]:
        """Those that the page's files hold, the ones at its location first."""
        size = ref.fingerprint.partition(":")[0] if ":" in ref.fingerprint else None
        images = [
            image
            for image in self._by_shape.get((ref.page, result.width, result.height), ())
            if size in (None, image.fingerprint.partition(":")[0])
        ]
        digest = _digest(ref) if any(image.digest for image in images) else ""

        def is_shown(image: Image) -> bool:
            if image.digest:
                return image.digest == digest
            # Without a digest the fingerprint is a checksum, a cube's times, or empty on the web.
            return image.fingerprint == ref.fingerprint and (
                bool(ref.fingerprint) or image.location == ref.location
            )

        return sorted(filter(is_shown, images), key=lambda image: image.location != ref.location)


def learn_content(
    rows: PageRows, row: Row, started: str, then: PageRef | None = None, digest: str = ""
) -> None:
    """Gives a page the content of its files, if they may be those that it was read from.

    Where that is not certain, the next scan reads the page again. `digest` is that of its decisions' image.
    """
    ref = row.ref
    with suppress(UnreadableError, OSError):
        is_certain = _fingerprint(then or ref, ref) == ref.fingerprint
        if digest and not is_certain and (now := _digest(ref)):
            is_certain = now == digest
            if not is_certain:
                rows.execute("UPDATE pages SET content = ? WHERE id = ?", (_OTHER_CONTENT, row.id))
                return
        if is_certain or may_be_unchanged(ref):
            inputs = inputs_digest(ref) if is_certain and _text_is_older(ref, started) else ""
            values = image_digest(ref), inputs, stamp_of(ref), row.id
            rows.execute("UPDATE pages SET content = ?, inputs = ?, stamp = ? WHERE id = ?", values)


def _text_is_older(ref: PageRef, started: str) -> bool:
    path = ref.alto and disk_path(ref.alto)
    return not path or (
        Path(path).exists() and Path(path).stat().st_mtime < datetime.fromisoformat(started).timestamp() + 1
    )


def _folder_before(refs: Iterable[PageRef], folder: Path) -> list[str]:
    """Format 1 did not record where the run lay. If it has moved with its images, their paths show that."""
    now = Path(os.path.realpath(folder))
    for ref in refs:
        if old := disk_path(ref.location):
            rules = path_rules(old)
            steps = old.split(rules.sep)
            for cut, top in product(range(1, len(steps)), (now, *now.parents)):
                if _has_moved_to(ref, old, str(top.joinpath(*steps[cut:]))):
                    return [rules.sep.join((*steps[:cut], *now.relative_to(top).parts))]
    return folder_names(folder)


def _has_moved_to(ref: PageRef, old: str, new: str) -> bool:
    with suppress(UnreadableError, OSError):
        if new != old and Path(new).is_file():
            if Path(old).exists():
                return not Path(old).samefile(new) and file_digest(old) == file_digest(new)
            return may_be_unchanged(with_paths(ref, lambda path: new if path == old else path))
    return False


class _Upgrade:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._connection, self._execute = connection, connection.execute
        self._about = dict(self._execute("SELECT name, value FROM about"))
        self._settings = Settings.from_json(self._about.get("settings", ""))
        self._rows = PageRows(connection, self._settings.analysis)
        first = self._execute("SELECT ref FROM pages WHERE status = 'ok' LIMIT ?", (_PAGES_TRIED_FOR_A_MOVE,))
        self._folder = folder
        self._moved = Relocation.of(_folder_before([ref_from_json(ref) for (ref,) in first], folder), folder)
        images = decided_images(folder)
        self._decided, self._earlier = {image.identity: image for image in images}, EarlierImages(images)
        self._bytes_left = _BYTES_READ_AT_UPGRADE

    def run(self) -> None:
        for dropped in ("TABLE about", "TABLE findings", "TABLE listing_failures", "INDEX pages_by_title"):
            self._execute(f"DROP {dropped}")
        self._execute("ALTER TABLE pages RENAME TO old_pages")
        self._execute("CREATE INDEX old_pages_by_fingerprint ON old_pages (fingerprint)")
        schema.execute_all(self._connection, schema.TABLES)
        about = {name: self._about[name] for name in ("versions", "started")} | {
            "identity": uuid.uuid4().hex,
            "folder": to_json(folder_names(self._folder)).decode(),
            "setup": str(self._setup().save(self._connection, _ONLY_SETUP)),
        }
        self._connection.executemany("INSERT INTO about VALUES (?, ?)", about.items())
        for number, ref, result in self._old_pages():
            self._add(number, ref, result)
        self._execute("DROP TABLE old_pages")

    def _setup(self) -> Setup:
        settings = self._moved.settings(self._settings) if self._moved else self._settings
        then = list(msgspec.json.decode(self._about["references"]).values())
        with suppress(OSError):
            now = list(settings.reference_stamps().values())
            if now == then or (self._moved and [size for size, _ in now] == [size for size, _ in then]):
                return Setup.of(settings, self._about["model"])
        return Setup(settings, self._about["model"], _OTHER_CONTENT)

    def _old_pages(self) -> Iterator[tuple[int, PageRef, PageResult[Any]]]:
        """Newest first, since format 1 listed a moved page twice."""
        for number, ref, result in self._execute("SELECT id, ref, result FROM old_pages ORDER BY id DESC"):
            yield number, ref_from_json(ref), result_from_json(result, self._settings.analysis.name)

    def _add(self, number: int, then: PageRef, result: PageResult[Any]) -> None:
        ref = replace(self._moved.ref(then) if self._moved else then, lasting_key=then.key)
        identity = upgraded_identity(then.location, then.page, result.width, result.height, then.fingerprint)
        if identity not in self._decided and not result.error:
            images = (image for image in self._earlier.shown_by(ref, result) if self._is_free(image, then))
            identity = next((image.identity for image in images), identity)
        if self._rows.where("identity = ?", identity) or not self._make_room(sort_key(ref), identity):
            return
        content, text = "" if result.error else unknown_content(ref), to_json(ref).decode()
        if is_displaced := bool(content) and self._holds_another_page(then, ref):
            content = _OTHER_CONTENT
        row = Row(number, identity, content, sort_key(ref), record_key(ref), _ONLY_SETUP, ref_json=text)
        self._rows.write(row, ref, result, None)
        image = self._decided.get(identity)
        may_be_read = content and not is_displaced and (image or self._bytes_left > 0)
        if may_be_read and (disk_path(ref.location) or not ref.fingerprint):
            with suppress(OSError):
                self._bytes_left -= sum(Path(disk_path(file) or "").stat().st_size for file in files_of(ref))
            learn_content(self._rows, row, self._about["started"], then, image.digest if image else "")

    def _holds_another_page(self, then: PageRef, now: PageRef) -> bool:
        """Uncompressed scans all have one size, but a file that was renamed keeps its time."""
        with suppress(OSError):
            if not scheme_of(now.location) and (found := _fingerprint(then, now)) != then.fingerprint:
                return bool(
                    self._execute("SELECT 1 FROM old_pages WHERE fingerprint = ?", (found,)).fetchall()
                )
        return False

    def _is_free(self, image: Image, then: PageRef) -> bool:
        """Whether no other page has a better claim to the image's decisions."""
        if self._rows.where("identity = ?", image.identity):
            return False
        query = "SELECT ref FROM old_pages WHERE location = ? AND page = ? AND location != ?"
        others = self._execute(query, (image.location, image.page, then.location)).fetchall()
        return all(is_missing(ref_from_json(ref)) for (ref,) in others)

    def _make_room(self, key: str, identity: str) -> bool:
        """Of two pages that have come to share a place, keeps the decided one, or else the newer."""
        for other in self._rows.where("sort_key = ?", key):
            if identity not in self._decided:
                return False
            if other.identity not in self._decided:
                self._execute("DELETE FROM findings WHERE page_id = ?", (other.id,))
                self._rows.delete(other.id)
        return True


def upgrade_run(connection: sqlite3.Connection, folder: Path) -> None:
    """Inside the caller's transaction."""
    _Upgrade(connection, folder).run()
