"""JPEG 2000, decoded at a reduced resolution wherever that is enough."""

import os
import struct
from copy import copy
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.picture import Pixels, Samples
from foliolens.imaging.pillow import PillowPicture, samples_of
from foliolens.imaging.stored import ENDS_EARLY, File, decoding, halvings, stream_of

_START_OF_CODESTREAM, _END_OF_CODESTREAM = b"\xff\x4f", b"\xff\xd9"
_IMAGE_SIZE, _CODING_STYLE, _COMPONENT_STYLE, _START_OF_TILE = 0xFF51, 0xFF52, 0xFF53, 0xFF90
# In the NDNP profile, 16 of the 25 layers at quarter size are within 3 grey levels RMS, for 2/3 of the time.
_NDNP_LAYERS, _DRAFT_LAYERS, _DRAFT_HALVINGS = 25, 16, 2
_PADDING_BYTES = 4096
_TILE_LENGTHS, _PACKET_LENGTHS, _PACKET_HEADERS = 0xFF55, 0xFF57, 0xFF60


@dataclass(frozen=True)
class _Codestream:
    levels: int
    layers: int
    deep_colour: bool


def _find_codestream(stream: BinaryIO) -> tuple[int, int]:
    """Its first byte and the one after its last."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if stream.read(2) == _START_OF_CODESTREAM:
        return 0, size
    position = 0
    while position + 16 <= size:
        stream.seek(position)
        length, kind, long_length = struct.unpack(">I4sQ", stream.read(16))
        header = 16 if length == 1 else 8
        length = {0: size - position, 1: long_length}.get(length, length)
        if kind == b"jp2c" and position + length <= size:
            return position + header, position + length
        position += max(length, header)
    raise UnreadableError(ENDS_EARLY)


def _read_codestream_header(stream: BinaryIO) -> _Codestream:
    start, end = _find_codestream(stream)
    # A reduced decode never reaches the last packets, so it would pass a cut-off file.
    stream.seek(max(start, end - _PADDING_BYTES))
    if not stream.read(end - stream.tell()).rstrip(b"\0\r\n ").endswith(_END_OF_CODESTREAM):
        raise UnreadableError(ENDS_EARLY)
    stream.seek(start + 2)
    levels: list[int] = []
    layers, deep_colour, reducible = 1, False, True
    while True:
        marker, length = struct.unpack(">HH", stream.read(4))
        if marker == _START_OF_TILE:
            return _Codestream(min(levels) if reducible else 0, layers, deep_colour)
        body = stream.read(max(length - 2, 0))
        if marker == _IMAGE_SIZE:
            components = [body[at : at + 3] for at in range(36, len(body), 3)]
            deep_colour = len(components) > 1 and (components[0][0] & 0x7F) >= 8
            # Pillow misplaces the pixels of a reduced image that is offset or subsampled.
            reducible = not any(body[10:18]) and all(component[1:] == b"\1\1" for component in components)
        elif marker == _CODING_STYLE:
            layers = int.from_bytes(body[2:4])
            levels.append(body[5])
        elif marker == _COMPONENT_STYLE:
            levels.append(body[2])


def _only_tiles_under(stream: BinaryIO, box: Box) -> bytes | None:
    """The file without the other tiles, which then decode as black for free. None if it saves little."""
    start, end = _find_codestream(stream)
    stream.seek(0)
    before, kept, wanted = stream.read(start), [stream.read(2)], set[int]()
    while (head := stream.read(4))[:2] != _END_OF_CODESTREAM:
        marker, length = struct.unpack(">HH", head)
        body = stream.read(length - 2)
        if marker == _IMAGE_SIZE:
            width, height, left, top, across, down = struct.unpack_from(">6I", body, 2)
            columns, under = -(-width // across), box.clipped(width, height)
            rows = range(under.y // down, -(-under.bottom // down))
            wanted = {
                y * columns + x for y in rows for x in range(under.x // across, -(-under.right // across))
            }
            if left or top or not 0 < 2 * len(wanted) <= columns * -(-height // down):
                return None
        elif marker == _PACKET_HEADERS:  # These run through all tiles.
            return None
        elif marker == _START_OF_TILE:
            tile, size = struct.unpack_from(">HI", body)
            rest = size - len(head + body) if size else end - len(_END_OF_CODESTREAM) - stream.tell()
            if rest < 0:
                return None
            if tile not in wanted:
                stream.seek(rest, os.SEEK_CUR)
                continue
            body += stream.read(rest)
        if marker not in (_TILE_LENGTHS, _PACKET_LENGTHS):
            kept.append(head + body)
    codestream = b"".join([*kept, _END_OF_CODESTREAM])
    if before[-4:] == b"jp2c":
        return before[:-8] + struct.pack(">I4s", len(codestream) + 8, b"jp2c") + codestream
    return None if before else codestream


class Jpeg2000Picture(PillowPicture):
    def __init__(self, file: File, orientation: int | None = None) -> None:
        with stream_of(file) as stream:
            self._codestream = _read_codestream_header(stream)
        super().__init__(file, Jpeg2KImageFile, orientation=orientation)
        if not self._codestream.deep_colour:
            self.most_halvings = min(self._codestream.levels, min(self.width, self.height).bit_length() - 1)

    def _decode_box(self, box: Box, scale: float, colour: bool, draft: bool) -> Pixels:
        if self._orientation != 1 or (self._latest and self._latest[0] == self._request(scale, True, False)):
            return super()._decode_box(box, scale, colour, draft)
        step = 1 << halvings(scale, self.most_halvings)  # The crop's edges are rounded at the reduced size.
        around = Box(box.x - 2 * step, box.y - 2 * step, box.w + 4 * step, box.h + 4 * step)
        with decoding(), stream_of(self._file) as stream:
            tiles = _only_tiles_under(stream, around)
        if tiles is None:
            return super()._decode_box(box, scale, colour, draft)
        part = copy(self)
        part._file, part._latest = tiles, None
        return PillowPicture._decode_box(part, box, scale, colour, draft)

    def _request(self, scale: float, colour: bool, draft: bool) -> tuple[int, bool, bool]:
        halved = halvings(scale, self.most_halvings)
        return halved, True, draft and halved >= _DRAFT_HALVINGS and self._codestream.layers == _NDNP_LAYERS

    def _read(self, halved: int, colour: bool, draft: bool) -> Samples:
        with stream_of(self._file) as stream:
            if self._codestream.deep_colour:
                import imagecodecs  # Pillow drops the low byte of deep colour.

                return np.asarray(imagecodecs.jpeg2k_decode(stream.read(), numthreads=1))
            image = Jpeg2KImageFile(stream)
            # Pillow rounds the reduced size to nearest and the codec rounds up; a whole multiple suits both.
            step = 1 << halved
            image._size = (-(-image.width // step) * step, -(-image.height // step) * step)
            image.reduce = halved
            image.layers = _DRAFT_LAYERS if draft else 0
            image.load()
            return samples_of(image)
