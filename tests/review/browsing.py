"""What a person does in the browser, and what they wait to see."""

import os

from playwright.sync_api import expect
from review.made import HEIGHT, WIDTH

WAIT_MILLISECONDS = int(os.environ.get("BROWSER_WAIT_MS", "60000"))
"""Only a failing test waits so long."""

expect.set_options(timeout=WAIT_MILLISECONDS)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def settled(tab):
    """Once every key so far has had its effect."""
    tab.evaluate("import('/static/js/input.js').then(({ inTurn }) => new Promise(inTurn))")


def saved(tab):
    settled(tab)
    expect(tab.locator("#saved")).to_have_text("All saved")


def states(tab):
    return tab.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.state)")


def loaded(image):
    expect(image).to_be_visible()
    assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def grey_at(image, across, down):
    loaded(image)
    read = """(image, [across, down]) => {
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(image, -across * image.naturalWidth, -down * image.naturalHeight);
        return context.getImageData(0, 0, 1, 1).data[0];
    }"""
    return image.evaluate(read, [across, down])


def drag(tab, start, end):
    """Between two points of the page, in its pixels."""
    tab.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    frame = tab.locator(".sheet .whole").bounding_box()
    for (x, y), button in ((start, tab.mouse.down), (end, tab.mouse.up)):
        tab.mouse.move(
            frame["x"] + x * frame["width"] / WIDTH, frame["y"] + y * frame["height"] / HEIGHT, steps=2
        )
        button()


class Stall:
    """Holds back the requests that match a pattern, as a slow disk would, until the block ends."""

    def __init__(self, tab, pattern):
        self._tab, self._pattern, self._held = tab, pattern, []

    def __enter__(self):
        self._tab.route(
            self._pattern, lambda route: route.continue_() if self._held is None else self._held.append(route)
        )

    def __exit__(self, *error):
        held, self._held = self._held, None
        for route in held:
            route.continue_()
