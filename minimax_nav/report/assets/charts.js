// The charts with a column for each flight.

class Chart extends Plot {
  /** `values` set the height of the axis. `column(chart, flight)` gives a flight's marks. */
  constructor(svg, flights, values, column, onPick) {
    super(svg);
    Object.assign(this, { flights, column });
    this.top = 1.06 * (values.reduce((most, value) => Math.max(most, value ?? 0), 0) || 1);
    svg.addEventListener("click", (event) => {
      const place = (event.clientX - svg.getBoundingClientRect().left - this.left) / this.step;
      if (place >= 0 && place < flights.length) onPick(flights[Math.floor(place)]);
    });
  }

  fit() {
    const { svg, flights } = this;
    const { width, height } = svg.getBoundingClientRect();
    if (!width) return;
    const levels = ticks(0, this.top, 5);
    this.left = 22 + 7 * Math.max(...levels.map((level) => String(level).length));
    this.step = (width - this.left - RIGHT) / flights.length;
    this.half = Math.min(Math.max(0.36 * this.step, 0.5), 22);
    this.x = (flight) => this.left + (flight.index + 0.5) * this.step;
    this.y = (value) => height - 36 - (value / this.top) * (height - 42);
    svg.replaceChildren();
    this.shown = this.add("rect", { class: "shown", width: this.step, height: this.y(0) });
    for (const level of levels) {
      const y = this.y(level);
      this.add("path", { class: "grid", d: `M${this.left} ${y}H${width - RIGHT}` });
      this.label(`${level} s`, this.left - 6, y + 4, "end");
    }
    const room = 6 + 11 * String(flights.length).length;
    for (const number of ticks(1, flights.length, Math.min(width / room, 10), 1)) {
      this.label(number, this.x(flights[number - 1]), height - 19);
    }
    this.label("flight", (this.left + width - RIGHT) / 2, height - 3);
    // One path for each kind of mark keeps thousands of flights light.
    const paths = {};
    for (const flight of flights) {
      for (const [kind, d] of this.column(this, flight)) paths[kind] = (paths[kind] ?? "") + d;
    }
    for (const [kind, d] of Object.entries(paths)) this.add("path", { class: kind, d });
  }

  highlight(flight) {
    this.shown?.setAttribute("x", this.x(flight) - this.step / 2);
  }

  bar(flight, value) {
    const top = Math.min(this.y(value), this.y(0) - (value ? 1 : 0));
    return `M${this.x(flight) - this.half} ${this.y(0)}V${top}h${2 * this.half}V${this.y(0)}z`;
  }
}

function exposureColumn(chart, flight) {
  const bar = ["exposure", chart.bar(flight, flight.exposure ?? 0)];
  // A column with no top, since the exposure could be of any height.
  const sides = `M${chart.x(flight) - chart.half} 0V${chart.y(0)}h${2 * chart.half}V0`;
  return flight.unmeasured ? [["unmeasured", sides], bar] : [bar];
}

function timeColumn(chart, flight) {
  return [[flight.cause ? "unfinished" : "arrived", chart.bar(flight, flight.time)]];
}

function boundColumn(chart, flight) {
  const [x, y, r] = [chart.x(flight), chart.y(flight.time), Math.min(chart.half + 1.2, 4.5)];
  const marks = {
    voided: `M${x} ${y - 1.2 * r}l${1.1 * r} ${2 * r}h${-2.2 * r}z`,
    broken: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8`,
  };
  const dot = `M${x - r} ${y}a${r} ${r} 0 0 0 ${2 * r} 0a${r} ${r} 0 0 0 ${-2 * r} 0`;
  const mark = [flight.verdict, marks[flight.verdict] ?? dot];
  if (flight.bound === null) return [mark];
  const level = chart.y(flight.bound);
  return [
    ["gap", `M${x} ${y}V${level}`],
    ["bound", `M${x - chart.half} ${level}h${2 * chart.half}`],
    mark,
  ];
}
