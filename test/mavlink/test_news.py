"""The warnings that reach the ground station."""

import threading
from concurrent.futures import ThreadPoolExecutor

from support.autopilot import Copter, Plane, Px4, fence_polygon
from support.link_bench import Bench, box, told

from minimax_nav import Status

WALL = fence_polygon(5002, box(-10, 10, -200, 200))


def warnings(autopilot):
    return [f"nav: {text}" for text in told(autopilot, severity=4)]


def test_a_warning_is_sent_whole_and_once_for_each_kind():
    copter, kinds = Copter(), ["it brakes at {:.2f} m/s², " + "and so on " * 6, "", "{:.1f} s late"]
    bench = Bench(copter)
    command = bench.runtime.feed.command
    bench.runtime.feed.command = lambda now: command(now)._replace(
        warning=kinds[int(now * 2) % 3].format(now)
    )
    bench.runtime.feed.held = lambda now, *hold: bench.runtime.feed.command(now).held(*hold)
    bench.run(100)
    first, second = warnings(copter)
    assert first == "nav: it brakes at 0.05 m/s2, " + "and so on " * 6
    assert second.endswith("s late")


def test_a_copter_that_does_worse_than_its_parameters_say_is_reported():
    class Overloaded(Copter):
        def accelerate(self, gap, seconds):
            self.push = gap * min(2, 0.8 / (abs(gap) or 1))

    bench = Bench(Overloaded(-70, -40), speed=10).engage().arrive()
    assert 1 <= len(warnings(bench.autopilot)) <= 2


def test_a_goal_that_the_fence_walls_in_is_reported_once_before_the_hand_over():
    copter = Copter(-70, -40)
    copter.fence = WALL
    Bench(copter).run(60)
    (text,) = warnings(copter)
    assert text.startswith("nav: goal (70, 40) is walled in")


def test_a_fence_that_is_uploaded_later_and_walls_the_goal_in_is_reported_when_it_arrives():
    bench = Bench(Copter(-70, -40))
    bench.run(5)
    bench.autopilot.fence = WALL
    assert bench.run(11, lambda: warnings(bench.autopilot))
    assert "is walled in" in warnings(bench.autopilot)[0]


def test_a_goal_with_no_room_for_this_planes_turn_is_reported_before_the_hand_over():
    plane = Plane(-700, -400)
    bench = Bench(plane, goal={"x": 990, "y": 990, "radius": 10})
    bench.run(3)
    (text,) = warnings(plane)
    assert "goal (990, 990) leaves a fixed wing no room" in text


def test_setpoints_go_on_while_the_goal_is_being_checked():
    gate = threading.Event()
    with ThreadPoolExecutor(1) as worker:
        worker.submit(gate.wait, 60)
        bench = Bench(Px4(-70, -40), worker=worker, settings={"fence": False}).engage()
        bench.run(5)
        gate.set()
    assert (bench.command.status, bench.autopilot.failsafes) == (Status.FLYING, 0)
