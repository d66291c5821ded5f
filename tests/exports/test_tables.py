import csv
import io
import json

import pyarrow.parquet
import pytest

import foliolens
from foliolens.output.tables import write_rows
from foliolens.registry import result_from_json


def test_csv_is_a_bibliography_in_which_no_cell_is_a_formula(run, page, tmp_path):
    foliolens.export(run, "csv", path := tmp_path / "poems.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbftitle,date,")
    with path.open(encoding="utf-8-sig", newline="") as file:
        first, _, failed, warned = rows = list(csv.DictReader(file))
    assert [int(first[name]) for name in "xywh"] == list(page[1].findings[0].box)
    assert first["title"] == "'=1+1 Évening <b>Star</b>" and first["first_line"].endswith("first")
    assert (first["score"], first["record_score"]) == ("0.93", "their own")
    assert (failed["error"], warned["warnings"]) == ("the file ends early", "the print is too small")
    cells = [part for row in rows for cell in (*row, *row.values()) for part in cell.split(";")]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_a_text_that_is_too_long_for_excel_goes_on_in_further_columns():
    epic = "a" * 32_000 + "=b" * 20_000
    write_rows(file := io.BytesIO(), ["text", "lines"], [{"text": "short"}, {"text": epic, "lines": 9}])
    header, short, long = csv.reader(file.getvalue().decode("utf-8-sig").splitlines())
    assert (header, short) == (["text", "lines", "text_part_2", "text_part_3"], ["short", "", "", ""])
    assert long[0] + long[2].removeprefix("'") + long[3].removeprefix("'") == epic
    assert max(map(len, long)) <= 32_767 and not long[2].startswith("=")


def test_jsonl_holds_every_page_as_it_was(run, page, tmp_path):
    foliolens.export(run, "jsonl", path := tmp_path / "pages.jsonl")
    lines = path.read_bytes().splitlines()
    assert result_from_json(lines[0], "verse") == page[1]
    assert [json.loads(line)["status"] for line in lines] == ["ok", "error", "ok"]


def test_parquet_and_the_data_frame_hold_the_same_typed_rows(run, page, tmp_path):
    foliolens.export(run, "parquet", path := tmp_path / "poems.parquet")
    table, frame = pyarrow.parquet.read_table(path), foliolens.to_dataframe(foliolens.read_run(run))
    assert table.column_names == list(frame.columns)
    assert table["title"][0].as_py() == frame["title"][0] == page[1].record["title"]
    assert table["x"].to_pylist() == [finding.box.x for finding in page[1].findings] + [None, None]


@pytest.mark.parametrize("kind, name", [("csv", "mine.csv"), ("alto", ".")])
def test_a_users_file_is_replaced_only_when_asked(run, tmp_path, kind, name):
    (tmp_path / "mine.csv").write_text("mine")
    with pytest.raises(foliolens.UsageError, match="--overwrite"):
        foliolens.export(run, kind, tmp_path / name)
    assert (tmp_path / "mine.csv").read_text() == "mine"
    foliolens.export(run, kind, tmp_path / name, overwrite=True)
    assert ((tmp_path / "mine.csv").read_text() == "mine") == (kind == "alto")


def test_an_export_never_replaces_the_run_itself(run):
    with pytest.raises(foliolens.UsageError, match="part of the run"):
        foliolens.export(run, "csv", run / "run.sqlite", overwrite=True)
