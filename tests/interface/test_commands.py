import json
import pickle
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import foliolens
from foliolens.learning.metrics import match_boxes
from foliolens.synthetic.newspaper import newspaper_page


def test_the_demo_finds_what_it_made_and_draws_it(demo):
    folder, printed = demo
    found = [line.split()[1] for line in printed.splitlines() if line.startswith("  found:")]
    assert found[:2] == ["verse", "verse"] and set(found[-3:]) == {"carbon", "non-carbon", "coloured"}
    assert found[2:-3] in (["paper", "papyrus", "parchment"], ["paper", "undetermined", "parchment"])
    assert "synthetic" in printed and len(list(folder.glob("found-*.png"))) == 3


def test_the_demo_leaves_a_users_folder_alone(call, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert call("foliolens", "demo", "-o", tmp_path).returncode == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_help_loads_no_heavy_library(call):
    loaded = call(sys.executable, "-X", "importtime", "-m", "foliolens", "--help").stderr
    assert "foliolens.cli.main" in loaded and "numpy" not in loaded


def test_a_folder_with_a_bad_file_is_scanned_resumed_and_exported(demo, call, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    shutil.copy(demo[0] / "synthetic-newspaper.png", scans / "Страница.PNG")
    (scans / "cut\x1b[2J.png").write_bytes((scans / "Страница.PNG").read_bytes()[:9000])
    (scans / "Thumbs.db").write_bytes(b"clutter")
    first = call("foliolens", "verse", "scans", "--json", "--run", "run", "--jobs", "1", cwd=tmp_path)
    bad, good = map(json.loads, first.stdout.splitlines())
    assert first.returncode == 1 and "\x1b" not in first.stderr
    assert (bad["status"], bad["error"], bad["findings"]) == ("error", "the file ends early", [])
    assert (good["source"], good["status"]) == ("scans/Страница.PNG", "ok")
    assert (
        len(match_boxes([foliolens.Box(*found["box"]) for found in good["findings"]], newspaper_page(0)[1]))
        == 2
    )
    assert call("foliolens", "export", "run", "--to", "jsonl", cwd=tmp_path).stdout == first.stdout

    Image.fromarray(newspaper_page(0)[0][:-1]).save(scans / "cut\x1b[2J.png", compress_level=1)
    second = call("foliolens", "verse", "scans", "--run", "run", cwd=tmp_path)
    assert second.returncode == 0 and "1 page read, 1 already in the run" in second.stderr
    assert "Страница" not in second.stdout and "\x1b" not in second.stdout
    status = json.loads(call("foliolens", "status", "run", "--json", cwd=tmp_path).stdout)
    assert (status["pages"], status["failed"], status["findings"]) == (2, 0, {"verse": 4})


@pytest.mark.parametrize(
    "command, cause",
    [
        ("verse missing.jpg", "missing.jpg"),
        ("verse .", "no pages"),
        ("verse . --model notes.txt", "not a model"),
        ("material . --region 1,2,3", "x,y,w,h"),
        ("ink", "--band"),
        ("train material notes.txt -o model.npz", "no header row"),
        ("train material notes.txt -o notes.txt", "--overwrite"),
        ("evaluate ink notes.txt --grid 5", "no option 'grid'"),
        ("evaluate ink notes.txt --plot curve.png", "which ink has not"),
        ("evaluate verse notes.txt --plot curve.jpg", ".png, .svg or .pdf"),
        ("status .", "not a run"),
    ],
)
def test_wrong_usage_names_the_cause_and_exits_with_2(call, tmp_path, command, cause):
    (tmp_path / "notes.txt").write_text("no table")
    ended = call("foliolens", *command.split(), cwd=tmp_path)
    assert ended.returncode == 2 and cause in ended.stdout + ended.stderr and "Traceback" not in ended.stderr


def test_figures_saved_among_the_pages_are_not_read_as_pages(demo, call, tmp_path):
    shutil.copy(demo[0] / "synthetic-newspaper.png", tmp_path)
    command = "foliolens", "verse", ".", "--figures", "found", "--run", "run", "--jobs", "1"
    assert "1 page read" in call(*command, cwd=tmp_path).stderr
    assert "0 pages read, 1 already in the run" in call(*command, cwd=tmp_path).stderr
    assert len(list((tmp_path / "found").iterdir())) == 1


def test_evaluate_draws_its_curve_and_replaces_no_file(demo, call, tmp_path):
    boxes = json.dumps(newspaper_page(0)[1])
    (tmp_path / "labels.csv").write_text(
        f'file,label,boxes\n{demo[0]}/synthetic-newspaper.png,verse,"{boxes}"'
    )
    command = "foliolens", "evaluate", "verse", "labels.csv", "--plot", "plots/curve.svg"
    assert call(*command, cwd=tmp_path).returncode == 0
    drawn = (tmp_path / "plots" / "curve.svg").read_text()
    assert "<!-- precision -->" in drawn and "<!-- recall -->" in drawn
    assert drawn.count("fill: #1f77b4") > 3, "the first curve has no points"
    again = call(*command, cwd=tmp_path)
    assert again.returncode == 2 and "--overwrite" in again.stderr


def test_a_path_an_array_and_a_pil_image_give_the_same_findings(demo):
    path = demo[0] / "synthetic-newspaper.png"
    by_path, by_image, by_array = map(
        foliolens.find_verse, (path, Image.open(path), np.asarray(Image.open(path)))
    )
    assert by_path.findings and by_path.findings == by_image.findings == by_array.findings
    assert pickle.loads(pickle.dumps(by_array))._repr_png_().startswith(b"\x89PNG")
    assert list(foliolens.to_dataframe(by_path)["label"]) == ["verse"] * len(by_path.findings)


def test_a_file_of_several_pages_is_never_read_as_its_first_alone(tmp_path):
    blank = Image.new("L", (300, 300), 255)
    blank.save(path := tmp_path / "issue.tif", save_all=True, append_images=[blank.resize((200, 200))])
    with pytest.raises(foliolens.UsageError, match="several pages"):
        foliolens.find_verse(path)
    assert foliolens.find_verse(path, page=2).width == 200
    assert [result.page for result in foliolens.scan(path, jobs=1)] == [1, 2]


@pytest.mark.parametrize("method", ["default", "published"])
@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 2, 3), (300, 300, 3)])
@pytest.mark.parametrize("level", [0, 255])
def test_an_empty_image_of_any_shape_names_nothing(method, shape, level):
    image = np.full(shape, level, np.uint8)
    assert foliolens.find_verse(image, method=method).findings == ()
    assert {found.label for found in foliolens.identify_material(image, method=method).findings} <= {
        "undetermined"
    }
