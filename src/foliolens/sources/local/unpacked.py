"""A folder that holds some of an archive's files unpacked, made whole from the archive."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice

from foliolens.errors import UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.archives import archive_kind, archive_stem
from foliolens.sources.local.archived import ArchiveFolder
from foliolens.sources.local.folders import Contents, Folder
from foliolens.sources.local.names import in_page_order, name_key, stem_of, suffix_of
from foliolens.sources.locations import read_start
from foliolens.sources.notes import Reason
from foliolens.sources.refs import PageRef

# Uncompressed scans of one size differ within their first rows.
_COMPARED_BYTES = 64 * 1024
_FILES_SAMPLED = 5
# Unrelated archives often share a licence or a README, so those prove nothing.
_TELLING_SUFFIXES = IMAGE_SUFFIXES | {".xml", ".hdr"}
# Among more archives than this, only those beside a folder of their name are opened ahead of their turn.
_MOST_ARCHIVES_TRIED = 100
_COPY_NUMBER = re.compile(r" (\(\d\d?\)|\d)$")


def with_archives(folder: Folder) -> tuple[Folder, list[str]]:
    """The folder, completed from each archive in it that is unpacked there; and those archives' names."""
    names = folder.contents.files
    archives = [name for name in names if archive_kind(name)]
    if not archives:
        return folder, []
    has_others = folder.contents.folders or any(suffix_of(name) in _TELLING_SUFFIXES for name in names)
    tries_all = has_others and len(archives) <= _MOST_ARCHIVES_TRIED
    by_stem = defaultdict(list)
    for name in folder.contents.folders:
        for stem in {name, _COPY_NUMBER.sub("", name)}:
            by_stem[name_key(stem)].append(name)
    layers: dict[str, list[Folder]] = defaultdict(list)
    merged = []
    for name in archives:
        homes = by_stem[name_key(archive_stem(name))]
        with suppress(UnreadableError):  # The walk reports it.
            if (homes or tries_all) and (found := _unpacked_in(folder, name, homes)):
                layers[found[0]].append(found[1])
                merged.append(name)
    return (
        MergedFolder(folder.source_of, [folder, *layers.pop("", [])], layers) if merged else folder
    ), merged


def _unpacked_in(folder: Folder, archive: str, homes: list[str]) -> tuple[str, Folder] | None:
    """The subfolder (or "" for the folder itself), and the part of the archive that was unpacked into it."""
    top = ArchiveFolder.of(folder.file(archive), archive)
    places: list[tuple[str, Folder]] = [(home, top) for home in (*homes, "")]
    if len(top.contents.folders) == 1 and not top.contents.files:
        places += [(home, top.folder(top.contents.folders[0])) for home in homes]
    for home, packed in places:
        pairs = _namesakes(folder.folder(home) if home else folder, packed)
        alike = [_is_start_of(*pair) for pair in islice(pairs, _FILES_SAMPLED)]
        if alike and 2 * sum(alike) >= len(alike):
            return home, packed
    return None


def _namesakes(unpacked: Folder, packed: Folder) -> Iterator[tuple[PageRef, PageRef]]:
    for name in packed.contents.files:
        if suffix_of(name) in _TELLING_SUFFIXES and (twin := unpacked.find(name)):
            yield unpacked.file(twin), packed.file(name)
    for name in packed.contents.folders:
        if below := unpacked.find_folder(name):
            yield from _namesakes(below, packed.folder(name))


def _size(file: PageRef) -> int:
    size = file.fingerprint.partition(":")[0]
    return int(size) if size.isdecimal() else 0


def _is_start_of(copy: PageRef, member: PageRef) -> bool:
    """Whether a file is the member, or what an interrupted unpacking left of it."""
    with suppress(UnreadableError):
        count = min(_size(copy), _COMPARED_BYTES)
        is_no_longer = _size(copy) <= _size(member)
        return is_no_longer and read_start(copy.location, count) == read_start(member.location, count)
    return False


class MergedFolder(Folder):
    """The files of several `layers`, each once: from the first layer that has it whole.

    `below` holds further layers of the subfolders that it names. Files of one name and different content are
    all kept, the later ones under other names. Each file keeps its own `source`; `spelt` gives a
    folder's, from its path below this one, as if all were unpacked.
    """

    def __init__(
        self, spelt: Callable[..., str], layers: list[Folder], below: dict[str, list[Folder]]
    ) -> None:
        super().__init__(spelt(), layers[0].location, layers[0].name, layers[0].above)
        self._spelt, self._layers, self._below = spelt, layers, below
        self._files: dict[str, tuple[Folder, str]] = {}

    @cached_property
    def contents(self) -> Contents:
        first, *others = self._layers
        self._files = {name: (first, name) for name in first.contents.files}
        skipped = dict(first.contents.skipped)
        for number, layer in enumerate(others, 2):
            for name in (*layer.contents.files, *layer.contents.skipped):
                twin = first.find(name) or name
                spare = f"{stem_of(name)} (copy {number}){name[len(stem_of(name)) :]}"
                reason = layer.contents.skipped.get(name)
                if not reason and twin not in self._files:
                    self._files[name] = layer, name
                    continue
                self._files[spare] = layer, name
                if reason or _is_start_of(self.file(twin), layer.file(name)):
                    skipped[spare] = reason or Reason.REPEAT
                    if not reason and _size(self.file(twin)) < _size(layer.file(name)):
                        self._files[twin], self._files[spare] = self._files[spare], self._files[twin]
        folders = {*first.contents.folders, *self._subfolders}
        return Contents(in_page_order(self._files.keys() - skipped), in_page_order(folders), skipped)

    @cached_property
    def _subfolders(self) -> dict[str, list[Folder]]:
        """The layers of each. A link that the first layer does not follow has none."""
        first, *others = self._layers
        layers = {below.name: [below, *self._below.get(below.name, ())] for below in first.subfolders()}
        spellings = {name_key(name): name for name in layers} | {name: name for name in layers}
        for below in (below for layer in others for below in layer.subfolders()):
            name = spellings.get(below.name) or spellings.get(name_key(below.name), below.name)
            layers.setdefault(name, []).append(below)
        return layers

    def _names(self) -> tuple[Collection[str], Collection[str]]:
        return self.contents.files, self.contents.folders

    def file(self, name: str) -> PageRef:
        layer, name = self._files[name]
        return layer.file(name)

    def source_of(self, *names: str) -> str:
        if len(names) == 1 and names[0] in self._files:
            layer, name = self._files[names[0]]
            return layer.source_of(name)
        return self._spelt(*names)

    def _open(self, name: str) -> Folder:
        layers = self._subfolders.get(name) or [self._layers[0].folder(name)]
        merged = MergedFolder(partial(self._spelt, name), layers, {})
        merged.above = self
        return merged

    def subfolders(self) -> Iterator[Folder]:
        return (below for below in super().subfolders() if self._subfolders.pop(below.name, None))
