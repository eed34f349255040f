// The run's data, unpacked, and its moments and places in words.

const [FILTERED, HELD, UNREAD, GAP] = [1, 2, 4, 8]; // as in track_data.py

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { flights, points, colours } = data;
const lastPoint = points.x.length - 1;
for (const values of [points.x, points.y, points.ms, points.waypoint]) {
  for (let at = 1; at < values.length; at++) values[at] += values[at - 1];
}
flights.forEach((flight, index) => {
  const before = flights[index - 1];
  flight.index = index;
  flight.last = (flights[index + 1]?.first ?? lastPoint + 1) - 1;
  flight.events = flight.events.map(([point, kind, text]) => ({ point, kind, text }));
  flight.cause &&= flight.events[flight.cause[0]];
  flight.end = flight.events.find(({ kind }) => kind === "end").point;
  // Milliseconds of play before it. The time on the ground is left out.
  flight.played = before ? before.played + points.ms[before.last] + 1 : 0;
});
const events = flights.flatMap((flight) => flight.events);

function flightAt(point) {
  return flights[lastAtMost(flights.length, (index) => flights[index].first, point)];
}

function metresAt(point) {
  return [points.x[point] * points.unit, points.y[point] * points.unit];
}

/** The runs of a flight's lines that have any of the `flags`, each as its first and last point. */
function runsOf(flight, flags, upTo = flight.last) {
  const runs = [];
  for (let point = flight.first + 1; point <= upTo; point++) {
    if (!(points.flags[point] & flags)) continue;
    if (runs.at(-1)?.[1] === point - 1) runs.at(-1)[1] = point;
    else runs.push([point - 1, point]);
  }
  return runs;
}

/** The clock stops at the flight's time in the table, and what follows is added to that. */
function clockAt(point) {
  const [ms, end] = [points.ms[point], points.ms[flightAt(point).end]];
  const after = ms > end ? ` + ${tenths(ms - end)}\u00a0s` : "";
  return `${tenths(Math.min(ms, end))}\u00a0s${after}`;
}

function momentAt(point) {
  const flight = flightAt(point);
  const ended = points.ms[point] > points.ms[flight.end];
  const after = !ended ? "" : flight.arrived ? " after arrival" : " at home";
  return `Flight ${flight.index + 1} of ${flights.length} · ${clockAt(point)}${after}`;
}

/** For a place in the mission's frame; empty if the mission has no origin. */
function degreesWords(east, north) {
  if (!data.origin) return "";
  const [lat, lon] = toLatLon(data.origin, east, north);
  return `lat\u00a0${lat.toFixed(6)}, lon\u00a0${lon.toFixed(6)}`;
}

function placeWords([x, y]) {
  const [east, north] = [x + data.corner[0], y + data.corner[1]];
  const { decimals } = data;
  const metres = `${fixed(east, decimals)}\u00a0m east, ${fixed(north, decimals)}\u00a0m north`;
  return [metres, degreesWords(east, north)].filter(Boolean);
}

function readingWords(point) {
  const [reading, { threshold, danger }] = [points.reading[point], data.sensor];
  if (reading === null) return "no reading";
  const level = (reading - (threshold ?? 0)) * (danger === "above" ? 1 : -1);
  return `reading ${reading}: ${level > 0 ? "in a zone" : "clear"}`;
}

/** The place and the reading at a point, and whatever else is known of it. */
function factsAt(point) {
  const margin = points.margin[point] ?? null;
  return [
    ...placeWords(metresAt(point)),
    readingWords(point),
    margin !== null && `endurance margin ${fixed(margin, 0)}\u00a0s`,
    point < lastPoint && points.flags[point + 1] & FILTERED && "safety filter on",
  ].filter(Boolean);
}
