"""Which files make up a cube, told by their names alone."""

from pathlib import Path

HDF5_SUFFIXES = (".h5", ".hdf5", ".hdf", ".he5", ".mat")
DATA_SUFFIXES = ("", ".raw", ".dat", ".img", ".bil", ".bip", ".bsq", ".sli", ".bin", ".cube", ".hyspex")
CUBE_ONLY_SUFFIXES = (".raw", ".bil", ".bip", ".bsq", ".hyspex")


def header_of(path: Path) -> Path | None:
    """An ENVI header, given it or its data file."""
    if path.suffix.lower() == ".hdr":
        return path
    stems = (path.name, path.stem) if path.suffix.lower() in DATA_SUFFIXES else ()
    beside = (path.with_name(stem + suffix) for stem in stems for suffix in (".hdr", ".HDR"))
    return next((header for header in beside if header.is_file()), None)


def data_of(header: Path) -> Path | None:
    """Found by the header's own name alone: nothing inside a header can point at another file."""
    suffixes = (*DATA_SUFFIXES, *map(str.upper, DATA_SUFFIXES))
    return next((data for end in suffixes if (data := header.with_name(header.stem + end)).is_file()), None)
