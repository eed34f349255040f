"""What both nodes put round their runtime: goals, views, services, sharing, and the log."""

import logging
from concurrent.futures import Future
from pathlib import Path
from time import monotonic, time

from minimax_nav.guidance.events import Reset
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.live import live_runtime
from minimax_nav.ros import progress
from minimax_nav.ros.settings import NO_MEMORY, HostSettings
from minimax_nav.ros.sharing import Peers
from minimax_nav.ros.storage import memory_path
from minimax_nav.ros.views import show_navigator
from minimax_nav.ros.wiring import Wiring

_SAID_BY_DIAGNOSTICS = "minimax_nav.mavlink.news"  # which logs each change of state


class Host:
    """Closing the `wiring` saves. Whatever is wired after this is closed before that."""

    def __init__(self, wiring: Wiring, mission: Mission, settings: HostSettings) -> None:
        _forward_log(wiring)
        name = wiring.node.get_fully_qualified_name()
        self.path: Path | None = memory_path(settings.memory, name, mission)
        self._named = bool(settings.memory)
        self._peers = Peers(wiring) if settings.share else None
        live = live_runtime(mission, self.path, settings.record, settings.share)
        self.runtime = runtime = wiring.enter_context(live)
        if self._peers:
            self._peers.join(runtime)
        wiring.trigger("~/save", self._save, f"saved {self.path}")
        wiring.trigger("~/reset", self._reset, "forgot all that was learned")
        show_navigator(wiring, runtime)
        self._announce(wiring, mission)

    @property
    def failure(self) -> str:
        """Why a memory file that was asked for by name is not up to date."""
        keeper = self.runtime.keeper
        return keeper.problem if keeper and self._named else ""

    def details(self, now: float) -> dict[str, object]:
        runtime = self.runtime
        ages, goal = runtime.feed.ages(now), runtime.navigator.goal
        peers = sorted({name.partition("#")[0] for name in runtime.sharing.peers})
        return {
            "pose age (s)": ages.pose,
            "penalty age (s)": ages.penalty,
            "goal": f"{goal.x:.10g}, {goal.y:.10g}",
            **progress.details(runtime.navigator, runtime.command),
            "engaged": runtime.navigator.engaged,
            "memory": self.path or NO_MEMORY,
            "sharing with": ", ".join(peers) if self._peers else "off",
        }

    def _save(self) -> "Future[str] | str":
        return self.runtime.save() or "there is no file to save to: see the parameter memory"

    def _reset(self) -> "Future[str] | str":
        self.runtime.take(Reset(monotonic()))
        return self.runtime.save() or ""

    def _announce(self, wiring: Wiring, mission: Mission) -> None:
        if mission.origin:
            place = f"{mission.origin.lat:.7f}, {mission.origin.lon:.7f}"
            wiring.log.info(f"taking x = y = 0 to be at {place}")
        if mission.zones:
            mission.zones.announce(wiring.log, mission.exemplars, mission.margin, time())
        for sentence in mission.left_out:
            wiring.log.warning(sentence)
        if loaded := self.runtime.began.memory:
            wiring.log.info(f"loaded {loaded.pass_count} passes from {self.path}")
        elif self.path:
            wiring.log.info(f"starting a new memory in {self.path}")
        elif not self._named:
            wiring.log.warning(
                "nothing learned will be kept, as the mission has no `origin` to tie it to the "
                "ground. Give one, or set the parameter memory if x = y = 0 never moves"
            )


class _ToRosLog(logging.Handler):
    def __init__(self, wiring: Wiring) -> None:
        super().__init__()
        self._log = wiring.log

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:
            self._log.error(record.getMessage())
        elif record.levelno >= logging.WARNING:
            self._log.warning(record.getMessage())
        elif record.name != _SAID_BY_DIAGNOSTICS:
            self._log.info(record.getMessage())


def _forward_log(wiring: Wiring) -> None:
    log, handler = logging.getLogger("minimax_nav"), _ToRosLog(wiring)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    wiring.callback(log.removeHandler, handler)
