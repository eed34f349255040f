// Ties the slider and the buttons to the maps and the charts.

const SECONDS_A_FLIGHT = 4;
const LONGEST_SHOW = 90; // seconds

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { flights, points } = data;
const slider = byId("slider");
const lastPoint = points.x.length - 1;
flights.forEach((flight, index) => {
  Object.assign(flight, { index, last: (flights[index + 1]?.first ?? lastPoint + 1) - 1 });
});

const layers = await loadLayers(data);
const [world, learned, cost] = ["world", "learned", "cost"].map(
  (id) => new MapView(byId(id), data, layers),
);
const chart = (id, valuesOf, column) =>
  new Chart(byId(id), flights, flights.flatMap(valuesOf), column, (flight) => jump(flight.last));
const charts = [
  chart("exposure", (flight) => flight.exposure, exposureColumn),
  chart("time", (flight) => flight.time, timeColumn),
  chart("bound", (flight) => [flight.time, flight.bound], boundColumn),
];
let playing = null;

function flightAt(point) {
  return flights[lastAtMost(flights.length, (index) => flights[index].first, point)];
}

function show(point) {
  const [flight, time] = [flightAt(point), points.time[point]];
  const elapsed = figure(time - points.time[flight.first]);
  const moment = `Flight ${flight.index + 1} of ${flights.length} · ${elapsed}\u00a0s`;
  slider.value = point;
  slider.setAttribute("aria-valuetext", moment);
  byId("moment").textContent = moment;
  world.draw(flight, point, (map) => {
    map.known();
    map.truth(time, true);
    map.earlierTracks(flight);
    map.track(flight, point);
    map.hits(point);
  });
  learned.draw(flight, point, (map) => {
    map.cells(layers.zonesAt(point));
    map.known();
    map.truth(time, false);
    map.track(flight, point);
  });
  cost.draw(flight, point, (map) => {
    map.cells(layers.costAt(point));
    map.cells(map.hatched);
    map.track(flight, point);
  });
  for (const each of charts) each.highlight(flight);
}

function pause() {
  cancelAnimationFrame(playing);
  playing = null;
  byId("play").textContent = "Play";
}

function jump(point) {
  pause();
  show(Math.min(Math.max(point, 0), lastPoint));
}

function play() {
  const from = slider.valueAsNumber < lastPoint ? slider.valueAsNumber : 0;
  const rate = lastPoint / Math.min(SECONDS_A_FLIGHT * flights.length, LONGEST_SHOW);
  const began = performance.now();
  const advance = () => {
    const point = from + Math.floor((rate * (performance.now() - began)) / 1000);
    if (point >= lastPoint) return jump(lastPoint);
    if (point !== slider.valueAsNumber) show(point);
    playing = requestAnimationFrame(advance);
  };
  byId("play").textContent = "Pause";
  advance();
}

function fit() {
  for (const each of [world, learned, cost, ...charts]) each.fit();
  show(slider.valueAsNumber);
}

for (const key of document.querySelectorAll("[data-needs]")) {
  key.hidden = !data.present.includes(key.dataset.needs);
}
byId("cost-top").textContent = `≥ ${figure(data.maps.top, 2)} ${data.costUnit}`;
byId("maps").classList.toggle("stacked", data.size[0] > 2.5 * data.size[1]);
byId("play").onclick = () => (playing === null ? play() : pause());
byId("back").onclick = () => jump(flightAt(slider.valueAsNumber).first - 1);
byId("forward").onclick = () => jump(flightAt(slider.valueAsNumber + 1).last);
slider.oninput = () => jump(slider.valueAsNumber);
Object.assign(slider, { max: lastPoint, value: lastPoint });
fit();
addEventListener("resize", fit);
slider.disabled = false;
