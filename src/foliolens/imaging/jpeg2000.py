"""JPEG 2000. Only the resolution and the tiles that are needed are decoded, and only their bytes are read."""

from contextlib import suppress
from functools import cached_property
from io import BytesIO

import numpy as np
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.codestream import END_MARKER, TilePart, file_of_tile, read_codestream, tile_parts
from foliolens.imaging.files import ENDS_EARLY, FileRanges, Ranges, decoding, read_span
from foliolens.imaging.picture import Pixels, Samples
from foliolens.imaging.pillow import resolution_of, samples_of
from foliolens.imaging.profiles import to_srgb
from foliolens.imaging.stored import Request, StoredPicture, check_size, halvings

_NDNP_LAYERS = 25
_DRAFT_LAYERS = {1: 20, 2: 16, 3: 12}
"""By halvings, the layers of the NDNP profile that come within a few grey levels RMS of all 25."""
_LIKELY_SHARES = {2: 0.18, 3: 0.085, 4: 0.04}
"""By halvings, the share of an NDNP tile's bytes that a draft needs. More is read where it is too little."""
_GROWTH = 1.5
_LEAST_TILES = 4
_LEAST_HEAD_BYTES = 256
_LEAST_TILE_BYTES = 16_000
"""Below this mean size, a read and a decode for each tile cost more than they save."""


class Jpeg2000Picture(StoredPicture):
    def __init__(self, file: Ranges, orientation: int = 1) -> None:
        self._file = file
        self._codestream = codestream = read_codestream(file)
        check_size(codestream.width, codestream.height, codestream.components * -(-codestream.bits // 8))
        super().__init__((codestream.width, codestream.height), orientation, _resolution(codestream.boxes))
        # Pillow drops the low byte of deep colour, and misplaces a reduced picture that is not aligned.
        self._by_pillow = codestream.components == 1 or (codestream.bits <= 8 and codestream.components <= 4)
        self.profile = _profile(codestream.boxes) if self._by_pillow else b""  # imagecodecs applies it.
        if self._by_pillow and codestream.is_aligned:
            self.most_halvings = min(codestream.levels, min(self.width, self.height).bit_length() - 1)
        self._tiles_stand_alone = self._by_pillow and codestream.has_separable_tiles
        # Deep samples take their levels from the whole page.
        as_stored = orientation == 1 and codestream.bits == 8
        self.decodes_parts = as_stored and self._tiles_stand_alone and codestream.tile_count >= _LEAST_TILES
        self._tile_bytes = file.size // codestream.tile_count
        self._reads_heads = (
            self._tiles_stand_alone
            and codestream.is_in_resolution_order
            and self._tile_bytes >= _LEAST_TILE_BYTES
        )
        self._parts: dict[int, list[TilePart]] = {}
        self._cropped: tuple[Request, dict[int, Samples]] | None = None

    def _request(self, scale: float, colour: bool, draft: bool) -> Request:
        halved = halvings(scale, self.most_halvings)
        return Request(
            halved, draft=draft and halved in _DRAFT_LAYERS and self._codestream.layers == _NDNP_LAYERS
        )

    def _read(self, request: Request) -> Samples:
        if self._reads_heads and request.halved >= min(_LIKELY_SHARES):
            self._find_parts(self._likely_bytes(self._tile_bytes, request))
            whole = Box(0, 0, self._codestream.width, self._codestream.height)
            with suppress(OSError):  # Then the file is tried as a whole.
                return self._joined(
                    whole, self._decode_tiles(self._codestream.tiles_under(whole), request), request
                )
        content = self._content if self._content.endswith(END_MARKER) else self._content + END_MARKER
        self._find_parts(0)
        if self._by_pillow:
            with suppress(OSError, SyntaxError, ValueError):
                return _decoded(content, request)
        import imagecodecs  # It reads all that OpenJPEG does, but only at full size.

        return np.asarray(imagecodecs.jpeg2k_decode(content, numthreads=1))

    def _decode_box(self, box: Box, scale: float, colour: bool, draft: bool) -> Pixels:
        request, box = self._request(scale, colour, draft), box.clipped(self.width, self.height)
        step = 1 << request.halved
        reduced_size = -(-self.width // step), -(-self.height // step)
        reduced = box.scaled(reduced_size[0] / self.width, reduced_size[1] / self.height)
        area = reduced.scaled(step, step).clipped(self.width, self.height)
        if self.decodes_parts and self.pixel_aspect == 1 and area.area and not self._has_decoded(request):
            tiles = self._codestream.tiles_under(area)
            if 2 * len(tiles) <= self._codestream.tile_count:
                with decoding(), suppress(OSError):
                    return to_srgb(
                        self._joined(area, self._cropped_tiles(tiles, request), request), self.profile
                    )
        return super()._decode_box(box, scale, colour, draft)

    @cached_property
    def _content(self) -> bytes:
        content = read_span(self._file, 0, self._file.size)
        self._file = FileRanges(content)
        return content

    def _find_parts(self, head_bytes: int) -> None:
        """Walks the file's tiles once, which also proves that it is whole."""
        if not self._parts:
            if not self._reads_heads and not isinstance(self._file, FileRanges):
                self._file = FileRanges(self._content)  # One request, in place of one for each small part.
            parts = dict[int, list[TilePart]]()
            for part in tile_parts(self._file, self._codestream, max(head_bytes, _LEAST_HEAD_BYTES)):
                parts.setdefault(part.tile, []).append(part)
            self._parts = parts

    def _cropped_tiles(self, tiles: list[int], request: Request) -> dict[int, Samples]:
        """The latest crops' tiles are kept, since neighbouring crops share them."""
        self._find_parts(0)
        if self._cropped is None or self._cropped[0] != request:
            self._cropped = request, {}
        kept = self._cropped[1]
        kept |= self._decode_tiles([tile for tile in tiles if tile not in kept], request)
        return {tile: kept[tile] for tile in tiles}

    def _decode_tiles(self, tiles: list[int], request: Request) -> dict[int, Samples]:
        """Only a decode shows whether enough of a tile was read, so those that fail are read further."""
        layers = _DRAFT_LAYERS[request.halved] if request.draft else self._codestream.layers
        decoded, growth = dict[int, Samples](), 1.0
        while pending := [tile for tile in tiles if tile not in decoded]:
            self._read_heads(pending, request, growth)
            for tile in pending:
                parts = self._parts[tile]
                try:
                    decoded[tile] = _decoded(
                        file_of_tile(self._codestream, parts, request.halved, layers), request
                    )
                except OSError:
                    if parts[0].is_whole:
                        raise
            growth = _GROWTH
        return decoded

    def _read_heads(self, tiles: list[int], request: Request, growth: float) -> None:
        """Of each tile, what the request is likely to need, and `growth` times what was read before."""
        wanted, usual = [], self._likely_bytes(self._tile_bytes, request)
        for parts in (self._parts[tile] for tile in tiles):
            for part in parts:
                count = part.stop - part.start
                if self._reads_heads and len(parts) == 1 and part.follows_main_header:
                    # The walk brought the usual amount, which mostly does for a large tile too.
                    if growth == 1 and len(part.head) >= usual:
                        continue
                    count = min(
                        max(self._likely_bytes(count, request), round(growth * len(part.head))), count
                    )
                if count > len(part.head):
                    wanted.append((part, (part.start + len(part.head), part.start + count)))
        for (part, (start, stop)), more in zip(
            wanted, self._file.read([span for _, span in wanted]), strict=True
        ):
            if len(more) < stop - start:
                raise UnreadableError(ENDS_EARLY)
            part.head = part.head[: start - part.start] + more  # Another thread may have read on too.

    def _likely_bytes(self, tile_bytes: int, request: Request) -> int:
        share = _LIKELY_SHARES.get(min(request.halved, max(_LIKELY_SHARES)), 1.0)
        return round(tile_bytes * share * (1 if request.draft else _GROWTH))

    def _joined(self, area: Box, tiles: dict[int, Samples], request: Request) -> Samples:
        """The samples of an area that begins on the reduced grid, from the tiles under it."""
        step, rows = 1 << request.halved, dict[int, list[Samples]]()
        for tile in sorted(tiles):
            rows.setdefault(self._codestream.tile_box(tile).y, []).append(tiles[tile])
        joined = np.concatenate([np.concatenate(row, axis=1) for row in rows.values()])
        first = self._codestream.tile_box(min(tiles))
        left, top = (area.x - first.x) // step, (area.y - first.y) // step
        return joined[top : top - (-area.h // step), left : left - (-area.w // step)]


def _decoded(file: bytes, request: Request) -> Samples:
    image = Jpeg2KImageFile(BytesIO(file))
    # Pillow rounds the reduced size to nearest and the codec rounds up; a whole multiple suits both.
    step = 1 << request.halved
    image._size = (-(-image.width // step) * step, -(-image.height // step) * step)
    image.reduce = request.halved
    image.layers = _DRAFT_LAYERS[request.halved] if request.draft else 0
    image.load()
    return samples_of(image)


def _profile(boxes: bytes) -> bytes:
    """The ICC profile in the first colour box, if its method is 2 or 3 (ISO 15444-1, I.5.3.3)."""
    before, _, box = boxes.partition(b"colr")
    return box[3 : int.from_bytes(before[-4:]) - 8] if box.startswith((b"\2", b"\3")) else b""


def _resolution(boxes: bytes) -> tuple[float, float]:
    try:
        return resolution_of(Jpeg2KImageFile(BytesIO(boxes)))
    except (SyntaxError, OSError, ValueError):  # A bare codestream states none.
        return 1, 1
