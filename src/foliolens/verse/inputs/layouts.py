"""Poems marked in ALTO or PAGE files, as eScriptorium and our own exports write them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.local.files import file_pages
from foliolens.sources.local.folders import absolute, local_file, walk_folders
from foliolens.sources.locations import scheme_of
from foliolens.sources.opening import open_page
from foliolens.sources.packages.alto import Scale, element_box, page_scale, scale_between
from foliolens.sources.packages.markup import Element, kind_of, number, read_xml, text_at
from foliolens.sources.refs import SERVICE_SUFFIX, PageRef
from foliolens.sources.tables.examples import OTHER, Example
from foliolens.verse.evidence import VERSE

# SegmOnto writes a subtype after a colon and LADaS after a hyphen; either may go on, as in `#2`.
_VERSE_LABEL = re.compile(r"MainZone[-:]Lg(?![a-z])", re.IGNORECASE)


def layout_examples(path: Path) -> Iterator[Example]:
    """Only where some file marks verse: ALTO beside a scan is mostly plain OCR, silent on poems."""
    files = [path]
    if path.is_dir():
        found = ((folder, name) for folder in walk_folders(str(path)) for name in folder.contents.files)
        files = [Path(folder.source, name) for folder, name in found if name.lower().endswith(".xml")]
        files = [file for file in files if file.name.lower() != "mets.xml"]
        if not any(map(marks_verse, files)):
            return
    for file in files:
        try:
            ref, boxes = read_verse_regions(file)
        except UnreadableError as error:
            yield Example(PageRef(str(file), str(file), error=str(error)), OTHER, str(file), boxes=())
        else:
            group = str(file.parent) if path.is_dir() and file.parent != path else ref.location
            yield Example(ref, VERSE if boxes else OTHER, group, boxes=tuple(boxes))


def marks_verse(xml_path: Path) -> bool:
    try:
        root = read_xml(absolute(str(xml_path)))
    except UnreadableError:
        return False
    marks = (element.get(name, "") for element in root.iter("{*}*") for name in ("LABEL", "custom", "type"))
    return any(map(_VERSE_LABEL.search, marks))


def read_verse_regions(xml_path: Path) -> tuple[PageRef, list[Box]]:
    """The page that the file describes, and its `MainZone-Lg` regions in that image's pixels."""
    root = read_xml(absolute(str(xml_path)))
    pages = list(root.iter("{*}Page"))
    if kind_of(root) not in ("alto", "PcGts") or not pages:
        raise UnreadableError("this XML is neither ALTO nor PAGE")
    if len(pages) > 1:
        raise UnreadableError(f"the file describes {len(pages)} pages; give one file for each page")
    page, is_alto = pages[0], kind_of(root) == "alto"
    if is_alto:
        image, stated_page = text_at(root, "sourceImageInformation", "fileName"), page.get("PHYSICAL_IMG_NR")
    else:
        item = root.find(".//{*}MetadataItem[@name='page']")
        image, stated_page = page.get("imageFilename", ""), None if item is None else item.get("value")
    ref = _page_of(_image_file(xml_path, image), number(stated_page))
    picture = open_page(ref)
    size = picture.width, picture.height
    boxes = _alto_boxes(root, page, size) if is_alto else _page_boxes(page, size)
    inside = [box.clipped(*size) for box in boxes if box]
    if len(inside) < len(boxes) or not all(box.area for box in inside):
        raise UnreadableError("a verse region has no coordinates, or lies outside the image")
    return ref, inside


def _image_file(xml_path: Path, stated: str) -> PageRef:
    """Exports keep the path from another machine, so the image is also looked for beside the XML."""
    if scheme_of(stated) not in ("", "file"):
        return PageRef(stated, stated)
    name = PureWindowsPath(stated).name
    stem = xml_path.stem.removesuffix(".alto").removesuffix(".page")
    folders = xml_path.parent, xml_path.parent / ".."  # Transkribus keeps its XML in a folder below.
    candidates = [xml_path.parent / stated.replace("\\", "/"), *(folder / name for folder in folders)]
    candidates += [folder / f"{stem}{suffix}" for folder in folders for suffix in sorted(IMAGE_SUFFIXES)]
    for candidate in map(str, candidates):
        if not (file := local_file(candidate, absolute(candidate))).error:
            return file
    raise UnreadableError(f"the image {name or stem} is not found; put it beside the XML file")


def _page_of(file: PageRef, stated: float | None) -> PageRef:
    """With a one-page image, the stated number is its place in a book or on a reel."""
    is_service = file.location.endswith(SERVICE_SUFFIX)
    pages = [file] if is_service else file_pages(file)
    if len(pages) > 1 and not (stated and 1 <= stated <= len(pages)):
        raise UnreadableError(f"{file.source} has {len(pages)} pages, and the XML names none of them")
    return replace(pages[0], page=int(stated)) if stated and len(pages) > 1 else pages[0]


def _alto_boxes(root: Element, page: Element, size: tuple[int, int]) -> list[Box | None]:
    scale = page_scale(root, page, *size)
    tags = {tag.get("ID") for tag in root.iterfind("{*}Tags/*") if _VERSE_LABEL.match(tag.get("LABEL", ""))}
    boxes = []
    for block in page.iter("{*}TextBlock", "{*}ComposedBlock"):
        if tags.intersection(block.get("TAGREFS", "").split()):
            polygon = block.find("{*}Shape/{*}Polygon")
            points = "" if polygon is None else polygon.get("POINTS", "")
            boxes.append(element_box(block, scale) or _box_around(points, scale))
    return boxes


def _page_boxes(page: Element, size: tuple[int, int]) -> list[Box | None]:
    width, height = number(page.get("imageWidth")), number(page.get("imageHeight"))
    scale = scale_between(width, height, *size) if width and height else (1.0, 1.0)
    boxes = []
    for region in page.iter("{*}TextRegion"):
        if _VERSE_LABEL.search(f"{region.get('custom')} {region.get('type')}"):
            outline = region.find("{*}Coords")
            boxes.append(_box_around("" if outline is None else outline.get("points", ""), scale))
    return boxes


def _box_around(points: str, scale: Scale) -> Box | None:
    values = [value for word in points.replace(",", " ").split() if (value := number(word)) is not None]
    xs, ys = [x * scale[0] for x in values[::2]], [y * scale[1] for y in values[1::2]]
    return Box.from_edges(min(xs), min(ys), max(xs), max(ys)) if ys else None
