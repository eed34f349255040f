"""The restriction and the dates of a UAS geographical zone, which ED-269 and ED-318 give alike."""

from typing import Any

from minimax_nav.zones.scope import Scope

FREE = "NO_RESTRICTION"
RESTRICTIONS = (
    FREE,
    "PROHIBITED",
    "REQ_AUTHORISATION",
    "REQ_AUTHORIZATION",
    "CONDITIONAL",
    "USPACE",
)
_VARIANTS = (None, "COMMON", "CUSTOMIZED", "CUSTOMISED")  # what `type` holds in ED-269


def _kinds(properties: dict[str, Any]) -> list[Any]:
    kinds = properties.get("type"), properties.get("restriction")
    return [kind for kind in kinds if kind not in _VARIANTS]


def is_geozone(properties: dict[str, Any]) -> bool:
    return any(kind in RESTRICTIONS for kind in _kinds(properties))


def scope_of(properties: dict[str, Any]) -> Scope:
    kinds = _kinds(properties)
    scope = Scope(restricts=not kinds or any(kind != FREE for kind in kinds))
    lists = [properties.get(key) or [] for key in ("limitedApplicability", "applicability")]
    periods = [each for given in lists for each in (given if isinstance(given, list) else [given])]
    if not all(isinstance(period, dict) for period in periods):
        return scope.during((), "its dates cannot be read")
    if any(period.get("permanent") not in (None, "NO") for period in periods):
        return scope
    scheduled = any(period.get("schedule") or period.get("dailyPeriod") for period in periods)
    return scope.during(
        ((period.get("startDateTime"), period.get("endDateTime")) for period in periods),
        "its daily schedule is taken as the whole day" if scheduled else "",
    )
