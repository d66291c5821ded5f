"""The cost of grouping pieces of manuscripts: `python -m benchmarks.relatives_speed [PART ...]`."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

import foliolens
from benchmarks.growth import command_cost
from benchmarks.shared import cpu_seconds, run_parts
from datasets.pieces import leaves, single_leaves
from foliolens.imaging.reader import open_picture
from foliolens.material.options import MaterialOptions
from foliolens.material.relatives.grouping import Relatives
from foliolens.material.relatives.signature import SIGNATURE, parts
from foliolens.runs.identity import content_of
from foliolens.runs.jobs import Answer
from foliolens.runs.recorder import Recorder
from foliolens.settings import Settings
from foliolens.sources.local.folders import local_file

FRAGMENTS, PAGES_PER_SAVE = 100_000, 500


def cost() -> None:
    """What signatures add to a scan, on whole photographs."""
    reader, grouping, options = Settings.of("material").load(), Relatives(), MaterialOptions()
    paths = [leaf.path for leaf in (*leaves("test")[::15], *single_leaves("test")[::4])]
    grouping.sign(reader.analyse(open_picture(paths[0])).findings, lambda: open_picture(paths[0]), options)
    scanning = signing = 0.0
    for path in paths:
        started, picture = time.process_time(), open_picture(path)
        findings = reader.analyse(picture).findings
        scanning += time.process_time() - started
        signing += cpu_seconds(lambda: grouping.sign(findings, lambda: picture, options), 1)  # noqa: B023
    print(
        f"{len(paths)} photographs: {scanning:.1f} CPU-s to read, and {signing / scanning:.0%} more to sign"
    )


def _simulated_signatures(count: int) -> np.ndarray:
    """Schools of script, manuscripts within them, and about three pieces of each."""
    chance, signed = np.random.default_rng(0), np.ones(count, SIGNATURE)
    school_of, book_of = chance.integers(200, size=count // 3), chance.integers(count // 3, size=count)
    for name in ("look", "shape"):
        spread = np.concatenate([np.arange(1, len(part) + 1) ** -0.5 for part in parts(signed[name][0])])
        schools, books, own = (chance.normal(size=(size, len(spread))) for size in (200, count // 3, count))
        vectors = ((schools[school_of] + books)[book_of] + 0.5 * own) * spread
        signed[name] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    signed["unevenness"] = 0.2
    return signed


def stored_run(folder: Path, count: int) -> Path:
    """One real finding on each of `count` pages, with simulated signatures."""
    path = single_leaves("test")[0].path
    result = foliolens.identify_material(path)
    result, version = replace(result, findings=result.findings[:1]), Relatives().version
    signed, image = _simulated_signatures(count), local_file(path.name, str(path))
    content = content_of(image)
    with Recorder(folder / "run", Settings.of("material"), "simulated") as recorder:
        for start in range(0, count, PAGES_PER_SAVE):
            numbers = range(start, min(start + PAGES_PER_SAVE, count))
            listings = (recorder.planner.look_up(replace(image, page=number + 1)) for number in numbers)
            tasks = recorder.plan(
                [
                    each._replace(content=content._replace(digest=str(each.ref.page)))
                    for each in listings
                    if each
                ]
            )
            packed = (msgspec.msgpack.encode((version, [signed[number].tobytes()])) for number in numbers)
            recorder.save((task, Answer(result, each)) for task, each in zip(tasks, packed, strict=True))
        recorder.finish()
    return folder / "run"


def hundred_thousand() -> None:
    """The whole command, on a stored run."""
    with tempfile.TemporaryDirectory() as folder:
        seconds, megabytes = command_cost(["group", stored_run(Path(folder), FRAGMENTS)])
    print(f"foliolens group, {FRAGMENTS:,} simulated fragments: {seconds:.0f} CPU-s, {megabytes:.0f} MB")


def main() -> None:
    run_parts(cost, hundred_thousand)


if __name__ == "__main__":
    main()
