import csv
from contextlib import contextmanager

import pytest

import foliolens
from foliolens.groups.view import Groups
from foliolens.runs.decisions import Decision, DecisionLog
from foliolens.runs.store import Run


@contextmanager
def groups_of(folder):
    with Run(folder) as run, Groups(run) as groups:
        yield groups


def listed(groups):
    """The pages of each group, largest first."""
    return [
        "".join(member.page.result.source[0] for member in groups.members(group.id))
        for group in groups.largest(10)
    ]


def regrouped(folder, known=None):
    foliolens.group(folder, known)
    with groups_of(folder) as groups:
        return listed(groups)


@pytest.fixture
def pages(poems):
    return {
        "b": [poems.mill],
        "c": [poems.mill],
        "d": [poems.mill],
        "e": [poems.harbour],
        "f": [poems.harbour],
    }


@pytest.fixture
def run(scan_texts, pages, poems):
    """Member ids run from 1-0 on page b to 6-0 on page g, which stands alone."""
    folder = scan_texts(pages | {"g": [poems.orchard]})
    foliolens.group(folder)
    return folder


def test_a_run_that_was_never_grouped_reads_as_empty_and_gains_no_file(scan_texts, pages):
    folder = scan_texts(pages)
    with groups_of(folder) as groups:
        assert (groups.formed, groups.stale, groups.count(), groups.member("1-0")) == (False, False, 0, None)
    assert not list(folder.glob("group*"))


def test_members_come_by_date_with_the_undated_last(scan_texts, pages):
    folder = scan_texts(pages, dates={"c": "3 May 1871", "d": "1859-02-21"})
    assert regrouped(folder) == ["dcb", "ef"]


def test_a_group_is_known_by_its_most_usual_first_line(scan_texts, poems):
    run = scan_texts(
        {
            "cut": [poems.mill[70:]],
            "whole": [poems.mill],
            "titled": ["THE MILL\n" + poems.mill],
            "again": [poems.mill + "!"],
        }
    )
    regrouped(run)
    with groups_of(run) as groups:
        assert groups.opening(groups.largest(1)[0].id) == poems.mill.partition("\n")[0]


def test_later_pages_join_their_group_which_keeps_its_id(run, scan_texts, poems):
    with groups_of(run) as groups:
        before = groups.largest(1)[0].id
        scan_texts({"a": [poems.mill]})
        assert groups.stale
        foliolens.group(run)
        assert (groups.stale, groups.largest(1)[0].id, listed(groups)) == (False, before, ["abcd", "ef"])


def test_a_confirmed_and_named_group_takes_in_a_later_page_as_unconfirmed(run, scan_texts, poems):
    with groups_of(run) as groups:
        mill = groups.rename(groups.confirm(groups.largest(1)[0].id), " The  Mill ")
        assert groups.group(mill) == (mill, "The Mill", 3, True)
        scan_texts({"a": [poems.mill]})
        foliolens.group(run)
        assert groups.group(mill) == (mill, "The Mill", 4, False)
        assert [member.confirmed for member in groups.members(mill)] == [False, True, True, True]


def test_a_split_holds_and_a_later_page_follows_the_part_it_is_most_like(scan_texts, poems):
    variant = poems.mill.replace("barley", "rye").replace("geese", "ducks")
    folder = scan_texts({"b": [poems.mill], "c": [poems.mill], "d": [variant]})
    foliolens.group(folder)
    with groups_of(folder) as groups:
        assert groups.split(groups.largest(1)[0].id, ["3-0"]) is None
        assert (listed(groups), groups.member("3-0").group) == (["bc"], None)
    scan_texts({"e": [variant]})
    assert sorted(regrouped(folder)) == ["bc", "de"]


def test_an_added_member_leaves_its_group_and_brings_no_one_with_it(run):
    with groups_of(run) as groups:
        harbour = groups.largest(2)[1].id
        groups.add(harbour, ["1-0", "6-0"])
        assert (listed(groups), groups.count()) == (["befg", "cd"], 2)
    assert regrouped(run) == ["befg", "cd"]


def test_undo_and_redo_hold_across_a_regrouping(run):
    with groups_of(run) as groups:
        groups.join(["5-0", "6-0"])
    assert regrouped(run) == ["bcd", "fg"]
    with groups_of(run) as groups:
        assert (groups.undo(), listed(groups), groups.undo()) == ("Grouped 2 poems", ["bcd", "ef"], None)
        assert (groups.redo(), listed(groups)) == ("Grouped 2 poems", ["bcd", "fg"])


def test_a_tab_undoes_only_its_own_steps_and_none_that_another_built_on(run):
    with groups_of(run) as groups:
        mill, harbour = (group.id for group in groups.largest(2))
        groups.rename(mill, "Mill", tab="one")
        groups.rename(harbour, "Harbour", tab="one")
        groups.confirm(mill, tab="two")
        groups.undo("one")
        assert [group.name for group in groups.largest(2)] == ["Mill", None]
        with pytest.raises(foliolens.FoliolensError, match="another tab"):
            groups.undo("one")


def test_decisions_outlast_a_new_model_and_the_loss_of_the_machines_groups(run, scan_texts, pages, poems):
    with groups_of(run) as groups:
        groups.rename(groups.join(["1-0", "6-0"]), "Mine")
    (run / "groups.sqlite").unlink()
    scan_texts(pages | {"g": []}, shift=9, redo=True)
    assert "decisions on 1 poem are kept" in foliolens.group(run).warnings[-1]
    scan_texts(pages | {"g": [poems.orchard]}, shift=20, redo=True)
    assert [line.source for line in foliolens.group(run) if line.name == "Mine"] == ["b.png", "g.png"]


def test_review_decides_what_is_grouped(run):
    with Run(run) as opened, DecisionLog(opened) as log, Groups(opened) as groups:
        for number, verdict in ((1, "kept"), (2, "rejected")):
            assert not groups.stale
            page = opened.page(number)
            [finding] = page.result.findings
            log.save(page, {"0": Decision(verdict, "verse", finding.box, finding)}, False, verdict)
        assert groups.stale
        assert listed(groups)[0] == "bd"
    assert [line.source[0] for line in foliolens.group(run)] == list("bdefg")


def test_tables_give_each_findings_group_and_known_name(run, poems, tmp_path):
    known = tmp_path / "known.csv"
    known.write_text(f'name,text\nThe Mill,"{poems.mill}"\nThe Orchard,"{poems.orchard}"\n')
    foliolens.group(run, known)
    known.unlink()
    lines = list(foliolens.group(run))
    foliolens.export(run, "csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["group"] or None for row in rows] == [line.group for line in lines]
    assert [row["group_name"] for row in rows] == ["The Mill"] * 3 + ["", "", "The Orchard"]


@pytest.mark.parametrize(
    "step",
    [
        lambda groups, mill: groups.confirm("g0"),
        lambda groups, mill: groups.split(mill, ["1-0", "2-0", "3-0"]),
        lambda groups, mill: groups.split(mill, ["4-0"]),
        lambda groups, mill: groups.add(mill, ["99-0"]),
        lambda groups, mill: groups.add(mill, ["9" * 30]),
        lambda groups, mill: groups.join(["6-0", "6-0"]),
    ],
)
def test_a_step_that_makes_no_sense_is_refused_and_leaves_no_trace(run, step):
    with groups_of(run) as groups:
        with pytest.raises(foliolens.UsageError):
            step(groups, groups.largest(1)[0].id)
        assert groups.undo() is None


def test_a_damaged_file_of_decisions_is_reported_and_left_alone(run):
    (run / "group-decisions.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(foliolens.UsageError, match=r"group-decisions\.sqlite"):
        foliolens.group(run)
    assert (run / "group-decisions.sqlite").read_bytes() == b"not a database" * 100
