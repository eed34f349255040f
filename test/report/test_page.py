"""The report in headless Chromium. Every test also fails on a console message or a request."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from support.recordings import flown, mission, pilot_rows, samples, usual_run, write_csv

from minimax_nav.recording.csv_log import read_csv
from minimax_nav.recording.replay import replay
from minimax_nav.report.page import write_page, write_report
from minimax_nav.report.palette import COLOURS, RAMP
from minimax_nav.report.story import History, Maps, Story

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = '</title></script><img src=x onerror="alert(1)"><b>&amp; $title <!--'
# The pixels of a map that have a colour, as shares of the canvas from its south-west corner.
FIND = """(canvas, hex) => {
  const { data, width, height } = canvas.getContext("2d", { willReadFrequently: true })
    .getImageData(0, 0, canvas.width, canvas.height);
  const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const found = [];
  for (let at = 0; at < width * height; at++) {
    if (data[4 * at + 3] > 200 && wanted.every((v, n) => Math.abs(data[4 * at + n] - v) < 6)) {
      found.push((at % width) / width, 1 - at / width / height);
    }
  }
  return JSON.stringify(found);
}"""


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("these tests need Chromium on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    page, path, complaints = browser.new_page(), tmp_path / "report.html", []
    page.on("console", lambda m: "willReadFrequently" in m.text or complaints.append(m.text))
    for event in ("pageerror", "dialog"):
        page.on(event, complaints.append)
    page.on("request", lambda sent: sent.url == path.as_uri() or complaints.append(sent.url))

    def open_report(run=None, width=1200):
        """With no run, what the test has written to `tmp_path`."""
        if run:
            write_report(path, run)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        expect(page.locator("#slider")).to_be_enabled()
        return page

    yield open_report
    page.close()
    assert complaints == []


def places(page, canvas, colour):
    found = page.locator(canvas).evaluate(FIND, COLOURS.get(colour, colour))
    return np.fromstring(found[1:-1], sep=",").reshape(-1, 2)


def slide(page, point):
    page.locator("#slider").fill(str(point))


def test_the_slider_moves_the_track_and_grows_the_learned_map(show):
    run = flown(grid=[20, 20])[0]  # cells that the track cannot hide
    page, detection = show(run), int(run.flights[0].penalties.argmax())
    slide(page, detection - 1)
    expect(page.locator("#moment")).to_have_text(f"Flight 1 of 3 · {detection - 1} s")
    short = len(places(page, "#world", "track"))
    assert len(places(page, "#learned", "sensed")) == 0
    slide(page, len(run.flights[0].times) - 1)
    assert len(places(page, "#world", "track")) > 1.5 * short > 0
    assert len(places(page, "#learned", "sensed")) > 50


def test_the_cost_to_go_is_that_of_the_moment_with_east_to_the_right(show, tmp_path):
    story, (clear, walled) = Story.of_run(usual_run()), np.zeros((2, 40, 40))
    walled[28:36, 4:12] = 1e6
    history = History(story.navigator.mission.exemplars, np.zeros(1, bool))
    history.frames = {0: Maps(clear, clear, clear), 5: Maps(clear, clear, walled)}
    write_page(tmp_path / "report.html", story, history)
    page = show()
    slide(page, 4)
    before = len(places(page, "#cost", RAMP[-1]))
    slide(page, 5)
    dark = places(page, "#cost", RAMP[-1])
    assert len(dark) > before + 2000
    assert np.median(dark, axis=0) == pytest.approx([0.8, 0.25], abs=0.05)


def test_the_buttons_and_the_charts_choose_the_moment(show):
    page = show(usual_run())
    moment, slider = page.locator("#moment"), page.locator("#slider")
    expect(slider).to_have_value(str(samples(usual_run()) - 1))
    page.click("#back")
    expect(moment).to_contain_text("Flight 2")
    page.click("#time", position={"x": 70, "y": 100})
    expect(moment).to_contain_text("Flight 1")
    page.click("#forward")
    expect(moment).to_contain_text("Flight 2")
    slide(page, samples(usual_run()) - 3)
    page.click("#play")
    expect(slider).to_have_value(str(samples(usual_run()) - 1))
    expect(page.locator("#play")).to_have_text("Play")


def test_the_table_and_the_settings_give_the_runs_figures(show):
    run = usual_run()
    page = show(run)
    rows = [row.locator("td").all_text_contents() for row in page.locator("tr").all()[1:]]
    shown = [[float(cell) for cell in row[2:5]] for row in rows]
    true = [[flight.exposure, flight.time, flight.bound] for flight in run.flights]
    assert np.array(shown) == pytest.approx(np.array(true), abs=0.051)
    for name, value in {"seed": "7", "speed": "8", "wind": "[1, -0.5]"}.items():
        expect(page.locator(f"dt:text-is('{name}') + dd")).to_have_text(value)
    for mark in ("#exposure .exposure", "#time .arrived", "#bound .bound"):
        assert page.locator(mark).get_attribute("d").count("M") == 3


def test_a_name_full_of_markup_stays_text(show):
    run = usual_run()
    page = show(replace(run, scenario=replace(run.scenario, name=MARKUP)))
    assert page.locator("h1").text_content() == MARKUP
    assert page.title().startswith(MARKUP)
    assert page.locator("img, b").count() == 0


def test_known_zones_are_in_their_place_and_radars_move_and_switch_off(show):
    radar = {"x": 30, "y": 150, "radius": 15, "velocity": [5, 0], "off_at": 22}
    zone = {"x": 160, "y": 40, "radius": 25}
    page = show(flown(1, world={"radars": [radar]}, known_zones=[zone])[0])
    assert places(page, "#learned", "rule").mean(0) == pytest.approx([0.8, 0.25], abs=0.06)
    expect(page.get_by_text("known zone", exact=True)).to_be_visible()
    for point, east in ((0, 0.24), (20, 0.68)):
        slide(page, point)
        assert places(page, "#world", "radar").mean(0) == pytest.approx([east, 0.74], abs=0.05)
    slide(page, 21)
    assert len(places(page, "#world", "radar")) == 0


def test_on_a_small_phone_nothing_is_wider_than_the_screen(show):
    run = usual_run()
    page = show(replace(run, scenario=replace(run.scenario, name="long" * 30)), width=320)
    page.click("summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert all(each.bounding_box()["width"] > 270 for each in page.locator("canvas, svg").all())
    assert all(each.bounding_box()["height"] >= 44 for each in page.locator("button, input").all())


@pytest.mark.parametrize("rows", [pilot_rows(), pilot_rows()[:1]], ids=["a flight", "one pose"])
def test_a_replay_has_no_true_radars(show, tmp_path, rows):
    recording = read_csv(write_csv(tmp_path / "<b>log.csv", rows), mission(), 0.0)
    history = History(recording.mission.exemplars, recording.detections())
    story = Story.of_replay(replay(recording, watch=history.watch))
    write_page(tmp_path / "report.html", replace(story, notes=(MARKUP,)), history)
    page = show()
    expect(page.locator("h1")).to_have_text("<b>log.csv")
    expect(page.locator(".notes")).to_have_text(MARKUP)
    expect(page.get_by_text("true radar")).to_be_hidden()
    assert len(places(page, "#world", "radar")) == 0
    assert (len(places(page, "#learned", "sensed")) > 0) == (len(rows) > 1)


def test_the_true_zone_of_an_emitter_is_in_its_place(show):
    world = {"radars": [], "emitters": [{"x": 50, "y": 150, "power": -40}], "time_limit": 3}
    run, _ = flown(1, world=world, sensor={"threshold": -70})
    page = show(run)
    expect(page.get_by_text("true zone")).to_be_visible()
    expect(page.get_by_text("true radar")).to_be_hidden()
    assert places(page, "#world", "radar").mean(0) == pytest.approx([0.29, 0.74], abs=0.05)


def test_the_least_clearance_is_a_headline_and_each_flights_is_in_the_table(tmp_path):
    run = usual_run()
    flights = [replace(f, clearance=c) for f, c in zip(run.flights, (12.5, -3.25, 7), strict=True)]
    write_report(tmp_path / "report.html", replace(run, flights=tuple(flights)))
    page = (tmp_path / "report.html").read_text()
    assert "<dt>Least clearance</dt><dd>-3.25\N{NO-BREAK SPACE}m</dd>" in page
    assert "<td>12.5</td>" in page
