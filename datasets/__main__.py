"""Builds the data folder from the lists of sources: `python -m datasets [--clones DIR] [LIST ...]`."""

import argparse
import sys
from pathlib import Path

from datasets import GATHERED, SOURCES
from datasets.building import build
from datasets.origins import downloaded, from_clones


def main() -> None:
    lists = [path.relative_to(SOURCES).with_suffix("").as_posix() for path in sorted(SOURCES.rglob("*.csv"))]
    parser = argparse.ArgumentParser(description="Files that are there already are kept.")
    parser.add_argument("lists", nargs="*", metavar="LIST", help=f"by default all: {', '.join(lists)}")
    parser.add_argument(
        "--clones", type=Path, metavar="DIR", help="read DIR/OWNER/NAME instead of downloading"
    )
    parser.add_argument("--output", type=Path, default=GATHERED, metavar="DIR")
    options = parser.parse_args()
    if unknown := set(options.lists) - set(lists):
        parser.error(f"no list is called {min(unknown)}")
    origin = from_clones(options.clones) if options.clones else downloaded
    failures = 0
    for name in options.lists or lists:
        missing = build(SOURCES / f"{name}.csv", options.output / f"{name}.csv", origin)
        print(*missing, f"{name}: {len(missing) or 'no'} files are missing", sep="\n", flush=True)
        failures += len(missing)
    sys.exit(1 if failures else 0)


main()
