"""The learner's constants, each with its unit and reason. A radius is `Mission.zone_radius`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # The sensor, until its own readings say better.
    detection: float = 0.72  # chance of an alarm in a zone; low, so that no clear pass is final
    detection_weight: float = 3.0  # passes that this guess is worth; about one visit to a zone
    false_alarms: float = 0.002  # chance of one outside; low, so that a first alarm is heeded
    false_alarm_weight: float = 200.0  # passes; about one flight
    separation: float = 2.87  # standard deviations between a zone's signal and the noise, at least

    # Evidence in a cell.
    most_passes: float = 3.0  # of one kind that count, so that a change is soon believed
    superseded: float = 0.65  # what a pass leaves of the contrary ones before it
    alarm_trust: float = 0.45  # share of an alarm's log-odds that its cell gets; passes overlap
    clear_trust: float = 0.4  # the same for a clear pass

    # The zones that may be round a contact.
    zone_radius: float = 0.8  # radii; the median
    zone_spread: float = 0.42  # standard deviation of its logarithm
    long_zones: float = 0.22  # share that are walls or ridges, and not discs
    misfit: float = 0.38  # a pass; no zone is an ellipse, so many clear passes count as few
    least_misfit: float = 0.13  # the same, for whether there is a zone at all, whatever its shape
    same_zone: float = 1.8  # log-odds for a shape that also explains another contact
    contact_spacing: float = 0.15  # radii; alarms nearer than this are one contact
    coverage: float = 0.4  # share of the ground that is in zones, once any has been met
    coverage_weight: float = 10.0  # square radii of searched ground that this guess is worth
    redraw_after: float = 0.09  # chance that has moved between shapes; less changes no route

    # The field that a sensor with a threshold reads.
    fine: float = 0.44  # radii; the width of its small features
    broad: float = 1.35  # radii; and of its trends
    fine_share: float = 0.47  # of its variance
    spread: float = 0.77  # its standard deviation over its distance from the threshold, at first
    spread_weight: float = 13.0  # independent passes that this guess is worth
    quiet: float = 1.2  # standard deviations below the threshold that most ground is, at least
    roughness: float = 0.11  # standard deviations that are too fine for the model
    level_margin: float = 0.03  # standard deviations; a zone must be seen before it is entered
    noise_margin: float = 0.12  # and of the noise, which makes it later seen

    # The cost of a second, in exposure weights, as a polynomial in the chance p of a zone. Doubt
    # costs a touch and a retreat. Near certainty costs more than a crossing, as the way is barred.
    contact_cost: tuple[float, float, float] = (0.3, 2.1, 28.0)  # p, p² and p⁴
    level_cost: tuple[float, float, float] = (0.33, 0.8, 5.5)  # less, as the zone is seen coming
    unseen_cost: float = 0.26  # p, for zones that have not been met
    nearby_cost: float = 3.4  # p, for doubt about levels that is too near to be settled in time
    nearby: float = 0.85  # touches; how near that is
    least_touch: float = 0.6  # radii; even a vehicle that turns at once takes time to be sure
    patience: float = 2.8  # diagonals of the area flown, by which a zone only half bars the way
    repeats: float = 3.2  # flights that share the touches of a trip's first repeat
    settled: float = 0.5  # and of a late one; under 1, as a small gain is not worth a surprise

    # Changes that come between two setpoints.
    lapse_together: float = 0.02  # of `forget_after`, since each lapse rebuilds the map
    levels_a_step: int = 200  # that are learned afresh after a lapse; a few milliseconds' work
    contested: float = 0.05  # chance of a zone above which the order of shared passes matters
    most_added: int = 100  # shared passes that are added one by one; for more, a rebuild is quicker

    # Flying.
    retreat_at: float = 0.1  # chance of a zone; a needless turn costs a tenth of a late one
    out_at: float = 0.12  # chance under which a place on the trail is a way out
    least_stray: float = 0.05  # radii; the map places an edge no better than this
    least_look: float = 0.06  # radii to the point on the route that is steered for
    reluctance: float = 0.25  # radii that turning round costs beyond the turn, against dithering
    turn: float = 3.0  # turning radii that it costs besides; about the length of a U-turn
    deflected: float = 0.5  # chance, at worst, that the filter turns a fixed wing from a near limit
    deflected_within: float = 2.0  # standoffs; its backup circle reaches that far
    leg: float = 1.0  # radii; long enough for gusts to average out, so that the bound is tight

    # Waypoints, and the way home.
    line_worth: float = 7.0  # seconds that a second on a line may cost in expected exposure
    wary: float = 0.3  # of that, at which a multirotor slows down, so that it can stop short
    rejoin: float = 0.8  # of that, for a stretch to be made for; less, against dithering
    hope: float = 0.6  # of a doubtful chance, that is let off there; levels show a zone coming
    shortest_stretch: float = 0.3  # radii; a shorter one is not worth joining
    barred: float = 0.5  # chance of a zone at which a way through it counts as a crossing
    shunned: float = 10.0  # exposure weights more for a second there, on the way to a stretch
    unknown_cost: float = 6.0  # seconds for one over ground that is not known to be clear
    look_home: float = 0.5  # radii flown between two reckonings of the way home
    home_reserve: float = 1.05  # times the arrival bound, which a flight in 3,000 overruns


DEFAULT = Tuning()
