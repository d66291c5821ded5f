import codecs
import csv
import json
import re
from functools import partial
from itertools import combinations

import pytest
from PIL import Image
from recorded import record_run
from typer.testing import CliRunner

import foliolens
from datasets.reprints import parodied, spoiled, without_lines
from foliolens.cli.main import app
from foliolens.findings import Finding, PageResult
from foliolens.groups import candidates
from foliolens.groups.engine import ALONE, find_groups
from foliolens.sources.refs import PageRef
from foliolens.synthetic.newspaper import newspaper_page
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.reprints.grouping import Reprints


def outcome_of(*texts):
    return find_groups(Reprints(), [Reprints().sign_text(text) for text in texts], [""] * len(texts))


def firsts_of(*texts):
    return outcome_of(*texts).firsts.tolist()


def lines(text, *numbers):
    return "\n".join(text.split("\n")[number] for number in numbers)


def write_table(path, rows, header=("id", "text")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def test_reprints_are_found_through_bad_ocr_lost_lines_and_new_titles(poems, chance):
    damaged = spoiled(without_lines(poems.mill, 1 / 3, chance), 0.15, chance)
    retitled = "A COUNTRY MORNING.\n" + re.sub(r"(\w{3})(\w{3})", "\\1-\n\\2", poems.mill.upper())
    reordered = lines(poems.mill, 4, 5, 6, 7, 0, 1, 2, 3)
    assert firsts_of(poems.mill, poems.harbour, damaged, retitled, reordered) == [0, ALONE, 0, 0, 0]


def test_different_stanzas_of_one_poem_meet_through_a_whole_copy(poems):
    opening, close = lines(poems.mill, 0, 1, 2, 3), lines(poems.mill, 4, 5, 6, 7)
    assert firsts_of(opening, close) == [ALONE, ALONE]
    assert firsts_of(opening, close, poems.mill) == [0, 0, 0]


def test_clean_printings_that_were_cut_differently_are_one_poem(poems, chance):
    whole = "\n".join(vars(poems).values())
    pairs = [[without_lines(whole, 1 / 3, chance) for _ in range(2)] for _ in range(20)]
    assert sum(firsts_of(*pair) == [0, 0] for pair in pairs) >= 18


@pytest.fixture
def parody(poems):
    swaps = {
        "miller": "editor", "light": "dawn", "wheel": "type", "stream": "clock", "frosty": "dusty",
        "daughter": "printer", "barley": "copy", "sacks": "heaps", "geese": "clerks", "muddy": "office",
        "meal": "sheet", "carter's horse": "hungry press", "baker's": "paper", "bread": "news",
        "water": "public", "hopper": "fellow", "fields": "axes", "vows": "books",
    }  # fmt: skip
    return re.sub("|".join(swaps), lambda word: swaps[word[0]], poems.mill)


@pytest.mark.parametrize("share", [0, 0.03])
def test_a_parody_and_a_quotation_are_similar_but_not_the_same(poems, parody, chance, share):
    quoting = poems.harbour + "\n" + lines(poems.mill, 0, 1)
    outcome = outcome_of(
        *(spoiled(text, share, chance) for text in (poems.mill, parody, quoting, poems.orchard))
    )
    assert outcome.firsts.tolist() == [ALONE] * 4
    assert outcome.similar(0)["index"].tolist()[:2] == [1, 2]


@pytest.mark.parametrize("translate", [str, partial(codecs.encode, encoding="rot13")])
def test_rewriting_is_told_from_heavy_misreading_in_any_language(poems, chance, translate):
    source = " ".join(vars(poems).values())
    other = parodied(source, 1 / 2, source.split(), chance)
    texts = map(translate, (source, source, other))
    assert firsts_of(*(spoiled(text, 0.15, chance) for text in texts)) == [0, 0, ALONE]


def test_long_texts_are_matched_with_their_copies_and_excerpts(poems, chance):
    words = " ".join(vars(poems).values()).split()
    epic, other = ("\n".join(" ".join(chance.choice(words, 8)) for _ in range(400)) for _ in range(2))
    texts = (
        epic,
        spoiled(without_lines(epic, 0.2, chance), 0.05, chance),
        lines(epic, *range(300, 308)),
        other,
    )
    assert firsts_of(*texts) == [0, 0, 0, ALONE]


@pytest.mark.parametrize("all_pairs_up_to", [1, 200])
def test_excerpts_are_found_at_both_ends_of_an_epic(chance, monkeypatch, all_pairs_up_to):
    monkeypatch.setattr(candidates, "ALL_PAIRS_UP_TO", all_pairs_up_to)
    words = ["".join(chance.choice(list("etaoinshrdlucmfw"), 5)) for _ in range(3000)]
    epic = "\n".join(" ".join(line) for line in chance.choice(words, (5000, 7)))
    excerpts = (spoiled(lines(epic, *range(start, start + 8)), 0.03, chance) for start in (0, 4990))
    assert firsts_of(epic, *excerpts) == [0, 0, 0]


def test_a_known_poem_names_any_number_of_excerpts_that_share_nothing(chance):
    words = ["".join(chance.choice(list("etaoinshrdlucmfw"), 5)) for _ in range(3000)]
    stanzas = [" ".join(stanza) for stanza in chance.choice(words, (30, 30))]
    sign = Reprints().sign_text
    outcome = find_groups(Reprints(), list(map(sign, stanzas)), [""] * 30, {sign("\n".join(stanzas)): "Epic"})
    assert [outcome.name(index) for index in range(30)] == ["Epic"] * 30


def test_a_text_past_the_limit_is_refused_and_not_cut():
    with pytest.raises(foliolens.UsageError, match=r"'Sing Sing.*the limit is 500,000"):
        firsts_of("Sing " * 125_001)


def test_a_parody_does_not_join_a_much_printed_poem_through_one_lucky_pair(poems, chance):
    words, stanza = poems.harbour.split(), lines(poems.mill, *range(4))
    copies = [spoiled(without_lines(stanza, 1 / 4, chance), 0.03, chance) for _ in range(8)]
    parodies = [parodied(stanza, 0.4, words, chance) for _ in range(40)]
    unlike = [parody for parody in parodies if firsts_of(parody, stanza)[0] == ALONE]
    lucky = [parody for parody in unlike if any(firsts_of(parody, copy)[0] == 0 for copy in copies)]
    assert lucky
    assert all(firsts_of(parody, stanza, *copies)[0] == ALONE for parody in lucky)


def test_an_excerpt_that_opens_a_poem_and_its_parody_does_not_join_them(poems):
    opening = lines(poems.mill, 0, 1)[:100]
    parody = opening + "\n" + poems.harbour
    firsts = firsts_of(poems.mill, opening, parody, parody)
    assert firsts[0] != firsts[2] == firsts[3]


def test_one_clean_line_makes_no_reprint(poems):
    credit = "\nWritten for the Evening Telegraph, and not to be copied."
    texts = poems.mill, lines(poems.mill, 2), lines(poems.orchard, 0, 1) + credit, poems.harbour + credit
    assert firsts_of(*texts) == [ALONE] * 4


def test_a_couplet_on_its_own_does_not_join_its_poem_to_one_that_quotes_it(poems):
    couplet = lines(poems.mill, 2, 3)
    firsts = firsts_of(poems.mill, poems.mill, couplet, *[poems.orchard + "\n" + couplet] * 2)
    assert firsts[0] == firsts[1] != firsts[3] == firsts[4]


def test_a_text_made_of_two_poems_does_not_join_them(poems):
    medley = lines(poems.mill, 0, 1, 2, 3) + "\n" + lines(poems.harbour, 0, 1, 2, 3)
    firsts = firsts_of(poems.mill, poems.mill, medley, poems.harbour, poems.harbour)
    assert (firsts[0], firsts[1]) == (0, 0)
    assert firsts[3] == firsts[4] != 0


def test_a_box_around_two_whole_poems_does_not_join_their_reprints(poems):
    firsts = firsts_of(*[poems.mill] * 3, *[poems.harbour] * 3, poems.mill + "\n" + poems.harbour)
    assert firsts[:6] == [0, 0, 0, 3, 3, 3]


def test_other_scripts_and_accents_are_compared(poems, chance):
    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "".join(map(chr, range(0x430, 0x44A))))
    mill, harbour = (text.lower().translate(cyrillic) for text in (poems.mill, poems.harbour))
    accented = poems.orchard.replace("e", "é").replace("s", "\u017f")
    texts = mill, harbour, spoiled(mill, 0.05, chance), poems.orchard, accented
    assert firsts_of(*texts) == [0, ALONE, 0, 3, 3]


def test_stock_words_of_another_language_do_not_make_a_reprint(poems, chance):
    words = codecs.encode(" ".join(vars(poems).values()), "rot13").split()
    texts = [" ".join(chance.choice(words, 60)) for _ in range(40)]
    assert firsts_of(*texts) == [ALONE] * len(texts)


def test_texts_that_repeat_one_letter_or_have_none_are_handled():
    assert firsts_of("", "12 34", "a" * 50_000, "a" * 50_000, "Amen.", "Amen.")[:2] == [ALONE, ALONE]


def test_the_search_for_candidates_finds_damaged_copies_among_many(poems, chance, monkeypatch):
    monkeypatch.setattr(candidates, "ALL_PAIRS_UP_TO", 1)
    words = ["".join(chance.choice(list("etaoinshrdlu"), 5)) for _ in range(3000)]
    texts = [" ".join(chance.choice(words, chance.integers(30, 200))) for _ in range(150)]
    copies = [spoiled(text, 0.08, chance) for text in texts]
    assert firsts_of(*texts, *copies) == [*range(150)] * 2


def test_real_witnesses_are_grouped_by_poem(data):
    table = data / "verse" / "reprints.csv"
    with table.open(encoding="utf-8", newline="") as file:
        poems = [row["poem"] for row in csv.DictReader(file)]
    pairs = list(combinations(zip(poems, foliolens.group(table), strict=True), 2))
    grouped = [a == b for (a, one), (b, other) in pairs if one.group and one.group == other.group]
    assert sum(grouped) >= 0.99 * len(grouped)
    assert sum(grouped) >= 0.97 * sum(a == b for (a, _), (b, _) in pairs)


def test_a_run_that_holds_no_texts_has_its_poems_read_once(tmp_path):
    pixels, boxes = newspaper_page(seed=0)
    poem, pages = Finding("verse", 0.9, boxes[1], VerseEvidence()), []
    for number in (1, 2):
        Image.fromarray(pixels - number).save(path := tmp_path / f"{number}.bmp")
        size = {"width": pixels.shape[1], "height": pixels.shape[0]}
        result = PageResult(source=path.name, analysis="verse", model="old", findings=(poem,), **size)
        pages.append((PageRef(path.name, str(path)), result))
    run = record_run(tmp_path / "run", pages)
    first, second = foliolens.group(run)
    assert first.group == second.group is not None
    assert "orchard wears" in first.opening
    for path in tmp_path.glob("*.bmp"):
        path.unlink()
    assert list(foliolens.group(run)) == [first, second]


def test_the_command_lists_a_runs_reprints_by_paper_and_date(poems, scan_texts):
    run = scan_texts({"one": [poems.mill], "two": [poems.mill]}, dates={"two": "1859-02-21"})
    assert "two.png, 1859-02-21  The miller woke" in CliRunner().invoke(app, ["group", str(run)]).stdout


def test_the_command_says_so_when_a_run_has_no_findings(scan_texts):
    ended = CliRunner().invoke(app, ["group", str(scan_texts({"one": []}))])
    assert (ended.exit_code, "nothing to group" in ended.stdout, ended.stderr) == (0, True, "")


def test_the_command_prints_a_line_for_each_row_of_a_table(poems, tmp_path):
    table = write_table(tmp_path / "t.csv", [("a", poems.mill), ("007", ""), ("c", poems.mill[60:])])
    known = write_table(tmp_path / "k.csv", [("The Mill", poems.mill), ("Stub", "Oh!")], ("Title", "Text"))
    ended = CliRunner().invoke(app, ["group", str(table), "--known", str(known), "--json"])
    first, blank, last = map(json.loads, ended.stdout.splitlines())
    assert first["group"] == last["group"] is not None
    assert (first["name"], [other["id"] for other in first["similar"]]) == ("The Mill", ["c"])
    assert (blank["id"], blank["group"], blank["similar"]) == ("007", None, [])
    assert "'Stub'" in ended.stderr
    assert "2 in 1 group, 1 alone" in CliRunner().invoke(app, ["group", str(table)]).stdout


def test_paths_may_start_from_the_home_folder(poems, scan_texts, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    scan_texts({"one": [poems.mill], "two": [poems.mill]})
    write_table(tmp_path / "t.csv", [("The Mill", poems.mill)])
    assert [poem.name for poem in foliolens.group("~/run", known="~/t.csv")] == ["The Mill"] * 2
    assert [row.id for row in foliolens.group("~/t.csv")] == ["The Mill"]


def test_reading_a_table_shows_progress_and_loses_no_row(tmp_path):
    table, steps = write_table(tmp_path / "t.csv", [(row, "1" * 100_000) for row in range(9)]), {}

    def progress(items, description):
        steps[description] = len(items)
        return items

    assert len(list(foliolens.group(table, progress=progress))) == 9
    assert steps["Reading the table"] > 1


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (("id", "text"), [("a", "x"), ("a", "y")], "line 3: the id 'a' is used twice"),
        (("id", "text"), [("", "x")], "line 2: the `id` is blank"),
        (("name", "text"), [("a", "x")], "no column `id`"),
        (("id", "words"), [("a", "x")], "`text`"),
        (("id", "text"), [], "no rows"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, header, rows, message):
    with pytest.raises(foliolens.UsageError, match=message):
        foliolens.group(write_table(tmp_path / "t.csv", rows, header))
