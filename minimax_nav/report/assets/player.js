// The moment that is shown, and the controls that choose it.

const SPEEDS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]; // times real time
const SECONDS_A_FLIGHT = 8; // of play, at the speed that the page opens with

class Player {
  /** The slider and Play cover the chosen flight, or all flights if none is chosen. */
  constructor(onShow) {
    Object.assign(this, { onShow, point: lastPoint, chosen: null, frame: null });
    const [scope, speed, slider] = ["scope", "speed", "slider"].map(byId);
    for (const { index } of flights) scope.add(new Option(`Flight ${index + 1}`, index));
    for (const times of SPEEDS) speed.add(new Option(`${times}×`, times));
    const usual = this.played(lastPoint) / 1000 / flights.length;
    speed.value = SPEEDS.find((times) => times * SECONDS_A_FLIGHT >= usual) ?? SPEEDS.at(-1);
    const step = (by) => {
      const index = flightAt(this.point).index + by;
      this.choose(flights[Math.min(Math.max(index, 0), flights.length - 1)]);
    };
    scope.onchange = () => this.choose(flights[scope.value] ?? null);
    slider.oninput = () => this.jump(slider.valueAsNumber);
    byId("back").onclick = () => step(-1);
    byId("forward").onclick = () => step(1);
    byId("play").onclick = () => (this.frame === null ? this.play() : this.pause());
    byId("next-event").onclick = () => this.toEvent(1);
    byId("previous-event").onclick = () => this.toEvent(-1);
  }

  get range() {
    return this.chosen ? [this.chosen.first, this.chosen.last] : [0, lastPoint];
  }

  played(point) {
    return flightAt(point).played + points.ms[point];
  }

  choose(flight, point = flight?.last ?? this.point) {
    this.chosen = flight;
    this.jump(point);
  }

  jump(point) {
    this.pause();
    this.chosen &&= flightAt(point);
    this.show(point);
  }

  /** From the last event it goes round to the first. */
  toEvent(direction) {
    const own = (this.chosen?.events ?? events).map(({ point }) => point);
    if (direction < 0) own.reverse();
    this.jump(own.find((point) => direction * (point - this.point) > 0) ?? own[0]);
    const told = events.filter(({ point }) => point === this.point).map(({ text }) => text);
    byId("spoken").textContent = [momentAt(this.point), ...told].join(". ");
  }

  show(point = this.point) {
    const [[min, max], slider] = [this.range, byId("slider")];
    this.point = point;
    Object.assign(slider, { min, max, value: point });
    slider.setAttribute("aria-valuetext", [momentAt(point), ...factsAt(point)].join(", "));
    byId("scope").value = this.chosen?.index ?? "all";
    byId("moment").textContent = momentAt(point);
    this.onShow(flightAt(point), point);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    byId("play").textContent = "Play";
  }

  play() {
    const [first, last] = this.range;
    if (this.point >= last) this.show(first);
    let [ms, before] = [this.played(this.point), performance.now()];
    const advance = () => {
      const now = performance.now();
      [ms, before] = [ms + (now - before) * byId("speed").value, now];
      const point = lastAtMost(last + 1, (each) => this.played(each), ms);
      if (point >= last) return this.jump(last);
      if (point !== this.point) this.show(point);
      this.frame = requestAnimationFrame(advance);
    };
    byId("play").textContent = "Pause";
    advance();
  }
}
