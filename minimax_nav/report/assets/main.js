// Ties the player to the maps, the charts and the lists.

for (const key of document.querySelectorAll("[data-needs]")) {
  key.hidden = !data.present.includes(key.dataset.needs);
}
for (const span of data.origin ? document.querySelectorAll("[data-place]") : []) {
  span.append(` · ${degreesWords(...span.dataset.place.split(" ").map(Number))}`);
}
byId("cost-top").textContent = `≥ ${figure(data.maps.top, 2)} ${data.costUnit}`;

const layers = await loadLayers(data);
const player = new Player(show);
const view = new View(drawMaps);

const upTo = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);
const hitsIn = (first, last) => points.hits.filter((hit) => hit >= first && hit <= last);
const maps = [
  panel("risk", 0.72, riskScene, (flight, point) => ({
    groups: [
      markedEvents(flight, point).map((event) => event.point),
      hitsIn(flight.first, point),
      upTo(flight.first, point),
    ],
    groundWords: layers.riskWords,
    waypoints: true,
  })),
  panel("world", 0.3, worldScene, (flight, point) => ({
    groups: [hitsIn(0, point), upTo(flight.first, point), upTo(0, flight.first - 1)],
  })),
  panel("cost", 0.3, costScene, () => ({ groups: [], groundWords: layers.costWords })),
];

const { threshold, danger } = data.sensor;
byId("threshold").textContent = `${danger} ${threshold ?? 0}`;
const timelines = Object.entries({
  reading: { values: points.reading, limit: threshold ?? 0, danger },
  margin: { values: points.margin, limit: 0, danger: "below" },
}).map(([id, series]) => new Timeline(byId(id), series, (point) => player.jump(point)));

const chart = (id, valuesOf, column) =>
  new Chart(byId(id), flights, flights.flatMap(valuesOf), column, (each) => player.choose(each));
const charts = [
  chart("exposure", (flight) => flight.exposure, exposureColumn),
  chart("time", (flight) => flight.time, timeColumn),
  chart("bound", (flight) => [flight.time, flight.bound], boundColumn),
];
let listed = null; // the flight whose events are in the list

/** `contents` gives what can be asked about on the map, as `describe` takes it. */
function panel(id, share, scene, contents) {
  const map = new MapView(byId(id), view, share);
  const ask = (pixel, reach) => {
    const [flight, point] = [flightAt(player.point), player.point];
    return describe(map, pixel, reach, { flight, point, ...contents(flight, point) });
  };
  return { map, scene, probe: new Probe(map, ask, (point) => player.jump(point)) };
}

function drawMaps() {
  byId("maps").classList.toggle("zoomed", view.zoom > 1);
  for (const { map, scene, probe } of maps) {
    probe.hide();
    map.clear();
    scene(map, layers, flightAt(player.point), player.point);
    map.axes();
  }
}

function show(flight, point) {
  if (flight !== listed) listEvents((listed = flight));
  flight.events.forEach((event, n) => {
    byId("events").children[n].classList.toggle("now", event.point === point);
  });
  const told = flight.events.filter((event) => event.point === point).map(({ text }) => text);
  byId("readout").textContent = [...told, ...factsAt(point)].join(" · ");
  for (const each of timelines) each.show(flight, point);
  for (const each of charts) each.highlight(flight);
  drawMaps();
}

function listEvents(flight) {
  const element = (tag, className, ...children) => {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  };
  const items = flight.events.map((event, n) => {
    const button = element("button", "", element("time", "", clockAt(event.point)), event.text);
    Object.assign(button.dataset, { flight: flight.index, event: n });
    return element("li", event === flight.cause ? "cause" : event.kind, button);
  });
  if (flight.omitted) items.push(element("li", "", `and ${flight.omitted} more, not listed`));
  byId("events").replaceChildren(...items);
  byId("events-title").textContent = `Events of flight ${flight.index + 1}`;
}

/** A button in a headline, a table or the list shows its zone, its event or its flight. */
function follow({ target }) {
  const button = target.closest("button[data-flight], button[data-zone]");
  if (!button) return;
  const [flight, zone] = [flights[button.dataset.flight], data.learned[button.dataset.zone]];
  if (zone) {
    player.jump(lastPoint);
    view.frame(zone.ring);
  } else {
    player.choose(flight, flight.events[button.dataset.event]?.point);
    view.set(view.zoom, metresAt(player.point));
  }
  if (button.closest("#events")) return;
  const { map, probe } = maps[0];
  byId("player").scrollIntoView();
  map.canvas.focus({ preventScroll: true });
  probe.cursor = zone ? map.pixel(zone.centre) : map.at(player.point);
  byId("spoken").textContent = probe.show(probe.cursor, 0.01).join(". ");
}

function fit() {
  for (const each of [...maps.map(({ map }) => map), ...timelines, ...charts]) each.fit();
  player.show();
}

byId("zoom-in").onclick = () => view.magnify(2);
byId("zoom-out").onclick = () => view.magnify(0.5);
byId("zoom-all").onclick = () => view.magnify(0);
byId("maps").classList.toggle("stacked", view.size[0] > 2.5 * view.size[1]);
addEventListener("click", follow);
addEventListener("resize", fit);
fit();
byId("slider").disabled = false;
