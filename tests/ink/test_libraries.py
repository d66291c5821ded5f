from dataclasses import replace

import numpy as np
import pytest
from ink.pages import CURVE_NM, CURVES, FIVE, labels, lines, lower, page, save, upper

from foliolens import UnreadableError, evaluate, identify_ink, train
from foliolens.ink.checking.aligned import align_bands
from foliolens.ink.identify import identify_inks
from foliolens.ink.judging.library import references_in
from foliolens.ink.judging.posteriors import Library
from foliolens.learning.models import load_model
from foliolens.sources.captures import as_capture

INKS = ("carbon", "iron-gall", "blue-black")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("inks"), ["file,label,group"]
    for ink in INKS:
        for hand, (width, thickness) in enumerate([(3, 0.7), (4, 1.2)]):
            save(page((ink, upper(width=width), thickness), seed=hand), folder / f"{ink}{hand}")
            rows.append(f"{ink}{hand},my {ink},hand {hand}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"


@pytest.fixture(scope="module")
def library(table):
    train("ink", table, table.with_name("inks.npz"))
    return table.with_name("inks.npz")


@pytest.mark.parametrize("ink", INKS)
def test_a_library_names_an_ink_at_another_thickness_on_another_support(library, ink):
    (finding,) = identify_ink(page((ink, lower(), 0.45), blue=0.25), model=library).findings
    assert finding.label == finding.evidence.ranking[0].label == f"my {ink}"
    assert sum(candidate.posterior for candidate in finding.evidence.ranking) == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize("paint", ["red", "blue"])
@pytest.mark.parametrize("bands", [FIVE, ("VIS", "IR")])
def test_a_paint_is_none_of_a_library_of_black_inks(library, paint, bands):
    (finding,) = identify_ink(page((paint, lines()), bands=bands), model=library).findings
    assert finding.label == "undetermined"
    assert finding.evidence.ranking[0].label == "none of these"
    assert finding.evidence.family == "coloured"


def test_a_relative_of_a_librarys_ink_is_not_taken_for_it(library):
    assert labels(identify_ink(page(("mixed", lines())), model=library)) == ["undetermined"]


def test_a_library_needs_no_infrared(library):
    result = identify_ink(
        page(("iron-gall", upper()), ("blue-black", lower()), bands=FIVE[:3]), model=library
    )
    assert sorted(labels(result)) == ["my blue-black", "my iron-gall"]


def test_a_library_that_does_not_cover_the_bands_is_refused(library):
    with pytest.raises(UnreadableError, match="nothing near 1100 nm"):
        identify_ink(page(("carbon", lines()), bands=("550", "1100")), model=library)


def test_measured_spectra_make_a_library_for_any_camera(tmp_path):
    wavelengths = np.arange(420, 1000, 10)
    columns = [wavelengths, *(np.interp(wavelengths, CURVE_NM, CURVES[ink]) for ink in INKS)]
    np.savetxt(
        tmp_path / "spectra.csv",
        np.transpose(columns),
        delimiter=",",
        header=",".join(("wl", *INKS)),
        comments="",
    )
    train("ink", tmp_path / "spectra.csv", tmp_path / "inks.npz")
    for bands in (FIVE, ("VIS", "IR")):
        result = identify_ink(page(("blue-black", lines(), 0.7), bands=bands), model=tmp_path / "inks.npz")
        assert labels(result) == ["blue-black"]


def test_a_reference_with_several_inks_is_left_out_until_one_is_marked(table, tmp_path):
    save(page(("iron-gall", lines((40, 85, 140))), ("red", lines((185,)))), tmp_path / "rubric")
    rows = ["file,label,boxes", f"{table.with_name('carbon0')},soot,", "rubric,vermilion,"]

    def trained(boxes):
        (tmp_path / "labels.csv").write_text("\n".join(rows) + boxes)
        report = train("ink", tmp_path / "labels.csv", tmp_path / "inks.npz", overwrite=True)
        return {one.origin.label for one in references_in(load_model(tmp_path / "inks.npz"))}, report.failures

    known, (failure,) = trained("")
    assert known == {"soot"} and "holds 2 inks (non-carbon at" in failure and "coloured (red) at" in failure
    assert trained('"[[0,155,320,45]]"') == ({"soot", "vermilion"}, [])


def test_evaluate_tests_each_group_on_a_library_of_the_others(table):
    assert evaluate("ink", table).figures["right"].hits == 6


def test_evaluate_never_matches_a_capture_with_itself(table, tmp_path):
    one_hand = table.with_name("one hand.csv")
    one_hand.write_text("\n".join(row for row in table.read_text().splitlines() if "hand 1" not in row))
    train("ink", one_hand, tmp_path / "inks.npz")
    report = evaluate("ink", table, model=tmp_path / "inks.npz")
    assert report.figures["right"].count == 3
    assert any(note.startswith("3 not scored") for note in report.notes)


def test_a_library_without_a_group_ranks_as_one_built_without_it(library):
    references = [
        replace(one, origin=replace(one.origin, group=str(number)))
        for number, one in enumerate(references_in(load_model(library)))
    ]
    strokes = identify_inks(align_bands(as_capture(page(("iron-gall", lower()))))).inks[0].strokes
    whole = Library(references)
    whole.rank(strokes)
    for groups in ({"2"}, {"3"}, {"0", "1"}):
        fresh = Library([one for one in references if one.origin.group not in groups])
        logs = [one.log_posteriors(strokes, strokes.core) for one in (whole.without(groups), fresh)]
        np.testing.assert_array_equal(*logs)
