"""A report in headless Chromium, read as its user reads it: by its text and its pixels."""

import re
import shutil

import numpy as np
from playwright.sync_api import expect

from minimax_nav.report.palette import COLOURS

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The pixels of a map that have a colour, in metres.
FIND = """(canvas, hex) => {
  const { data, width, height } = canvas.getContext("2d", { willReadFrequently: true })
    .getImageData(0, 0, canvas.width, canvas.height);
  const [r, g, b] = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const [west, south, east, north] = canvas.dataset.shows.split(" ").map(Number);
  const found = [];
  for (let at = 0; at < data.length; at += 4) {
    const off = Math.abs(data[at] - r) + Math.abs(data[at + 1] - g) + Math.abs(data[at + 2] - b);
    if (off > 4 || data[at + 3] < 200) continue;
    const [x, y] = [((at / 4) % width) + 0.5, Math.floor(at / 4 / width) + 0.5];
    found.push(west + ((east - west) * x) / width, north - ((north - south) * y) / height);
  }
  return JSON.stringify(found.map((metres) => Math.round(100 * metres) / 100));
}"""


def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def plain(text):
    return " ".join(text.split())


def numbers(text):
    return [float(found) for found in re.findall(r"-?\d+(?:\.\d+)?", text.replace(",", ""))]


class Reader:
    """`complaints` has every console message, error, dialog, and request for another file."""

    def __init__(self, page):
        self.page, self.complaints, self._address = page, [], None
        page.set_default_timeout(120_000)
        complain = self.complaints.append
        page.on("console", lambda said: "willReadFrequently" in said.text or complain(said.text))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda what: complain(what))
        page.on("request", lambda sent: sent.url == self._address or complain(sent.url))

    def open(self, path):
        self._address = path.as_uri()
        self.page.goto(self._address)
        expect(self.page.locator("#slider")).to_be_enabled()
        return self

    def text(self, selector):
        return plain(self.page.locator(selector).inner_text())

    def tile(self, name):
        return self.text(f".tiles div:has(dt:text-is('{name}'))").removeprefix(f"{name} ")

    def table(self, name):
        """Its columns, by heading."""
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        rows = self.page.locator(f"#{name}-table tr").evaluate_all(cells)
        return {heading: column for heading, *column in zip(*rows, strict=True)}

    def slide(self, point):
        self.page.locator("#slider").fill(str(point))

    def press(self, selector):
        """A click that does not wait for frames to be drawn."""
        self.page.locator(selector).first.dispatch_event("click")

    def shows(self, canvas="#risk"):
        """West, south, east and north."""
        return np.array(self.page.get_attribute(canvas, "data-shows").split(), float)

    def places(self, colour, canvas="#risk"):
        found = self.page.locator(canvas).evaluate(FIND, COLOURS.get(colour, colour))
        return np.fromstring(found[1:-1], sep=",").reshape(-1, 2)

    def has(self, colour, place, within=2.0, canvas="#risk"):
        return bool((np.hypot(*(self.places(colour, canvas) - place).T) <= within).any())

    def colour_at(self, x, y):
        """The name of the commonest colour round a place on the risk map."""
        west, south, east, north = self.shows()
        found = self.page.locator("#risk").evaluate(
            """(canvas, [x, y]) => [...canvas.getContext("2d")
              .getImageData(x * canvas.width - 2, y * canvas.height - 2, 5, 5).data]""",
            [(x - west) / (east - west), (north - y) / (north - south)],
        )
        shade = "#" + bytes(np.median(np.reshape(found, (-1, 4)), 0)[:3].astype(np.uint8)).hex()
        return next((name for name, colour in COLOURS.items() if colour == shade), shade)

    def pixel(self, x, y):
        """Where the risk map has a place, once the map is in the middle of the window."""
        left, top, width, height, west, south, east, north = self.page.locator("#risk").evaluate(
            """canvas => {
              canvas.scrollIntoView({ block: "center" });
              const { left, top, width, height } = canvas.getBoundingClientRect();
              return [left, top, width, height, ...canvas.dataset.shows.split(" ").map(Number)];
            }"""
        )
        across, down = (x - west) / (east - west), (north - y) / (north - south)
        return left + width * across, top + height * down

    def hover(self, x, y):
        self.page.mouse.move(*self.pixel(x, y))
        return self.tip()

    def tip(self):
        return self.text(".tip:visible")

    def box(self, selector):
        """Left, top, right and bottom of a chart's mark."""
        edges = "m => { const b = m.getBBox(); return [b.x, b.y, b.x + b.width, b.y + b.height] }"
        return self.page.locator(selector).evaluate(edges)
