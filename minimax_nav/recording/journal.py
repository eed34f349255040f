"""A runtime's own recording, as a `Recording`."""

from collections.abc import Iterator
from pathlib import Path

from minimax_nav.errors import InputError
from minimax_nav.guidance.news import Began, Commanded, Entry
from minimax_nav.mission.mission import Mission
from minimax_nav.recording.formats import JOURNAL_PROFILE
from minimax_nav.recording.journal_format import VERSION, from_json
from minimax_nav.recording.recording import Recording, RecordingError
from minimax_nav.recording.salvage import Damage, salvage_mcap


def read_journal(path: Path, mission: Mission | None = None) -> Recording:
    """`mission` replaces the recording's own. A damaged file is read up to the damage."""
    entries, damage = [], ""
    try:
        for entry in _entries(path, mission):
            entries.append(entry)
    except Damage as cause:
        damage = str(cause)
    except InputError as cause:
        raise RecordingError(f"{path}: {cause}") from None
    began = entries[0] if entries else None
    events = [entry for entry in entries if not isinstance(entry, Began | Commanded)]
    if not (isinstance(began, Began) and events):
        raise RecordingError(f"{path}: {damage or 'has nothing in it'}")
    seconds = events[-1].now - events[0].now
    note = f"The recording is incomplete: it {damage}. What can be read ends {seconds:.2f} s in."
    return Recording(
        path,
        [*events],
        began.mission,
        began.epoch,
        began.memory,
        {"events": "the runtime's own events"},
        (note,) if damage else (),
        answers=tuple(
            entry._replace(now=entry.now - events[0].now)
            for entry in entries
            if isinstance(entry, Commanded)
        ),
    )


def _entries(path: Path, mission: Mission | None) -> Iterator[Entry]:
    for number, message in enumerate(salvage_mcap(path), 1):
        try:
            profile, version, name = message.topic.type.split(".")
            if profile == JOURNAL_PROFILE and int(version) > VERSION:
                raise InputError(
                    f"is of format {version}, from a later release; allowed: {VERSION}"
                )
            yield from_json(name, message.data, mission)
        except InputError:
            raise
        except ValueError:
            raise Damage(f"is damaged at message {number:,}") from None
