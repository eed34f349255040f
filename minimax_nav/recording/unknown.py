"""The values that stand for "unknown" in a field, from the definitions that pymavlink ships."""

import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from pymavlink.dialects.v20 import ardupilotmega as mav

_DIALECTS = ("ardupilotmega", "common", "standard", "minimal")
_LIMITS = {
    f"{sign}INT{bits}_MAX": 2 ** (bits - (not sign)) - 1
    for sign in ("U", "")
    for bits in (8, 16, 32, 64)
}
# Older fields say it only in their description.
_IN_WORDS = re.compile(
    r"(-?\w+)(?::| if| for| =| when| means)(?: an?| the)? (?:invalid|unknown)"
    r"|[Ii]f unknown,? set to:? (-?\w+)"
)


@cache
def unknown_values(message: str, field: str) -> frozenset[float]:
    for dialect in _DIALECTS:
        definitions = ElementTree.parse(Path(mav.__file__).with_name(f"{dialect}.xml"))
        found = definitions.find(f"messages/message[@name='{message}']/field[@name='{field}']")
        if found is not None:
            words = [found.get("invalid", "").strip("[]:")]
            words += ["".join(match) for match in _IN_WORDS.findall(found.text or "")]
            return frozenset(value for word in words if (value := _number(word)) is not None)
    return frozenset()


def _number(word: str) -> float | None:
    if word in _LIMITS or (word.isupper() and hasattr(mav, word)):
        return float(_LIMITS.get(word) or getattr(mav, word))
    try:
        return float(int(word, 16) if word.startswith("0x") else word)
    except ValueError:
        return None
