"""The review app with 100,000 findings, in Chromium: python -m benchmarks.review

Each page is a link to one of the real NDNP scans, so every crop is cut from a 33 MP JPEG 2000.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.inputs import verse_run

PAGES = 50_000
DECISIONS, GLANCE_MS = 20, 150
"""Crops go on loading in the glance between two keys."""
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
QUERIES = {
    "most doubtful first": "findings?sort=doubt",
    "one title and ten years": "findings?title=Title+7&since=1850&until=1859",
    "a word of the text": "findings?words=nightingale",
    "a word that no text has": "findings?words=telegraphy",
    "the counts beside the filters": "findings/counts?",
    "pages with no findings": "pages?show=empty",
}

_CARDS_LISTED = "() => document.querySelector('.card') && performance.now()"
_SCREENS_READY = """([screens, sharp]) => {
    const near = [...document.querySelectorAll('.card img')]
        .filter(image => image.getBoundingClientRect().top < screens * innerHeight);
    const ready = image => image.classList.contains('loaded')
        && (!sharp || image.complete && image.currentSrc.includes('size=560'));
    return near.length && near.every(ready) && performance.now();
}"""
_TIMED_DECISION = """() => new Promise(resolve => {
    const [start, status] = [performance.now(), document.getElementById('saved')];
    document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'a', bubbles: true}));
    new MutationObserver(() => status.dataset.status === 'saved' && resolve(performance.now() - start))
        .observe(status, {attributes: true});
})"""


@contextmanager
def _app(run: Path) -> Iterator[tuple[str, Callable[[], float]]]:
    """Its address, and the CPU milliseconds that it has used since that was last asked."""
    command = [sys.executable, "-m", "foliolens", "review", str(run), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as app:
        process, used = psutil.Process(app.pid), [0.0]

        def cpu_since() -> float:
            used.append(1000 * sum(process.cpu_times()[:2]))
            return used[-1] - used[-2]

        try:
            assert app.stdout
            yield app.stdout.readline().strip(), cpu_since
            print(f"the app's memory: {process.memory_info().rss / 1e6:.0f} MB")
        finally:
            app.terminate()


def _row(what: str, clock_ms: float, cpu_ms: float) -> None:
    print(f"{what:<50}{clock_ms:>9.0f}{cpu_ms:>12.0f}")


def measure(tab: Page, run: Path) -> None:
    def wait(condition: str, screens: int = 0, sharp: bool = True) -> float:
        waited = tab.wait_for_function(condition, arg=[screens, sharp], polling=20, timeout=300_000)
        return float(waited.json_value())

    print(f"{'':<50}{'clock ms':>9}{'app CPU ms':>12}")
    started = time.perf_counter()
    with _app(run) as (address, cpu_since):
        _row("the command prints its address", 1000 * (time.perf_counter() - started), cpu_since())
        tab.goto(address, wait_until="commit")
        _row("first screen: the cards", wait(_CARDS_LISTED), cards := cpu_since())
        _row("first screen: with every crop", wait(_SCREENS_READY, 1, False), cards := cards + cpu_since())
        _row("first screen: every crop sharp", wait(_SCREENS_READY, 1), cards := cards + cpu_since())
        _row("the next two screens' crops, unasked", wait(_SCREENS_READY, 3), cards + cpu_since())
        tab.wait_for_load_state("networkidle")
        cpu_since()
        decisions = []
        for _ in range(DECISIONS):
            decisions.append(tab.evaluate(_TIMED_DECISION))
            tab.wait_for_timeout(GLANCE_MS)
        _row(f"key to saved, median of {DECISIONS}, crops loading", float(np.median(decisions)), np.nan)
        _row("key to saved, slowest", max(decisions), np.nan)
        tab.close()
        base, _, token = address.partition("?")
        with httpx.Client(base_url=f"{base}api/runs/run/", trust_env=False, timeout=300) as client:
            cards = client.get(f"findings?sort=page&{token}").raise_for_status().json()
            time.sleep(3)  # The crops that were under way.
            cpu_since()
            started = time.perf_counter()
            for card in cards:
                action = {"verb": "reject", "version": card["page"]["version"], "key": card["place"]["key"]}
                client.post(f"pages/{card['page']['id']}/decisions?{token}", json=action).raise_for_status()
            _row(
                "a decision, mean",
                1000 * (time.perf_counter() - started) / len(cards),
                cpu_since() / len(cards),
            )
            for name, query in QUERIES.items():
                _row(
                    name,
                    1000 * client.get(f"{query}&{token}").raise_for_status().elapsed.total_seconds(),
                    cpu_since(),
                )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        run = verse_run(Path(folder), PAGES)
        print(f"{PAGES:,} pages; load {psutil.getloadavg()[0]:.1f}")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        measure(browser.new_page(viewport={"width": 1440, "height": 900}), run)


if __name__ == "__main__":
    main()
