from types import SimpleNamespace

import numpy as np
import pytest
from recorded import record_run

from foliolens.findings import Box, Finding, PageResult
from foliolens.sources.refs import PageRef
from foliolens.verse.evidence import VerseEvidence

MILL = """The miller woke before the light and climbed the creaking stair,
He set the wheel against the stream and sniffed the frosty air;
His daughter brought the barley down in sacks upon her back,
And all the geese came grumbling out along the muddy track.
By noon the meal lay warm and white, the carter's horse stood fed,
The baker's boy had whistled by with promises of bread;
But still the water would not rest, nor let the hopper sleep,
For there were other fields to grind, and other vows to keep."""
HARBOUR = """Seven ships went out from harbour when the moon was lying low,
With a cargo full of timber and a sky that threatened snow;
Only one returned at Easter, with her canvas torn away,
And the widows lit their candles at the entrance to the bay.
Now the gulls inherit silence where the captains used to meet,
And the grass is growing thickly through the cobbles of the street."""
ORCHARD = """Under my grandmother's apple trees, heavy with August rain,
I counted the wasps in the windfall fruit, and counted them over again;
Nobody called me home to tea, nobody rang the bell,
So what I learned in the orchard then I never was asked to tell."""


@pytest.fixture(scope="session")
def poems():
    """Written for these tests."""
    return SimpleNamespace(mill=MILL, harbour=HARBOUR, orchard=ORCHARD)


@pytest.fixture
def chance():
    return np.random.default_rng(0)


@pytest.fixture
def scan_texts(tmp_path):
    """Adds a page for each name to a run, with its poems one below another."""

    def scan(pages, *, shift=0, dates=None, **how):
        recorded = []
        for name, texts in pages.items():
            path = tmp_path / f"{name}.png"
            if not path.exists():
                path.write_text(name)
            record = {"date": dates[name]} if dates and name in dates else {}
            findings = tuple(
                Finding("verse", 0.9, Box(10 + shift, 200 * row, 300, 150), VerseEvidence(text=text))
                for row, text in enumerate(texts)
            )
            ref = PageRef(path.name, str(path), record=record, fingerprint="1")
            page = {"source": path.name, "width": 900, "height": 900, "record": record, "findings": findings}
            recorded.append((ref, PageResult(analysis="verse", model=f"verse-default@{shift}", **page)))
        return record_run(tmp_path / "run", recorded, **how)

    return scan
