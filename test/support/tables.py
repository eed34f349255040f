"""The reference table of a settings class, as the docs must hold it."""

from dataclasses import MISSING
from pathlib import Path
from typing import get_args, get_origin

from minimax_nav.settings import describe, plain

DOCS = Path(__file__).parents[2] / "docs"


def _allowed(kind, rule):
    if get_origin(kind) is not tuple:
        return rule.allowed(kind)
    first, *rest = get_args(kind)
    if rest == [...]:
        return "a list" + ", or the name of a file" * rule.or_file
    return f"a list of {1 + len(rest)}, each {_allowed(first, rule)}"


def _default(value):
    if value is MISSING:
        return ""
    if value is None or value == ():
        return "none"
    return f"`{str(value).lower() if isinstance(value, bool) else plain(value)}`"


def settings_table(cls, prefix=""):
    """Markdown. A key with an empty default must be given whenever its group is."""
    rows = [
        f"| `{entry.name}` | {entry.rule.doc} | {_default(entry.default)} "
        f"| {_allowed(entry.kind, entry.rule)} |"
        for entry in describe(cls, prefix)
    ]
    return "\n".join(["| Key | Meaning | Default | Allowed |", "|---|---|---|---|", *rows]) + "\n"


def assert_documented(page, cls, prefix=""):
    table = settings_table(cls, prefix)
    assert table in (DOCS / page).read_text(encoding="utf-8"), f"docs/{page} needs:\n{table}"
