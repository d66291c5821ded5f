"""The layout of a JPEG 2000 file (ISO 15444-1, annexes A and I): where its tiles lie, and how to make a file
of one tile alone. Nothing here decodes, and it imports nothing heavy.
"""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.files import ENDS_EARLY, Ranges, read_span

SIGNATURES = (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51")

END_MARKER = b"\xff\xd9"
_START = b"\xff\x4f"
_SIZE, _CODING_STYLE, _COMPONENT_STYLE, _START_OF_TILE = 0xFF51, 0xFF52, 0xFF53, 0xFF90
_TILE_LENGTHS, _PACKET_LENGTHS, _PROGRESSION, _PACKET_HEADERS, _COMMENT = (
    0xFF55,
    0xFF57,
    0xFF5F,
    0xFF60,
    0xFF64,
)
# What a tile begins with when it is coded as the main header says: its packets, or a list of their lengths.
_PLAIN_TILE_STARTS = (b"\xff\x93", b"\xff\x58")
# The progression orders LRCP, RLCP and RPCL.
_LAYER_THEN_RESOLUTION, _RESOLUTION_THEN_LAYER, _RESOLUTION_THEN_POSITION = range(3)
_NEEDED_BOXES = (b"jP  ", b"ftyp", b"jp2h")
_PALETTE = b"pclr"
_TILE_HEADER = struct.Struct(">HHHIBB")  # Marker, its length, tile, length of the part, part, count of parts.
_HEADER_READ_BYTES = 4096
_MOST_PADDING_BYTES = 4096
# A decoder takes zeros, or nothing, for empty packets. It fails on these, so it shows that it needs more.
_NOT_A_PACKET = b"\xff" * 16


@dataclass(frozen=True)
class Codestream:
    """What the main header says."""

    width: int
    height: int
    tile_width: int
    tile_height: int
    components: int
    bits: int
    levels: int
    """How often the picture can be halved as it is decoded."""
    layers: int
    """Of quality."""
    progression: int
    is_aligned: bool
    """Whether picture and tiles start at the origin, and no component is subsampled."""
    parts_of_first_tile: int
    """0 where the file does not say."""
    boxes: bytes
    """Those of the JP2 container that a decoder needs; empty for a bare codestream."""
    segments: tuple[tuple[int, bytes], ...]
    """Each marker of the main header, with its content."""
    start: int
    """Of the first tile."""
    end: int

    @property
    def tile_count(self) -> int:
        return self._columns * -(-self.height // self.tile_height)

    @property
    def _columns(self) -> int:
        return -(-self.width // self.tile_width)

    @property
    def has_separable_tiles(self) -> bool:
        """Whether a tile decodes the same when it is moved to the origin, as a picture of its own."""
        sides = (self.tile_width, self.width), (self.tile_height, self.height)
        on_grid = all(
            tile >= whole or (tile.bit_count() == 1 and tile >> self.levels) for tile, whole in sides
        )
        return self.is_aligned and on_grid and not self._has(_PACKET_HEADERS)

    @property
    def is_in_resolution_order(self) -> bool:
        """Whether the first bytes of each tile hold its smaller sizes."""
        ordered = self.progression in (_RESOLUTION_THEN_LAYER, _RESOLUTION_THEN_POSITION)
        ordered |= self.progression == _LAYER_THEN_RESOLUTION and self.layers == 1
        return ordered and self.parts_of_first_tile <= 1 and not self._has(_PROGRESSION, _COMPONENT_STYLE)

    def _has(self, *markers: int) -> bool:
        return any(marker in markers for marker, _ in self.segments)

    def tile_box(self, tile: int) -> Box:
        row, column = divmod(tile, self._columns)
        box = Box(column * self.tile_width, row * self.tile_height, self.tile_width, self.tile_height)
        return box.clipped(self.width, self.height)

    def tiles_under(self, box: Box) -> list[int]:
        """`box` lies within the picture."""
        rows = range(box.y // self.tile_height, -(-box.bottom // self.tile_height))
        columns = range(box.x // self.tile_width, -(-box.right // self.tile_width))
        return [row * self._columns + column for row in rows for column in columns]


@dataclass
class TilePart:
    """One stretch of a tile's bytes, after the marker that opens it."""

    tile: int
    start: int
    stop: int
    head: bytes
    """Its first bytes, as far as they have been read."""

    @property
    def is_whole(self) -> bool:
        return len(self.head) == self.stop - self.start

    @property
    def follows_main_header(self) -> bool:
        return self.head.startswith(_PLAIN_TILE_STARTS)


class _HeaderReader:
    """Reads ahead, since headers are many small pieces."""

    def __init__(self, file: Ranges) -> None:
        self._file, self._start, self._block = file, 0, b""

    def read(self, start: int, count: int) -> bytes:
        if not self._start <= start <= self._start + len(self._block) - count:
            stop = start + max(count, _HEADER_READ_BYTES)
            self._start, self._block = start, read_span(self._file, start, stop)
        content = self._block[start - self._start : start - self._start + count]
        if len(content) < count:
            raise UnreadableError(ENDS_EARLY)
        return content


def read_codestream(file: Ranges) -> Codestream:
    """Reads the headers alone."""
    reader = _HeaderReader(file)
    boxes, position, end = _read_container(reader, file.size)
    position += len(_START)
    segments = []
    while True:
        marker, length = struct.unpack(">HH", reader.read(position, 4))
        if marker == _START_OF_TILE:
            break
        if marker >> 8 != 0xFF or length < 2:
            raise UnreadableError("the file is damaged or cut off in its header")
        segments.append((marker, reader.read(position + 4, length - 2)))
        position += 2 + length
    size, style = dict(segments)[_SIZE], dict(segments)[_CODING_STYLE]
    right, bottom, left, top, tile_width, tile_height = struct.unpack_from(">6I", size, 2)
    components = [size[at : at + 3] for at in range(36, len(size), 3)]
    return Codestream(
        width=right - left,
        height=bottom - top,
        tile_width=tile_width,
        tile_height=tile_height,
        components=len(components),
        bits=(components[0][0] & 0x7F) + 1,
        levels=min([style[5], *(content[2] for marker, content in segments if marker == _COMPONENT_STYLE)]),
        layers=int.from_bytes(style[2:4]),
        progression=style[1],
        is_aligned=not (left or top) and all(component[1:] == b"\1\1" for component in components),
        parts_of_first_tile=reader.read(position, _TILE_HEADER.size)[-1],
        boxes=boxes,
        segments=tuple(segments),
        start=position,
        end=end,
    )


def _read_container(reader: _HeaderReader, size: int) -> tuple[bytes, int, int]:
    """The needed boxes, and where the codestream starts and ends."""
    if reader.read(0, 2) == _START:
        return b"", 0, size
    boxes, position = b"", 0
    while True:
        length, kind, long_length = struct.unpack(">I4sQ", reader.read(position, 16))
        header = 16 if length == 1 else 8
        length = {0: size - position, 1: long_length}.get(length, length)
        if position + length > size:
            raise UnreadableError(ENDS_EARLY)
        if kind == b"jp2c":
            return boxes, position + header, position + length
        if kind in _NEEDED_BOXES:
            boxes += reader.read(position, length)
        position += max(length, header)


def tile_parts(file: Ranges, codestream: Codestream, head_bytes: int) -> Iterator[TilePart]:
    """Every part in the file's order, with up to `head_bytes` of each, in one read a part.

    Each part gives the place of the next, so a file that is cut off or filled with zeros breaks the chain.
    That raises UnreadableError, though a reduced decode would never have reached the loss.
    """
    position, tiles = codestream.start, set()
    while position != codestream.end:  # Some encoders leave out the end marker.
        head = read_span(file, position, min(position + _TILE_HEADER.size + head_bytes, codestream.end))
        if head.startswith(END_MARKER):
            break
        if len(head) < _TILE_HEADER.size or int.from_bytes(head[:2]) != _START_OF_TILE:
            raise UnreadableError(ENDS_EARLY)
        _, _, tile, length, _, _ = _TILE_HEADER.unpack_from(head)
        stop = position + length if length else _end_marker(file, codestream)
        if not position + _TILE_HEADER.size <= stop <= codestream.end:
            raise UnreadableError(ENDS_EARLY)
        yield TilePart(tile, position + _TILE_HEADER.size, stop, head[_TILE_HEADER.size : stop - position])
        position = stop
        tiles.add(tile)
    if len(tiles) < codestream.tile_count:
        raise UnreadableError(ENDS_EARLY)


def _end_marker(file: Ranges, codestream: Codestream) -> int:
    """A last part may state no length, and run up to this."""
    start = max(codestream.end - _MOST_PADDING_BYTES, 0)
    tail = read_span(file, start, codestream.end).rstrip(b"\0\r\n ")
    if not tail.endswith(END_MARKER):
        raise UnreadableError(ENDS_EARLY)
    return start + len(tail) - len(END_MARKER)


def file_of_tile(codestream: Codestream, parts: Sequence[TilePart], halved: int, layers: int) -> bytes:
    """A JPEG 2000 file that holds one separable tile as a picture of its own.

    If the tile is not whole, the file asks for no more than `layers` at this reduction, and fails to decode
    unless the part's head holds all of that.
    """
    box = codestream.tile_box(parts[0].tile)
    pieces = [_START]
    for marker, content in codestream.segments:
        if marker == _SIZE:
            content = content[:2] + struct.pack(">8I", *(box.w, box.h, 0, 0) * 2) + content[34:]
        if marker not in (_TILE_LENGTHS, _PACKET_LENGTHS, _COMMENT):
            pieces.append(_segment(marker, content))
    if not parts[0].is_whole:
        pieces.append(_segment(_PROGRESSION, _packets_up_to(codestream, halved, layers)))
    for number, part in enumerate(parts):
        content = part.head if part.is_whole else part.head + _NOT_A_PACKET
        # The count of parts is left unsaid, since some encoders state it wrongly.
        pieces += [
            _TILE_HEADER.pack(_START_OF_TILE, 10, 0, _TILE_HEADER.size + len(content), number, 0),
            content,
        ]
    # Parsing the container takes a tenth of a small decode, and plain grey needs nothing from it.
    is_plain_grey = codestream.components == 1 and codestream.bits == 8 and _PALETTE not in codestream.boxes
    return _contained(b"" if is_plain_grey else codestream.boxes, box, b"".join([*pieces, END_MARKER]))


def _packets_up_to(codestream: Codestream, halved: int, layers: int) -> bytes:
    """A change of progression that ends with these layers of this resolution."""
    finest = codestream.levels - halved
    if codestream.progression != _RESOLUTION_THEN_LAYER:
        layers = codestream.layers
    stretches = [(0, finest, codestream.layers), (finest, finest + 1, layers)]
    return b"".join(
        struct.pack(">BBHBBB", first, 0, count, stop, codestream.components, codestream.progression)
        for first, stop, count in stretches
        if first < stop
    )


def _segment(marker: int, content: bytes) -> bytes:
    return struct.pack(">HH", marker, len(content) + 2) + content


def _contained(boxes: bytes, size: Box, codestream: bytes) -> bytes:
    """In the original's container, which holds its palette and colour space."""
    if not boxes:
        return codestream
    before, name, after = boxes.partition(b"ihdr")
    header = before + name + struct.pack(">II", size.h, size.w) + after[8:]
    return header + struct.pack(">I4s", len(codestream) + 8, b"jp2c") + codestream
