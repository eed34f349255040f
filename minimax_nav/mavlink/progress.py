"""Telling the pilot how the waypoints are going, and of a turn for home."""

from minimax_nav.guidance.command import Command, Hold, Status
from minimax_nav.guidance.navigator import Progress
from minimax_nav.mavlink.news import News
from minimax_nav.mission.waypoints import numbered


class ProgressReport:
    def __init__(self, news: News) -> None:
        self._news = news
        self._skipped: tuple[int, ...] = ()
        self._returning = ""
        self._under_way = False

    def tell(self, command: Command, progress: Progress) -> None:
        news, under_way = self._news, self._under_way
        if command.ended or command.hold is Hold.NOT_ENGAGED:
            self._under_way = False
        elif command.status is Status.FLYING:
            self._under_way = True
        begins = self._under_way and not (under_way or command.returning)
        if begins and 0 < progress.next < progress.total:
            news.announce(f"resuming at waypoint {progress.next + 1} of {progress.total}", False)
        elif under_way and (new := sorted({*progress.skipped} - {*self._skipped})):
            news.announce(f"skipped {numbered('waypoint', [index + 1 for index in new])}")
        if command.returning and not self._returning:
            news.announce(f"turning home: {command.returning}")
        if under_way and not self._under_way and command.hold is not Hold.NOT_ENGAGED:
            self._sum_up(progress)
        self._skipped, self._returning = progress.skipped, command.returning

    def _sum_up(self, progress: Progress) -> None:
        if progress.total:
            passed = progress.next - len(progress.skipped)
            line = f"{passed} of {progress.total} waypoints, {progress.flown:.0%} of the lines"
            self._news.announce(f"flew {line}", False)
