"""Sorts the picture files of one folder into captures, by their names alone."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath
from typing import Literal, NamedTuple, TypeVar

from foliolens.imaging.light import BROAD_BANDS, Light, light_at
from foliolens.sources.captures.names import (
    BandName,
    accompanying,
    ends_in_a_counter,
    read_band_name,
    read_bare_number,
)
from foliolens.sources.notes import Reason

Item = TypeVar("Item")
Named = tuple[str, BandName]

# Bands lie apart and span the spectrum, where the numbers of pages and frames run on.
LEAST_BAND_GAP_NM = 5
LEAST_BAND_SPAN_NM = 150
BARE_NUMBERS_NM = (340, 1100)
# The lamps of the MISHA system. Other builds of it differ in a few.
_MISHA_NM = {365, 385, 395, 420, 450, 470, 500, 530, 560, 590, 615, 630, 660, 730, 850, 940}
_LEAST_MISHA_SHARE = 0.75
_LOSSLESS_FIRST = (".tif", ".tiff", ".png", ".bmp")
_WHITE_LIGHT = re.compile(r"[ _-]+(?:white(?:[ _-]?light)?|rgb|colou?r|normal)$", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")


@dataclass(frozen=True)
class BandSet:
    name: str
    files: tuple[str, ...]
    bands: tuple[str, ...]
    """One for each file; none where the names do not say."""
    basis: Literal["stated", "bare numbers", "unstated"]


class Grouped(NamedTuple):
    """Each file is in one of the two."""

    sets: list[BandSet]
    left_out: dict[str, Reason]


def group_pictures(files: Sequence[str], given_count: int = 0, folders: Sequence[str] = ()) -> Grouped:
    """`files` are in page order. `given_count` is the number of wavelengths that the user gave.

    `folders` are those beside the files: a capture's mask or overview may lie beside its folder.
    """
    parsed = [(file, read_band_name(PurePath(file).stem)) for file in files]
    stated = _by_capture([(file, name) for file, name in parsed if name and name.band])
    rest = _less_plain_photographs([file for file, name in parsed if name is None], stated)
    numbered = [(file, name) for file in rest if (name := read_bare_number(PurePath(file).stem))]
    bare = {
        capture: members
        for capture, members in _grouped(numbered, lambda item: item[1].capture).items()
        if _look_like_wavelengths(capture, members) and len(members) != given_count
    }
    sets = [_band_set(capture, members, "stated") for capture, members in stated.items()]
    sets += [_band_set(capture, members, "bare numbers") for capture, members in bare.items()]
    reasons = {file: Reason.OTHER_LIGHT for file, name in parsed if name and not name.band}
    reasons |= {file: Reason.REPEAT for members in (*stated.values(), *bare.values()) for file, _ in members}
    named = {found.name for found in sets}
    beside = {
        *folders,
        *(named or (name for file in rest for name in (_series_name(file), PurePath(file).stem))),
    }
    for file in (file for file in rest if file not in reasons):
        stem = PurePath(file).stem
        if reason := Reason.DERIVED if stem in named else accompanying(stem, beside):
            reasons[file] = reason
    rest = [file for file in rest if file not in reasons]
    is_overview = len(rest) == 1 != given_count and bool(folders)
    sets += [] if is_overview else _unstated_sets(rest, sets, given_count)
    names = {found.name for found in sets}
    serving = {
        found: reason for found in sets if (reason := accompanying(found.name, names, bool(found.bands)))
    }
    reasons |= {file: reason for found, reason in serving.items() for file in found.files}
    sets = [found for found in sets if found not in serving]
    read = {file for found in sets for file in found.files}
    return Grouped(sets, {file: reasons.get(file, Reason.NO_BAND) for file in files if file not in read})


def _by_capture(named: list[Named]) -> dict[str, list[Named]]:
    """By the name less its band. A running number beside the band leaves lone files, which are rejoined."""
    groups = _grouped(named, lambda item: item[1].capture.casefold())

    def up_to_the_band(item: Named) -> str:
        """What follows a wavelength describes the frame; what follows `VIS` or `IR` may name the leaf."""
        file, name = item
        after = re.sub(r"\d+", "", name.after.casefold()) if (name.band or "").isalpha() else ""
        return f"{name.before.casefold()}/{after}" if name.before else file

    looser_keys: list[tuple[Callable[[Named], str], int]] = [
        (up_to_the_band, 2),
        (lambda item: re.sub(r"\d+", "#", item[1].capture.casefold()), 3),
    ]
    captures = {members[0][1].capture: members for members in groups.values()}
    for key, least in looser_keys:
        lone = [members[0] for members in captures.values() if len(members) == 1]
        for members in _grouped(lone, key).values():
            if least <= len(members) == len({name.band for _, name in members}):
                for _, name in members:
                    del captures[name.capture]
                captures[members[0][1].capture] = members
    return captures


def _less_plain_photographs(files: list[str], captures: dict[str, list[Named]]) -> list[str]:
    """Adds `spot.jpg` or `spot white.jpg` to a `spot_IR.jpg` that has no visible band, and gives the rest."""
    lacking = {
        capture.casefold(): members
        for capture, members in captures.items()
        if all(_light(name.band or "") != "visible" for _, name in members)
    }
    rest = []
    for file in files:
        capture = _WHITE_LIGHT.sub("", PurePath(file).stem)
        if members := lacking.get(capture.casefold()):
            members.append((file, BandName("VIS", capture)))
        else:
            rest.append(file)
    return rest


def _light(band: str) -> Light:
    return BROAD_BANDS.get(band) or light_at(float(band))


def _look_like_wavelengths(capture: str, members: list[Named]) -> bool:
    """After a word such as `leaf` or `page`, only MISHA's own lamps do; two JPEGs are too few to tell."""
    numbers = sorted({int(name.band or 0) for _, name in members})
    is_misha = len(_MISHA_NM.intersection(numbers)) >= _LEAST_MISHA_SHARE * len(numbers)
    is_lossless = any(_loss(file) < len(_LOSSLESS_FIRST) for file, _ in members)
    if ends_in_a_counter(capture) and not (is_misha and (is_lossless or len(numbers) > 2)):
        return False
    in_range = BARE_NUMBERS_NM[0] <= numbers[0] and numbers[-1] <= BARE_NUMBERS_NM[1]
    apart = all(high - low >= LEAST_BAND_GAP_NM for low, high in pairwise(numbers))
    return in_range and apart and numbers[-1] - numbers[0] >= LEAST_BAND_SPAN_NM


def _band_set(capture: str, members: list[Named], basis: Literal["stated", "bare numbers"]) -> BandSet:
    """Where a band repeats, its first lossless file stands for it."""
    chosen: dict[str, str] = {}
    for file, name in sorted(members, key=lambda item: _loss(item[0])):
        chosen.setdefault(name.band or "", file)
    bands = sorted(chosen, key=_band_order)
    return BandSet(capture, tuple(chosen[band] for band in bands), tuple(bands), basis)


def _unstated_sets(files: list[str], named: list[BandSet], given_count: int) -> list[BandSet]:
    """Numbered series, such as `F1s` to `F8s`. Beside named captures, other pictures are only overviews."""
    series = _grouped(files, _series_name)
    series = {name: members for name, members in series.items() if len(members) > 1}
    # In `leaf1_a`, `leaf2_a`, `leaf1_b`, `leaf2_b` the number counts leaves, and not bands.
    numbers_bands = len(series) == 1 or all(PurePath(one[0]).stem[-1].isdigit() for one in series.values())
    fitting = numbers_bands and any(len(members) == given_count for members in series.values())
    if named:
        names = {found.name for found in named}
        series = {name: members for name, members in series.items() if name not in names}
    if not fitting or len(series) == 1:
        left = [file for members in series.values() for file in members] if named or fitting else files
        series = {"": left} if left else {}
    return [BandSet(name, tuple(members), (), "unstated") for name, members in series.items()]


def _series_name(file: str) -> str:
    return _LAST_NUMBER.sub("", PurePath(file).stem).strip(" _-")


def _band_order(band: str) -> float:
    return {"VIS": 0, "IR": 1e6, "UV": 2e6}[band] if band.isalpha() else float(band)


def _loss(file: str) -> int:
    suffix = PurePath(file).suffix.lower()
    return _LOSSLESS_FIRST.index(suffix) if suffix in _LOSSLESS_FIRST else len(_LOSSLESS_FIRST)


def _grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
