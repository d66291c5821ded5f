"""Small made-up pages, ALTO files and NDNP batches."""

import io
import tarfile
import zipfile
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image


def landscape(width=1000, height=1400):
    """Smooth RGB in which every place has a colour of its own, so that a misplaced tile shows."""
    y, x = np.mgrid[:height, :width]
    waves = 127 + 100 * np.sin(x / 23) * np.cos(y / 31)
    return np.dstack([x * 255 / width, y * 255 / height, waves]).astype(np.uint8)


def encoded(kind="PNG", size=(60, 80), pages=1, shade=200):
    frames = [Image.new("L", size, shade - 10 * page) for page in range(pages)]
    file = io.BytesIO()
    frames[0].save(file, kind, **({"save_all": True, "append_images": frames[1:]} if pages > 1 else {}))
    return file.getvalue()


def alto(text="A line of verse", page=(600, 800), box=(100, 200, 300, 50)):
    place = 'HPOS="{}" VPOS="{}" WIDTH="{}" HEIGHT="{}"'.format(*box)
    words = "<SP/>".join(f'<String CONTENT="{word}"/>' for word in text.split())
    return f"""<alto xmlns="http://www.loc.gov/standards/alto/ns-v2#">
      <Description><MeasurementUnit>inch1200</MeasurementUnit></Description>
      <Layout><Page WIDTH="{page[0]}" HEIGHT="{page[1]}"><PrintSpace><TextBlock>
        <TextLine {place}>{words}</TextLine>
      </TextBlock></PrintSpace></Page></Layout></alto>""".encode()


def mets(date, frames, lccn="sn83045462"):
    """A frame of None is a page that was never filmed."""
    uses = {"master": "tif", "service": "jp2", "derivative": "pdf", "ocr": "xml"}
    sections = files = divisions = ""
    for number, frame in enumerate(frames, 1):
        sections += f'<dmdSec ID="p{number}"><m:extent><m:start>{number}</m:start></m:extent></dmdSec>'
        pointers = ""
        for use, suffix in uses.items() if frame else ():
            files += f'<file ID="{use}{number}" USE="{use}"><FLocat x:href="{frame}.{suffix}"/></file>'
            pointers += f'<fptr FILEID="{use}{number}"/>'
        divisions += f'<div TYPE="np:page" DMDID="p{number}">{pointers}</div>'
    return f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:m="http://www.loc.gov/mods/v3"
      xmlns:x="http://www.w3.org/1999/xlink" LABEL="The Daily Example, {date}">
      <dmdSec ID="issue"><m:identifier type="lccn">{lccn}</m:identifier>
        <m:detail type="edition"><m:number>1</m:number></m:detail><m:dateIssued>{date}</m:dateIssued></dmdSec>
      {sections}<fileSec><fileGrp>{files}</fileGrp></fileSec>
      <structMap><div TYPE="np:issue" DMDID="issue">{divisions}</div></structMap></mets>""".encode()


def batch_files(dates=("1859-02-21", "1860-01-02"), frames=("0007", "0008"), reel="0028065419A"):
    """The files of a batch by their paths, with a microfilm target and the validated copies of its XML."""
    jp2, pdf = encoded("JPEG2000"), encoded("PDF")
    files = {f"data/sn83045462/{reel}/0001.jp2": jp2}
    files[f"data/sn83045462/{reel}/{reel}.xml"] = mets("", ["0001"]).replace(b"np:page", b"np:target")
    entries = ""
    for date in dates:
        issue = f"{date.replace('-', '')}01"
        folder = f"sn83045462/{reel}/{issue}"
        entries += (
            f'<issue lccn="sn83045462" issueDate="{date}" editionOrder="01">./{folder}/{issue}.xml</issue>'
        )
        files[f"data/{folder}/{issue}.xml"] = files[f"data/{folder}/{issue}_1.xml"] = mets(date, frames)
        for frame in filter(None, frames):
            files |= {
                f"data/{folder}/{frame}.{end}": body
                for end, body in (("jp2", jp2), ("pdf", pdf), ("xml", alto()))
            }
    entries += f"<reel>./sn83045462/{reel}/{reel}.xml</reel>"
    files["data/batch.xml"] = files["data/batch_1.xml"] = (
        f'<batch xmlns="http://www.loc.gov/ndnp">{entries}</batch>'.encode()
    )
    return files


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(members, compression=""):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def workbook(merged="", **sheets):
    """An .xlsx file; each sheet is a list of rows. `merged` is a range such as `B2:B3`."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    related = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""
        return f'<c r="{place}"><v>{value}</v></c>'

    parts, names, targets = {}, "", ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        cells = (
            "".join(cell(f"{chr(65 + x)}{y}", value) for x, value in enumerate(row))
            for y, row in enumerate(rows, 1)
        )
        data = "".join(f'<row r="{y}">{row}</row>' for y, row in enumerate(cells, 1))
        merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
        parts[f"xl/worksheets/{number}.xml"] = (
            f"<worksheet {main}><sheetData>{data}</sheetData>{merges}</worksheet>"
        )
        names += f'<sheet name="{name}" sheetId="{number}" r:id="s{number}"/>'
        targets += (
            f'<Relationship Id="s{number}" Type="{related}/worksheet" Target="worksheets/{number}.xml"/>'
        )
    parts["xl/workbook.xml"] = f'<workbook {main} xmlns:r="{related}"><sheets>{names}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = links.format(targets)
    parts["_rels/.rels"] = links.format(
        f'<Relationship Id="w" Type="{related}/officeDocument" Target="xl/workbook.xml"/>'
    )
    return zipped(parts)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
