"""Errors that a user can put right. Commands and nodes print them without a traceback."""


class InputError(ValueError):
    """A file, setting or argument is wrong. The message names it and what is allowed."""


class MissionError(InputError):
    """The mission, or a file that it names, is wrong."""


class GoalError(MissionError):
    """The goal is off the map, in a known zone, or walled in."""
