"""What a memory keeps of the vehicle's motion: the weather, and how each of the bank has fitted."""

import numpy as np

from minimax_nav.vehicle.bank import FIRST_SCATTER, REFUTED, UNKNOWN_WIND, Bank
from minimax_nav.vehicle.state import State

_OF_A_ROW = "wind_x", "wind_y", "wind_xx", "gust"
_WEATHER = len(_OF_A_ROW) + 5  # with both scatters, the windows seen, the noise and its samples
_FIRST_BANK = 168  # rows


def saved(s: State, bank: Bank) -> dict[str, np.ndarray]:
    weather = [bank[name].item(s["row"]) for name in _OF_A_ROW]
    weather += [*s["scatter"], s["seen"], s["noise"], s["noise_samples"]]
    return {"weather": np.array(weather), "response": np.append(_premise(s), bank["misfit"])}


def restore(s: State, bank: Bank, arrays: dict[str, np.ndarray]) -> None:
    """What was learned of the response holds only for the description that it began from."""
    weather, response = (arrays.get(name, np.empty(0)) for name in ("weather", "response"))
    if not weather.size and "motion" in arrays:
        weather = _migrated(arrays["motion"])
    if weather.shape == (_WEATHER,):
        bank["wind_x"], bank["wind_y"] = weather[:2].clip(-3, 3).tolist()
        doubt, bank["gust"], *scatter, s["seen"], noise, samples = weather[2:].clip(0, 1e12)
        bank["wind_xx"], bank["wind_yy"], bank["wind_xy"] = doubt, doubt, 0.0
        s["scatter"], s["noise"], s["noise_samples"] = scatter, noise, samples
        s["variance"][0] = noise
    premise = _premise(s)
    whole = response.shape == (len(premise) + len(bank["misfit"]),)
    if whole and response[: len(premise)].tolist() == premise:
        bank["misfit"] = response[len(premise) :].clip(0, REFUTED)


def _premise(s: State) -> list[float]:
    return [*s["nominal"].item()[:2], int(s["first_kind"]), int(s["last_kind"])]


def _migrated(motion: np.ndarray) -> np.ndarray:
    """Older memories hold rows of a wind, an error and a gust, and then a count of windows."""
    if motion.shape != (4 * _FIRST_BANK + 1,):
        return np.empty(0)
    rows, seen = motion[:-1].reshape(-1, 4), max(motion[-1], 0.0)
    wind_x, wind_y, error, _ = rows[rows[:, 2].argmin()]
    scatter = (abs(error) / 2 + FIRST_SCATTER) / (seen + 1)
    doubt = scatter / min(seen, 60) if seen else UNKNOWN_WIND
    gust = scatter**0.5 if seen else 0.0
    return np.array([wind_x, wind_y, doubt, gust, scatter, gust**2, seen, 0.0, 0.0])
