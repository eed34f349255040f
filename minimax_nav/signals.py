"""Ending a process that flies: a signal asks it to stop, and interrupts neither stop nor save."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SWITCH_INTERVAL = 0.0005  # seconds; how long a background thread may keep a callback waiting


@dataclass
class _State:
    finished: bool = False
    abandonable: bool = False
    problem: str = ""


_state = _State()


def finish(problem: str = "") -> None:
    """End the process's loop once the present callback returns. The first problem is kept."""
    _state.finished, _state.problem = True, _state.problem or problem


def finished() -> bool:
    return _state.finished


def first_problem() -> str:
    return _state.problem


@contextmanager
def signals_caught() -> Iterator[None]:
    """Around a process's whole work: a signal makes `finished` true, and interrupts nothing."""
    for number in SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # heed nohup
            signal.signal(number, _on_signal)
    sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        yield
    finally:
        # As it exits, the interpreter puts the fatal default back for a signal that is handled.
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)


@contextmanager
def abandonable() -> Iterator[None]:
    """Around slow work with nothing to save or stop: a signal then exits at once.

    An exception would not do, since numba's compiler swallows some and prints others.
    """
    before, _state.abandonable = _state.abandonable, True
    try:
        yield
    finally:
        _state.abandonable = before


def _on_signal(*_: object) -> None:
    if _state.abandonable:
        os._exit(0)
    _state.finished = True
