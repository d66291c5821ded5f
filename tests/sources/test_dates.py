import pytest

from foliolens.errors import UsageError
from foliolens.sources.dates import DateRange, iso_date, read_date


@pytest.mark.parametrize(
    "written",
    [
        "1867-03-21",
        "1867-3-21",
        "1867/03/21",
        "18670321",
        "18670321.0",
        "1867-03-21T00:00:00Z",
        "3/21/1867 12:00:00 AM",
        "21 March 1867",
        "21st of March, 1867",
        "Thursday, Mar. 21, 1867",
        "21-Mar-1867",
        "1867 March 21",
        "21. März 1867",
        "jeudi 21 mars 1867",
        "21 de marzo de 1867",
        "21.III.1867",
        "21.03.1867",
        "[21/3/1867]",
    ],
)
def test_a_day_is_read_however_it_is_written(written):
    assert iso_date(written) == "1867-03-21"


@pytest.mark.parametrize(
    ("written", "certain"),
    [
        ("March 1867", "1867-03"),
        ("3/1867", "1867-03"),
        ("1867-03-00", "1867-03"),
        ("1867.0", "1867"),
        ("1/2/1867", "1867"),
        ("01.08.1821", "1821-08-01"),
        ("2/2/1867", "1867-02-02"),
        ("1867-03-01/1867-03-08", "1867-03"),
        ("1850-1860", ""),
        ("c. 1867", ""),
        ("1867?", ""),
        ("1/2/67", ""),
        ("1867-02-30", ""),
        ("1867-21-03", ""),
        ("jui 1867", ""),
        ("n.d.", ""),
    ],
)
def test_only_what_is_certain_of_a_date_is_given(written, certain):
    assert iso_date(written) == certain


def test_a_range_leaves_out_only_what_cannot_lie_in_it():
    february = DateRange.parse("Feb 1860", "1860-02")
    assert len(read_date("1/2/1860")) == 2
    assert all(map(february.holds, ["1/2/1860", "1860", "1850-1870", "", "n.d."]))
    assert not any(map(february.holds, ["1/3/1860", "1 January 1860", "18600301", "1850 to 1859"]))


def test_an_ambiguous_end_of_a_range_is_refused():
    with pytest.raises(UsageError, match="1860-01-02 or 1860-02-01"):
        DateRange.parse("1/2/1860", None)


@pytest.mark.parametrize("written", ["1860s", "186-", "[186u]", "1860-69"])
def test_a_decade_is_read_as_catalogues_write_it(written):
    assert read_date(written) == read_date("1860-1869") != ()
