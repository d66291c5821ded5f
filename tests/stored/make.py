"""Makes a folder of what a release stores, from synthetic documents. Run it with that release installed:

    python tests/stored/make.py tests/stored/0.1.0

It uses the inner names of release 0.1.0, and works in /tmp/project, since runs record their images' paths.
"""

import json
import os
import shutil
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
from foliolens.review.desk import Desk
from PIL import Image

import foliolens
from foliolens.review.actions import Action
from foliolens.review.views import version_of
from foliolens.synthetic.inks import write_sample
from foliolens.synthetic.newspaper import newspaper_page
from foliolens.synthetic.supports import SUPPORTS

PROJECT = Path("/tmp/project")


def save(pixels, path, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.asarray(pixels)).save(path, **options)


def surface(label, seed, shape):
    return SUPPORTS[label](np.random.default_rng(seed), shape).astype(np.uint8)


def make_documents():
    pixels, poems = newspaper_page(0)
    save(pixels, "images/gazette.webp", quality=20)
    top = poems[0].y
    save(pixels[top - 100 : top + 500, 40:460], "snippet.webp", quality=20)
    with zipfile.ZipFile("images/box.zip", "w") as archive:
        archive.write("snippet.webp")
    Path("images/cut.png").touch()
    rows = ["file,title,date", "gazette.webp,A synthetic gazette,1859-02-21", "cut.png,,", "box.zip,,"]
    Path("images/pages.csv").write_text("\n".join(rows) + "\n")
    save(surface("papyrus", 0, (640, 640)), "images/surface.jpg", quality=85)
    for ink in ("carbon", "iron-gall"):
        for band, samples in write_sample(ink, 6).bands.items():
            save(samples, f"images/{ink}/leaf_{band}.png")


def review(run, *steps, undo=False):
    with Desk(Path(run)) as desk:
        for number, verb, fields in steps:
            desk.decide(number, Action(version=version_of(desk.page(number)), verb=verb, **fields))
        if undo:
            desk.turn(back=True)


def make_runs():
    list(foliolens.scan("images/pages.csv", "verse", run="verse", jobs=1, threshold=0.3))
    review(
        "verse",
        (1, "adjust", {"key": "0", "box": (80, 180, 320, 290)}),
        (1, "note", {"key": "0", "note": "long metre"}),
        (1, "reject", {"key": "1"}),
        (1, "draw", {"box": (500, 400, 300, 200), "label": "verse"}),
        (1, "check", {}),
        (3, "draw", {"box": (5, 5, 60, 60), "label": "hymn"}),
    )
    regions = [(0, 0, 320, 640), (320, 0, 320, 640)]
    list(foliolens.scan("images/surface.jpg", "material", run="material", pixels_per_mm=12, regions=regions))
    relabel = {"key": "1", "label": "leather"}
    review("material", (1, "relabel", relabel), (1, "reject", {"key": "0"}), undo=True)
    list(foliolens.scan(["images/carbon", "images/iron-gall"], "ink", run="ink", jobs=1))
    review("ink", (1, "accept", {"key": "0"}))


def make_models(folder):
    """With what each one says of a stored image."""
    for seed in range(4):
        for with_poems, label in ((True, "verse"), (False, "other")):
            top = newspaper_page(seed)[1][0].y
            column = newspaper_page(seed, with_poems=with_poems)[0][max(top - 100, 0) : top + 500, 40:460]
            save(column, f"snippets/{label}/{seed}.png")
        for label in ("papyrus", "parchment"):
            save(surface(label, seed + 1, (640, 640)), f"surfaces/our {label}/{seed}.png")
    rows = ["file,label,capture,band_nm"]
    for ink in ("carbon", "iron-gall"):
        for layers in (3, 5, 8):
            for band, samples in write_sample(ink, layers).bands.items():
                save(samples, name := f"inks/{ink}-{layers}-{band}.png")
                rows.append(f"{name},our {ink},{ink}-{layers},{band}")
    Path("inks.csv").write_text("\n".join(rows) + "\n")
    lessons = {
        "verse": ("snippets", foliolens.find_verse, "images/box.zip"),
        "material": ("surfaces", foliolens.identify_material, "images/surface.jpg"),
        "ink": ("inks.csv", foliolens.identify_ink, "images/iron-gall"),
    }
    answers = {}
    for analysis, (labels, read, image) in lessons.items():
        for method in ("default", "published"):
            model = folder / f"{analysis}-{method}.npz"
            foliolens.train(analysis, labels, model, method=method)
            result = read(image, model=model)
            findings = [{"label": one.label, "box": one.box} for one in result.findings]
            answers[model.name] = {"image": image, "model": result.model, "findings": findings}
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


def dump(run, folder):
    folder.mkdir(parents=True)
    foliolens.export(run, "jsonl", folder / "exported.jsonl")
    for name in ("run", "decisions"):
        with closing(sqlite3.connect(f"{run}/{name}.sqlite")) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            lines = [*database.iterdump(), f"PRAGMA user_version={version};"]
        (folder / f"{name}.sql").write_text("\n".join(lines) + "\n", "utf-8")


def main(folder):
    PROJECT.mkdir()
    os.chdir(PROJECT)
    try:
        make_documents()
        for file in Path("images").rglob("*"):  # Git keeps no times, so the tests set this one again.
            os.utime(file, (1_700_000_000,) * 2)
        make_runs()
        for run in ("verse", "material", "ink"):
            dump(run, folder / run)
        shutil.copytree("images", folder / "images")
        (folder / "models").mkdir()
        make_models(folder / "models")
    finally:
        shutil.rmtree(PROJECT)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
