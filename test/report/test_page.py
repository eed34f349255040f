"""The report in headless Chromium. Every test also fails on a console message or a request."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect, sync_playwright
from support.browser import FLAGS, Reader, chromium, numbers, plain
from support.recordings import flown, pilot_rows, usual_run
from support.stories import box, of_rows, of_run

from minimax_nav.guidance.command import Hold
from minimax_nav.mission.mission import Origin
from minimax_nav.report.page import write_page
from minimax_nav.report.palette import RAMP
from minimax_nav.report.story import Maps
from minimax_nav.zones.geo import to_lat_lon, to_local

MARKUP = '</title></script><img src=x onerror="alert(1)"><b>&amp; $title <!--'
ORIGIN = {"lat": 47, "lon": 8}
GRID = [20, 20]
DISC = {"x": 60, "y": 130, "radius": 22}
WAYPOINTS = [{"x": x, "y": y} for x, y in ((40, 50), (160, 50), (160, 110), (40, 110), (40, 170))]


@cache
def survey():
    """A radar covers the fourth waypoint."""
    world = {"radars": [{"x": 40, "y": 110, "radius": 22}], "wind": [0, 0], "gust": 0}
    return flown(1, world=world, waypoints=WAYPOINTS, endurance=300)[0]


def log_rows():
    """Due east, through a zone that reads -60 at its middle, a known zone and the area's edge."""
    return [(t, 4 + 8 * t, 100, -60 - min(abs(t - 12) * 3, 30)) for t in range(60)]


def log(folder):
    changes = {"origin": ORIGIN, "known_zones": [box(150, 80, 170, 130), DISC], "grid": GRID}
    return of_rows(folder / "log.csv", log_rows(), sensor={"threshold": -70}, **changes)


def patchy(folder):
    """No pose from 5 s to 10 s, and no reading from 14 s on."""
    rows = [(t, 4 + 8 * t, 100, 0 if t < 14 else "") for t in range(23) if not 5 < t < 10]
    return of_rows(folder / "patchy.csv", rows, grid=GRID)


@pytest.fixture(scope="module")
def browser():
    if not chromium():
        pytest.skip("these tests need Chromium on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=FLAGS)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The file of a report that several tests read, written once."""
    folder = tmp_path_factory.mktemp("reports")
    makers = {
        "usual": lambda: of_run(usual_run()),
        "survey": lambda: of_run(survey()),
        "log": lambda: log(folder),
        "patchy": lambda: patchy(folder),
    }

    @cache
    def written(name):
        write_page(folder / f"{name}.html", *makers[name]())
        return folder / f"{name}.html"

    return written


@pytest.fixture(scope="module")
def desktop(browser):
    return Reader(browser.new_page(viewport={"width": 1100, "height": 700}))


@pytest.fixture
def show(browser, desktop, pages, tmp_path):
    readers = [desktop]

    def open_report(*told, clock=False, **device):
        """`told` is the name of a shared report, or a story and its history."""
        if len(told) == 2:
            write_page(tmp_path / "report.html", *told)
        if clock or device:
            readers.append(Reader(browser.new_page(**device)))
        if clock:
            readers[-1].page.clock.install(time=0)
            readers[-1].page.clock.pause_at(3600)
        return readers[-1].open(tmp_path / "report.html" if len(told) == 2 else pages(*told))

    desktop.complaints.clear()
    yield open_report
    for reader in readers[1:]:
        reader.page.close()
    assert [complaint for reader in readers for complaint in reader.complaints] == []


def with_flights(run, **columns):
    """The run, with these values in its flights."""
    changes = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    flights = (replace(flight, **each) for flight, each in zip(run.flights, changes, strict=True))
    return replace(run, flights=tuple(flights))


def test_it_leads_with_the_finish_the_hard_limits_and_the_zones(show):
    reader, run = show("usual"), usual_run()
    assert reader.page.locator("h2").all_inner_texts()[:3] == [
        "Did it finish?",
        "Was a hard limit broken?",
        "Where are the zones?",
    ]
    assert reader.text("#finish p") == "Yes: all 3 flights arrived"
    assert reader.text("#limits p") == "No"
    least = min(flight.clearance for flight in run.flights)
    assert numbers(reader.text("#limits li"))[0] == pytest.approx(least, abs=0.051)
    assert reader.text("#where p") == "1 zone found"
    assert np.hypot(*np.subtract(numbers(reader.text("#where li small")), 100)) < 28


def test_hovering_a_detection_gives_its_place_time_and_reading(show):
    reader = show("log")
    lat, lon = to_lat_lon(Origin(**ORIGIN), 100, 100)
    assert reader.hover(100, 101) == (
        f"Flight 1 of 1 · 12.0 s 100.0 m east, 100.0 m north lat {lat:.6f}, lon {lon:.6f} "
        "reading -60: in a zone"
    )
    assert reader.hover(28, 100).endswith("reading -87: clear")
    reader.page.mouse.dblclick(*reader.pixel(100, 100))
    assert reader.text("#moment") == "Flight 1 of 1 · 12.0 s"


def test_latitude_and_longitude_are_right_far_from_the_origin_and_over_the_date_line(
    show, tmp_path
):
    origin, area = {"lat": -71, "lon": 179}, {"x": [3e5, 3e5 + 200], "y": [-4e5, -4e5 + 200]}
    goal = {"x": 3e5 + 180, "y": -4e5 + 180, "radius": 12}
    rows = [(0, 3e5 + 20, -4e5 + 30, 0)]
    reader = show(*of_rows(tmp_path / "a.csv", rows, origin=origin, area=area, goal=goal))
    lat, lon = to_lat_lon(Origin(**origin), *rows[0][1:3])
    assert lon < 0
    assert f"lat {lat:.6f}, lon {lon:.6f}" in reader.text("#readout")


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans_every_map(show):
    reader = show("log")
    mouse, whole, at = reader.page.mouse, reader.shows(), reader.pixel(100, 100)
    mouse.click(*at)
    mouse.wheel(0, -100)
    expect(reader.page.locator("#maps")).to_have_class(re.compile("zoomed"))
    assert np.ptp(reader.shows()[::2]) < np.ptp(whole[::2]) / 1.5
    assert reader.pixel(100, 100) == pytest.approx(at, abs=3)
    before = [reader.shows(canvas) for canvas in ("#risk", "#cost")]
    to = reader.pixel(110, 100)
    mouse.down()
    mouse.move(*to)
    mouse.up()
    for canvas, was in zip(("#risk", "#cost"), before, strict=True):
        assert reader.shows(canvas) - was == pytest.approx([-10, 0, -10, 0], abs=1)
    reader.press("#zoom-all")
    assert reader.shows() == pytest.approx(whole)


def test_the_keyboard_alone_reaches_a_detection_and_moves_the_map(show):
    reader = show("log")
    keys, whole = reader.page.keyboard, reader.shows()
    reader.page.focus("#next-event")
    keys.press("Enter")
    assert "Sensed a zone over 7.00 s; worst reading -60" in reader.text("#readout")
    spoken = plain(reader.page.get_attribute("#slider", "aria-valuetext"))
    assert "9.0 s, 76.0 m east, 100.0 m north, lat 47.0009" in spoken
    for key in ("Tab", "Tab", "Tab", "Tab", "+", "+"):
        keys.press(key)
    close = reader.shows()
    assert close[2] - close[0] == pytest.approx((whole[2] - whole[0]) / 4)
    reader.slide(20)
    reader.page.focus("#risk")
    for _ in range(16):
        keys.press("Shift+ArrowLeft")
    assert reader.shows()[0] < close[0] - 30
    for _ in range(5):
        if "reading" not in reader.text("#spoken"):
            keys.press("ArrowLeft")
    assert re.search(
        r"Flight 1 of 1 · \d+\.0 s.*m north.*lat 47.*reading -", reader.text("#spoken")
    )


def test_on_a_small_phone_a_tap_asks_a_pinch_zooms_and_nothing_is_too_wide(show, tmp_path):
    story, history = log(tmp_path)
    story = replace(story, title="long" * 30, sensor="long" * 30)
    story = replace(story, flights=story.flights * 2, goals=story.goals * 2)
    reader = show(story, history, viewport={"width": 320, "height": 640}, has_touch=True)
    page, whole = reader.page, reader.shows()
    x, y = reader.pixel(100, 100)
    page.touchscreen.tap(x, y + 8)
    assert "reading -60: in a zone" in reader.tip()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    sizes = "all => all.map(e => e.getBoundingClientRect()).map(b => [b.width, b.height])"
    pictures = np.array(page.locator("canvas, svg:visible").evaluate_all(sizes))
    assert pictures[:, 0].min() > 270
    assert np.min(page.locator(":is(button, input, select):visible").evaluate_all(sizes)) >= 44
    touch = page.context.new_cdp_session(page)
    for kind, gap in (("touchStart", 20), ("touchMove", 40), ("touchMove", 60), ("touchEnd", 0)):
        fingers = [{"x": x + side * gap, "y": y} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(page.locator("#maps")).to_have_class(re.compile("zoomed"))
    assert np.ptp(reader.shows()[::2]) < np.ptp(whole[::2]) / 1.4


def test_a_table_lists_the_learned_zones_and_they_download_as_geojson(show):
    reader = show("log")
    table = reader.table("zone")
    (east,), (north,), (lat,), (lon,) = (
        map(float, table[name]) for name in ("East (m)", "North (m)", "Latitude", "Longitude")
    )
    assert (east, north) == pytest.approx((100, 100), abs=8)
    assert to_local(Origin(**ORIGIN), lat, lon) == pytest.approx((east, north), abs=0.2)
    with reader.page.expect_download() as download:
        reader.page.get_by_text("Download as GeoJSON").click()
    assert download.value.suggested_filename == "zones.geojson"
    (feature,) = json.loads(download.value.path().read_text())["features"]
    assert shapely.geometry.shape(feature["geometry"]).contains(shapely.Point(lon, lat))
    whole = reader.shows()
    reader.press("#zone-table button")
    close = reader.shows()
    ring = [to_local(Origin(**ORIGIN), b, a) for a, b in feature["geometry"]["coordinates"][0]]
    filled = np.ptp(ring, axis=0) / [np.ptp(close[::2]), np.ptp(close[1::2])]
    assert np.ptp(close[::2]) < np.ptp(whole[::2]) and 0.5 < filled.max() < 0.7
    assert close[0] < 72 < 128 < close[2]


def test_the_headline_gives_the_total_exposure_and_how_many_flights_had_any(show):
    reader = show(*of_run(with_flights(usual_run(), exposure=(0, 12.5, 0))))
    assert reader.tile("Exposure").startswith("12.5 s in all: 1 of 3 flights exposed")


def test_a_breach_has_a_headline_a_mark_and_the_true_track(show):
    reader = show("log")
    assert reader.text("#limits p") == "Yes: it left the area, and entered a known zone"
    left, entered = map(plain, reader.page.locator("#limits li").all_inner_texts())
    assert left.startswith("Left the area, by up to 276.0 m Flight 1 at 24.5 s · 200.0 m east")
    assert entered.startswith("Entered a known zone, by up to 6.00 m Flight 1 at 18.3 s · 150.0 m")
    assert [reader.has("fault", (x, 100), 6) for x in (150, 175, 200)] == [True, False, True]
    assert reader.places("track")[:, 0].max() > 460
    reader.press("#limits button")
    assert reader.text("#moment") == "Flight 1 of 1 · 24.5 s"
    assert "Left the area" in reader.tip()


def test_gaps_and_a_silent_sensor_are_drawn_and_counted_as_unknown(show):
    reader = show("patchy")
    assert reader.tile("Exposure").startswith("unknown")
    assert reader.tile("Not measured").startswith("10.0 s")
    assert reader.text("#where p") == "None found, but not all was measured"
    assert reader.text("#limits p") == "Not where the track is known"
    assert "5.0 s Unknown for 4.00 s: a gap in the positions" in reader.text("#events")
    assert "16.0 s Unknown for 6.00 s: no reading" in reader.text("#events")
    for x, measured in ((25, True), (65, False), (100, True), (160, False)):
        assert reader.has("track", (x, 100)) == measured != reader.has("muted", (x, 100))
    assert reader.page.get_attribute("#reading .unknown", "d").count("M") == 2
    assert reader.page.get_attribute("#reading .values", "d").count("M") == 2
    assert reader.hover(160, 104.5).endswith("unexplored")


def test_known_zones_have_their_true_outlines_and_the_least_clearance_is_marked(show, tmp_path):
    triangle = {"polygon": [[120, 30], [183, 30], [120, 87]]}
    fence = box(-5, 12, 205, 205) | {"inclusion": True}
    zones = [DISC, triangle, fence]
    reader = show(*of_rows(tmp_path / "a.csv", pilot_rows()[2:], known_zones=zones, grid=GRID))
    hatched = shapely.points(reader.places("rule"))
    shapes = shapely.Point(60, 130).buffer(22), shapely.Polygon(triangle["polygon"])
    allowed = shapely.box(-5, 12, 205, 205).difference(shapely.union_all(shapes))
    assert not shapely.contains(allowed.buffer(-1), hatched).any()
    for shape in (*shapes, shapely.box(0, 0, 200, 12)):
        drawn = shapely.multipoints(hatched[shapely.contains(shape, hatched)]).convex_hull
        assert drawn.area > 0.85 * shape.area
    assert reader.text("#limits li").startswith(
        "Least clearance: 7.50 m from a known zone Flight 1 at 5.0 s · 60.0 m east, 100.5 m north"
    )
    assert "Least clearance: 7.50 m" in reader.hover(60, 100.5)


def test_a_flight_that_did_not_arrive_gives_its_hold_and_where_and_when_it_began(show):
    run = flown(1, world={"time_limit": 12})[0]
    (flight,) = run.flights
    held = (command.held(Hold.NO_ROUTE, MARKUP) for command in flight.commands[7:])
    reader = show(*of_run(with_flights(run, commands=[(*flight.commands[:7], *held)])))
    x, y = flight.track[7]
    assert reader.text("#finish p") == "No: it did not arrive"
    assert reader.text("#finish li div") == (
        f"Held for 5.00 s, as there was no way to go (no route: {MARKUP}) "
        f"Flight 1 at 7.0 s · {x:.1f} m east, {y:.1f} m north"
    )
    assert reader.has("fault", (x, y), 4)
    reader.press("#finish button")
    assert reader.text("#moment") == "Flight 1 of 1 · 7.0 s"
    assert MARKUP in reader.tip()
    assert MARKUP in reader.text("#events .cause")
    assert reader.page.locator("img, b").count() == 0


def test_play_repeats_the_chosen_flight_at_the_chosen_speed(show):
    reader = show("usual", clock=True, viewport={"width": 400, "height": 400})
    page = reader.page
    reader.press("#play")
    assert reader.text("#moment") == "Flight 1 of 3 · 0.0 s"
    reader.press("#forward")
    end = reader.text("#moment")
    assert end.startswith("Flight 2")
    page.select_option("#speed", "2", force=True)
    reader.press("#play")
    assert reader.text("#moment") == "Flight 2 of 3 · 0.0 s"
    page.clock.fast_forward(2100)
    assert reader.text("#moment") == "Flight 2 of 3 · 4.0 s"
    page.select_option("#speed", "10", force=True)
    page.clock.fast_forward(1000)
    assert reader.text("#moment") == "Flight 2 of 3 · 14.0 s"
    page.clock.fast_forward(60_000)
    assert (reader.text("#moment"), reader.text("#play")) == (end, "Play")


def test_the_event_buttons_step_through_the_listed_events(show):
    reader = show("log")
    listed = [plain(each) for each in reader.page.locator("#events time").all_inner_texts()]
    assert listed == ["9.0 s", "18.3 s", "24.5 s", "59.0 s"]
    for button, times in (("#next-event", listed), ("#previous-event", listed[-2::-1])):
        for time in times:
            reader.press(button)
            assert reader.text("#moment").endswith(f"· {time}")
            assert reader.text("#events .now time") == time


def test_the_slider_and_the_table_keep_one_clock(show):
    reader, run = show("usual"), usual_run()
    times = reader.table("flight")["Time (s)"]
    assert list(map(float, times)) == pytest.approx([f.time for f in run.flights], abs=0.051)
    assert any(flight.time < np.ptp(flight.times) - 0.1 for flight in run.flights)
    for index, time in enumerate(times):
        reader.page.select_option("#scope", str(index))
        assert reader.text("#moment").startswith(f"Flight {index + 1} of 3 · {time} s")
        reader.press("#events .end button")
        assert reader.text("#moment") == f"Flight {index + 1} of 3 · {time} s"


def test_every_word_of_the_trade_is_replaced_or_explained(show):
    reader = show("usual")
    explained = reader.text("#words").lower()
    reader.page.locator("#words, .settings").evaluate_all("all => all.forEach(e => e.remove())")
    labels = reader.text("body").lower()
    for word in ("presumed", "cost-to-go", "setback", "bound"):
        assert word in explained
        assert word not in labels
    for word in ("exposure", "clearance", "promised time", "zone likely", "unexplored"):
        assert word in explained
        assert word in labels


def test_the_reading_is_drawn_against_its_threshold_and_a_click_picks_the_moment(show):
    reader = show("log")
    left, top, right, bottom = reader.box("#reading .values")
    threshold = reader.box("#reading .limit")[1]
    assert (threshold - top) / (bottom - top) == pytest.approx(10 / 30, abs=0.01)
    assert reader.text("#threshold") == "above -70"
    assert reader.box("#reading .danger")[3] == pytest.approx(threshold)
    reader.page.click("#reading", position={"x": left + (right - left) * 12 / 59, "y": 50})
    assert "reading -60" in reader.text("#readout")


def test_the_risk_map_tells_clear_ground_from_unexplored_as_the_flight_goes_on(show):
    reader = show("patchy")
    for _ in range(2):
        reader.press("#zoom-in")
    assert reader.hover(100, 103).endswith("north explored: clear")
    assert reader.hover(100, 115).endswith("north unexplored")
    assert [reader.colour_at(100, y) for y in (103, 115)] == ["paper", "unexplored"]
    reader.slide(3)
    assert reader.hover(100, 103).endswith("north unexplored")
    assert reader.colour_at(100, 103) == "unexplored"


def test_the_track_is_marked_where_the_safety_filter_stepped_in(show):
    run = flown(1, world={"radars": [], "time_limit": 16})[0]
    (flight,) = run.flights
    commands = tuple(c._replace(filtered=5 <= n < 8) for n, c in enumerate(flight.commands))
    reader = show(*of_run(with_flights(run, commands=[commands])))
    marked = reader.places("filter")
    assert [marked.min(0), marked.max(0)] == pytest.approx(flight.track[[5, 8]], abs=3)
    assert reader.tile("Safety filter").startswith("3 commands")
    assert "5.0 s The safety filter stepped in over 3.00 s" in reader.text("#events")
    assert np.ptp(reader.box("#reading .filter")[::2]) == pytest.approx(
        np.ptp(reader.box("#reading .limit")[::2]) * 3 / 16, abs=1
    )


def test_a_survey_shows_waypoints_flown_and_skipped_and_the_endurance_margin(show):
    reader, (flight,) = show("survey"), survey().flights
    assert flight.skipped == [4]
    assert reader.text("#finish p") == "Yes: it arrived, but not by every waypoint"
    assert reader.tile("Waypoints") == f"4 flown 1 skipped; {flight.lines:.0%} of the lines flown"
    assert "Waypoint 4: skipped" in reader.hover(40, 110)
    assert "Waypoint 2: flown" in reader.hover(160, 50)
    assert reader.has("fault", (40, 110)) and reader.has("goal", (160, 50))
    assert numbers(reader.tile("Endurance margin")) == pytest.approx([flight.margin], abs=0.051)
    margins = [command.margin for command in flight.commands]
    (_, top, _, bottom), zero = reader.box("#margin .values"), reader.box("#margin .limit")[1]
    assert (zero - bottom) / (zero - top) == pytest.approx(min(margins) / max(margins), abs=0.01)
    reader.slide(2)
    assert "Waypoint 2: not reached" in reader.hover(160, 50)
    assert numbers(reader.text("#readout"))[-1] == pytest.approx(margins[2], abs=1.1)


def test_the_slider_moves_the_track_and_grows_the_learned_map(show):
    reader = show("log")
    reader.slide(5)
    assert len(reader.places("sensed", "#world")) == 0
    assert reader.places("track", "#world")[:, 0].max() == pytest.approx(44, abs=12)
    before = len(reader.places("sensed"))
    reader.slide(20)
    assert reader.places("track", "#world")[:, 0].max() > 135
    assert len(reader.places("sensed")) > before + 400
    assert re.search(r"chance of a zone (9\d|100)%", reader.hover(95, 108))


def test_the_cost_to_go_is_that_of_the_moment_with_east_to_the_right(show):
    (story, history), (clear, walled) = of_run(usual_run()), np.zeros((2, 40, 40))
    walled[28:36, 4:12] = 1e6
    history.frames = {0: Maps(clear, clear, clear), 5: Maps(clear, clear, walled)}
    reader = show(story, history)
    reader.slide(3)
    assert len(reader.places(RAMP[-1], "#cost")) == 0
    reader.slide(7)
    dark = reader.places(RAMP[-1], "#cost")
    assert [*dark.min(0), *dark.max(0)] == pytest.approx([140, 20, 180, 60], abs=2)


def test_the_charts_the_table_and_the_settings_give_the_runs_figures(show):
    reader, run = show("usual"), usual_run()
    table = reader.table("flight")
    for name, score in (
        ("Exposure", "exposure"),
        ("Promised", "bound"),
        ("Clearance", "clearance"),
    ):
        (column,) = (cells for heading, cells in table.items() if heading.startswith(name))
        true = [getattr(flight, score) for flight in run.flights]
        assert list(map(float, column)) == pytest.approx(true, abs=0.051)
    for name, value in {"seed": "7", "speed": "8", "wind": "[1, -0.5]"}.items():
        assert reader.text(f"dt:text-is('{name}') + dd") == value
    for mark in ("#exposure .exposure", "#time .arrived", "#bound .bound"):
        assert reader.page.get_attribute(mark, "d").count("M") == 3
    reader.press("#back")
    assert reader.text("#moment").startswith("Flight 2")
    reader.page.click("#time", position={"x": 70, "y": 100})
    assert reader.text("#moment").startswith("Flight 1")


def test_markup_in_a_name_a_note_or_a_sensor_stays_text(show, tmp_path):
    story, history = of_rows(tmp_path / "log.csv", pilot_rows()[:1])
    texts = {"title": MARKUP, "sensor": MARKUP, "notes": (MARKUP,), "labels": (MARKUP,)}
    reader = show(replace(story, **texts), history)
    for selector in ("h1", ".notes", "figure:has(#reading) small"):
        assert reader.text(selector) == MARKUP
    assert reader.page.title().startswith(MARKUP)
    assert reader.table("flight")["Notes"][0].startswith(MARKUP)
    assert reader.page.locator("img, b").count() == 0
    assert "true radar" not in reader.text("main")


def test_true_radars_move_and_switch_off(show):
    radar = {"x": 30, "y": 150, "radius": 15, "velocity": [5, 0], "off_at": 22}
    reader = show(*of_run(flown(1, world={"radars": [radar]})[0]))
    assert "true radar" in reader.text("main")
    for point in (0, 15, 25):
        reader.slide(point)
        time, found = 1 + numbers(reader.text("#moment"))[2], reader.places("radar")
        if point < 25:
            assert (found.min(0) + found.max(0)) / 2 == pytest.approx([30 + 5 * time, 150], abs=2)
    assert len(found) == 0


def test_the_true_zone_of_an_emitter_is_in_its_place(show):
    world = {"radars": [], "emitters": [{"x": 50, "y": 150, "power": -40}], "time_limit": 3}
    reader = show(*of_run(flown(1, world=world, sensor={"threshold": -70})[0]))
    assert "true zone" in reader.text("main")
    assert "true radar" not in reader.text("main")
    assert reader.places("radar").mean(0) == pytest.approx([50, 150], abs=6)
