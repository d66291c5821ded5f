"""Rebuilds the shipped limits between carbon and other inks, from the NTNU pigment spectra (CC BY 4.0)."""

from dataclasses import asdict
from pathlib import Path

from datasets import DATA
from foliolens.ink.limits import LIMIT_FAMILIES, derive_limits
from foliolens.learning.licences import content_digest, may_ship
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.sources.captures.spectra import read_spectra
from foliolens.training import read_examples


def main() -> None:
    refs = [
        example.ref
        for example in read_examples(DATA / "ink" / "other-files.csv", "ink")
        if example.ref.record.get("family") in LIMIT_FAMILIES and may_ship(example.ref.record["licence"])
    ]
    (file,) = {Path(ref.location) for ref in refs}
    spectra = read_spectra(file)
    rows = [spectra.named_by(ref.record)[0] for ref in refs]
    limits = derive_limits(
        spectra.wavelengths_nm, spectra.reflectance[rows], [r.record["family"] for r in refs]
    )
    # The same spectra are in the ENVI library that the table was taken from.
    library = DATA / "ink" / "formats" / "envi_library"
    metadata = {
        "trained_on": sorted(content_digest(path) for path in (file, *library.iterdir())),
        "source": "NTNU pigment spectra (github.com/hildatobing/vis-hyppigments), CC BY 4.0",
    }
    arrays = {name: densities.round(4) for name, densities in asdict(limits).items()}
    save_model(Model("ink", "default", metadata, arrays), SHIPPED_FOLDER / "ink-default.npz")
    print(f"From {len(rows)} spectra: carbon above {limits.carbon_above(550, 940):.3f} at 940 over 550 nm")


if __name__ == "__main__":
    main()
