// What each map shows at a point of the run.

const BREACHES = ["left", "entered"];
const MARKED = ["hold", "home", "nearest", "unknown", "glitch"];
const MOST_NUMBERED = 40; // waypoints in view

function riskScene(map, layers, flight, point) {
  map.pen.fillStyle = map.dots;
  map.pen.fillRect(...map.areaBox);
  map.cells(layers.exploredAt(point));
  map.cells(layers.riskAt(point));
  drawLimits(map, layers, point);
  drawTruth(map, flight, point, false);
  map.rings(data.learned.map(({ ring }) => ring)).stroke(colours.sensed, 1.5);
  drawRoute(map, flight);
  map.trace([[point, flight.last]], GAP).stroke(colours.earlier, 1.2);
  drawTrack(map, flight, point);
  drawHits(map, flight.first, point);
  drawWaypoints(map, flight, point);
  data.learned.forEach(({ centre }, n) => {
    const [x, y] = map.pixel(centre);
    map.text(`zone ${n + 1}`, [x, y - 11], colours.ink, "center", 650);
  });
  drawEnds(map, flight, point);
  drawEvents(map, flight, point);
}

function worldScene(map, layers, flight, point) {
  drawLimits(map, layers, point);
  drawTruth(map, flight, point, true);
  const earlier = flights.slice(0, flight.index).map(({ first, last }) => [first, last]);
  map.trace(earlier, GAP).stroke(colours.earlier, 1);
  drawTrack(map, flight, point);
  drawHits(map, 0, point);
  drawEnds(map, flight, point);
}

function costScene(map, layers, flight, point) {
  map.cells(layers.costAt(point));
  drawLimits(map, layers, point);
  drawTrack(map, flight, point);
  drawEnds(map, flight, point);
}

function drawLimits(map, layers, point) {
  const { limits } = data;
  const { discs, zones, fences, fenceCount } =
    limits[lastAtMost(limits.length, (n) => limits[n].from, point)];
  map.cells(layers.costly);
  // Each fence winds back one turn of this frame, so that only the ground inside them all is free.
  const [right, bottom] = [map.width + 9, map.height + 9];
  const frame = [[-9, -9], [-9, bottom], [right, bottom], [right, -9]].map((at) => map.metres(at));
  map.rings([...fences, ...Array(fenceCount).fill(frame)]);
  map.fill(map.hatch).stroke(colours.known, 1.5);
  map.rings(zones);
  for (const [x, y, radius] of discs) map.circle(map.pixel([x, y]), radius * map.scale);
  map.fill(map.hatch).stroke(colours.known, 1.5);
  map.path([]).pen.rect(...map.areaBox);
  map.stroke(data.task ? colours.known : colours.rule, 1.5);
}

/** A ring inside another is a hole. */
function drawTruth(map, flight, point, filled) {
  const time = flight.start + points.ms[point] / 1000;
  const radars = data.radars
    .filter(({ on, off }) => time >= on && time < (off ?? Infinity))
    .map(({ outline, offsets }) => {
      const [east, north] = radarOffset(offsets, Math.min(time / (data.duration || 1), 1));
      return [outline.map(([x, y]) => [x + east, y + north])];
    });
  for (const rings of [...radars, data.zones]) {
    map.rings(rings);
    if (filled) map.fill(`${colours.radar}24`, "evenodd");
    map.stroke(colours.radar, 1.6, [6, 4]);
  }
}

/** `offsets` are evenly spaced over the run, and `share` is how much of the run has passed. */
function radarOffset(offsets, share) {
  const place = share * (offsets.length - 1);
  const [from, to] = [Math.floor, Math.ceil].map((round) => offsets[round(place)]);
  return from.map((value, axis) => value + (to[axis] - value) * (place % 1));
}

function drawTrack(map, flight, point) {
  map.trace([[flight.first, point]]).stroke(colours.paper, 4.5);
  map.trace(runsOf(flight, FILTERED, point)).pen.lineCap = "round";
  map.stroke(colours.filter, 9).pen.lineCap = "butt";
  map.trace([[flight.first, point]], GAP | UNREAD).stroke(colours.track, 2.5);
  map.trace(runsOf(flight, GAP | UNREAD, point));
  map.stroke(colours.paper, 7).stroke(colours.muted, 5, [3, 3]);
}

/** The rims go first, or those of marks that overlap would wash them all out. */
function drawHits(map, first, last) {
  const own = points.hits.filter((hit) => hit >= first && hit <= last).map((hit) => map.at(hit));
  const shown = own.filter((at) => map.shows(at));
  for (const at of shown) map.polygon(at, 4, () => 5.5).fill(colours.paper);
  for (const at of shown) map.polygon(at, 4, () => 4).fill(colours.sensed);
}

function routeOf(map, flight) {
  return (data.routes[flight.route] ?? []).map((place) => map.pixel(place));
}

function drawRoute(map, flight) {
  map.path([routeOf(map, flight)]).stroke(colours.ink, 0.7);
}

function waypointState(flight, point, index) {
  if (index < (points.waypoint[flight.first] ?? 0)) return "done before this flight";
  if (index >= (points.waypoint[point] ?? 0)) return "not reached";
  return flight.skipped.some(([first, end]) => index >= first && index < end) ? "skipped" : "flown";
}

function drawWaypoints(map, flight, point) {
  const shown = [...routeOf(map, flight).entries()].filter(([, at]) => map.shows(at));
  const few = shown.length <= MOST_NUMBERED;
  for (const [index, at] of shown) {
    const state = waypointState(flight, point, index);
    if (state === "skipped") map.cross(at, 5).stroke(colours.paper, 6).stroke(colours.fault, 3);
    else {
      const colour = { flown: colours.goal, "not reached": colours.paper }[state] ?? colours.muted;
      map.path([]).circle(at, few ? 4.5 : 2.5).fill(colour).stroke(colours.ink, 1);
    }
    if (few) map.text(index + 1, [at[0] + 8, at[1] - 10], colours.ink, "left");
  }
}

function drawEnds(map, flight, point) {
  if (data.task) {
    const goal = map.pixel(flight.goal);
    map.path([]).circle(goal, flight.goal[2] * map.scale).stroke(colours.goal, 2);
    map.polygon(goal, 10, (corner) => (corner % 2 ? 4.5 : 11)).solid(colours.goal);
  }
  map.polygon(map.at(flight.first), 4, () => 7, Math.PI / 4).solid(colours.ink);
  const to = Math.min(Math.max(point, flight.first + 1), flight.last);
  const [[ax, ay], [bx, by]] = [Math.max(to - 1, flight.first), to].map((n) => map.at(n));
  const heading = Math.atan2(by - ay, bx - ax);
  map.polygon(map.at(point), 6, (n) => [11, 4, 8, 2, 8, 4][n], heading).solid(colours.ink);
}

/** This flight's events so far, and what went wrong in those before it. */
function markedEvents(flight, point) {
  const own = flight.events.filter(({ kind }) => MARKED.includes(kind));
  const faults = events.filter((each) => BREACHES.includes(each.kind) || each === causeOf(each));
  return [...new Set([...own, ...faults])].filter((event) => event.point <= point);
}

function causeOf(event) {
  return flightAt(event.point).cause;
}

function drawEvents(map, flight, point) {
  for (const event of markedEvents(flight, point)) {
    const at = map.at(event.point);
    const [x, y] = at;
    if (event.kind === "nearest") {
      map.path([]).circle(at, 8).stroke(colours.paper, 4).stroke(colours.known, 1.5);
      const [side, align] = x > map.width / 2 ? [-13, "right"] : [13, "left"];
      map.text(`${figure(flight.clearance)} m`, [x + side, y - 10], colours.ink, align);
    } else if (["unknown", "glitch"].includes(event.kind)) {
      map.path([]).circle(at, 8).fill(colours.paper).stroke(colours.ink, 1.5);
      map.text("?", [x, y + 1], colours.ink, "center", 700);
    } else if (BREACHES.includes(event.kind)) {
      map.path([]).circle(at, 9).solid(colours.fault).cross(at, 4).stroke(colours.paper, 2);
    } else {
      const colour = event === causeOf(event) ? colours.fault : colours.known;
      map.polygon(at, 4, () => 11, Math.PI / 4).solid(colour);
      map.path([-2.5, 2.5].map((dx) => [[x + dx, y - 4], [x + dx, y + 4]]));
      map.stroke(colours.paper, 2.5);
    }
  }
}
