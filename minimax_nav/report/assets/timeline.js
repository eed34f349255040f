// One flight against its clock: a quantity, the level that it must not pass, and what went on.

class Timeline extends Plot {
  /** `values` has one for each point, or null. `danger` is "above" or "below" the `limit`. */
  constructor(svg, { values, limit, danger }, onPick) {
    super(svg);
    Object.assign(this, { values, limit, danger });
    const pick = (event) => {
      const { first, last } = this.flight;
      const ms = (event.clientX - svg.getBoundingClientRect().left - this.left) / this.scale;
      const halfwayTo = (n) => (points.ms[first + n - 1] + points.ms[first + n]) / 2;
      onPick(first + lastAtMost(last - first + 1, halfwayTo, ms));
    };
    svg.addEventListener("click", pick);
    svg.addEventListener("pointermove", (event) => event.buttons === 1 && pick(event));
  }

  fit() {
    this.flight = null;
  }

  show(flight, point) {
    if (flight !== this.flight) this.draw(flight);
    this.cursor?.setAttribute("transform", `translate(${this.x(point)})`);
  }

  draw(flight) {
    const { svg, limit } = this;
    const { width, height } = svg.getBoundingClientRect();
    this.flight = flight;
    if (!width) return;
    let [low, high] = [limit, limit];
    for (const value of this.values.slice(flight.first, flight.last + 1)) {
      [low, high] = [Math.min(low, value ?? low), Math.max(high, value ?? high)];
    }
    if (high === low) high += Math.abs(limit) || 1;
    const room = 0.1 * (high - low);
    const [right, bottom] = [width - RIGHT, height - 36];
    const levels = ticks(low - room, high + room, bottom / 26);
    const duration = points.ms[flight.last] || 1000;
    this.left = 12 + 7.5 * Math.max(...levels.map((level) => String(level).length));
    this.scale = (right - this.left) / duration;
    this.x = (point) => (this.left + points.ms[point] * this.scale).toFixed(1);
    this.y = (value) => bottom * (1 - (value - low + room) / (high - low + 2 * room));
    svg.replaceChildren();
    const [edge, level] = [this.danger === "above" ? 0 : bottom, this.y(limit)];
    const across = `M${this.left} ${level}H${right}`;
    this.add("path", { class: "danger", d: `${across}V${edge}H${this.left}z` });
    this.bands("unknown", GAP | UNREAD, 0, bottom);
    this.bands("held", HELD, bottom - 12, bottom - 6);
    this.bands("filter", FILTERED, bottom - 6, bottom);
    for (const each of levels) {
      this.add("path", { class: "grid", d: `M${this.left} ${this.y(each)}H${right}` });
      this.label(each, this.left - 6, Math.max(this.y(each) + 4, 10), "end");
    }
    for (const second of ticks(0, duration / 1000, width / 70)) {
      this.label(second, this.left + 1000 * second * this.scale, height - 20);
    }
    this.label(`seconds into flight ${flight.index + 1}`, (this.left + right) / 2, height - 4);
    this.add("path", { class: "limit", d: across });
    this.add("path", { class: "values", d: this.line() });
    this.cursor = this.add("path", { class: "cursor", d: `M0 0V${bottom}` });
  }

  bands(kind, flags, top, bottom) {
    const d = runsOf(this.flight, flags).map(([first, last]) => {
      const width = Math.max(this.x(last) - this.x(first), 2);
      return `M${this.x(first)} ${top}h${width}V${bottom}h${-width}z`;
    });
    if (d.length) this.add("path", { class: kind, d: d.join("") });
  }

  /** It breaks where nothing is known, and not between the readings of a slow sensor. */
  line() {
    let [d, joined] = ["", false];
    for (let point = this.flight.first; point <= this.flight.last; point++) {
      joined &&= !(points.flags[point] & (GAP | UNREAD));
      if ((this.values[point] ?? null) === null) continue;
      const at = `${this.x(point)} ${this.y(this.values[point]).toFixed(1)}`;
      d += joined ? `L${at}` : `M${at}h0`;
      joined = true;
    }
    return d;
  }
}
