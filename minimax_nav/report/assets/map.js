// One map on a canvas, and the strokes that it is drawn with. scenes.js says what to draw.
// Places are in metres from the south-west corner of the area.

class MapView {
  /** `share` is how much of the window's height it may take, beside another map. */
  constructor(canvas, view, share) {
    Object.assign(this, { canvas, view, share });
    this.pen = canvas.getContext("2d");
    this.hatch = this.pattern(colours.rule, 7, (pen) => {
      pen.strokeStyle = colours.known;
      for (const x of [0, 7, 14]) pen.stroke(new Path2D(`M${x + 1} -1l-9 9`));
    });
    this.dots = this.pattern(colours.unexplored, 8, (pen) => {
      pen.fillStyle = `${colours.muted}70`;
      for (const at of [1, 5]) pen.fillRect(at, at, 1, 1);
    });
  }

  pattern(fillStyle, side, paint) {
    const tile = Object.assign(document.createElement("canvas"), { width: side, height: side });
    const pen = Object.assign(tile.getContext("2d"), { fillStyle });
    pen.fillRect(0, 0, side, side);
    paint(pen);
    return this.pen.createPattern(tile, "repeat");
  }

  fit() {
    const { canvas, pen, view } = this;
    const labels = ticks(data.corner[1] + data.view[1], data.corner[1] + data.view[3], 5);
    const left = 16 + 7 * Math.max(...labels.map((value) => String(value).length));
    const [right, top, bottom] = [14, 14, 26];
    const width = (this.width = canvas.clientWidth);
    const share = width < 0.4 * innerWidth ? this.share : Math.max(this.share, 0.55);
    const tallest = Math.max(share * document.documentElement.clientHeight, 200);
    const widest = Math.max(width - left - right, 1);
    this.whole = Math.min(widest / view.size[0], tallest / view.size[1]); // pixels a metre
    const height = Math.max(Math.ceil(this.whole * view.size[1]), 160) + top + bottom;
    this.height = height;
    this.middle = [(left + width - right) / 2, (top + height - bottom) / 2];
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { imageSmoothingEnabled: false, lineJoin: "round", textBaseline: "middle" });
  }

  get scale() {
    return this.whole * this.view.zoom;
  }

  pixel([x, y]) {
    const { middle, scale, view } = this;
    return [middle[0] + (x - view.centre[0]) * scale, middle[1] - (y - view.centre[1]) * scale];
  }

  metres([x, y]) {
    const { middle, scale, view } = this;
    return [view.centre[0] + (x - middle[0]) / scale, view.centre[1] - (y - middle[1]) / scale];
  }

  at(point) {
    return this.pixel(metresAt(point));
  }

  shows([x, y]) {
    return x >= 0 && x <= this.width && y >= 0 && y <= this.height;
  }

  get areaBox() {
    return [...this.pixel([0, data.size[1]]), ...data.size.map((side) => side * this.scale)];
  }

  clear() {
    this.pen.clearRect(0, 0, this.width, this.height);
  }

  /** The figures lie along the canvas's edges, or beside the ground while all of it is in view. */
  axes() {
    const inFrame = (pixel) => this.metres(pixel).map((value, axis) => value + data.corner[axis]);
    const [[west, south], [east, north]] = [[0, this.height], [this.width, 0]].map(inFrame);
    this.canvas.dataset.shows = [west, south, east, north].join(" ");
    const [x0, y0] = data.corner;
    const [left, bottom] = this.pixel(data.view.slice(0, 2));
    const [right, top] = this.pixel(data.view.slice(2));
    const room = 45 + 8 * figure(east).length;
    for (const value of ticks(west, east, this.width / room)) {
      const [x, half] = [this.pixel([value - x0, 0])[0], 4 * String(value).length];
      if (x < Math.max(left - 1, half) || x > Math.min(right + 1, this.width - half)) continue;
      this.text(value, [x, Math.min(bottom + 16, this.height - 9)], colours.muted);
    }
    for (const value of ticks(south, north, this.height / 50)) {
      const y = this.pixel([0, value - y0])[1];
      if (y < Math.max(top - 1, 7) || y > Math.min(bottom + 1, this.height - 22)) continue;
      const x = Math.max(left - 10, 3 + 7.5 * String(value).length);
      this.text(value, [x, y], colours.muted, "right");
    }
  }

  text(words, [x, y], fillStyle, textAlign = "center", weight = 400) {
    const { pen } = this;
    const font = `${weight} 12px system-ui, sans-serif`;
    Object.assign(pen, { font, fillStyle, textAlign, strokeStyle: colours.paper, lineWidth: 3 });
    pen.setLineDash([]);
    pen.strokeText(words, x, y);
    pen.fillText(words, x, y);
  }

  cells(layer) {
    this.pen.drawImage(layer, ...this.areaBox);
  }

  /** Begin a path of lines through pixels. */
  path(lines, closed = false) {
    const { pen } = this;
    pen.beginPath();
    for (const line of lines) {
      line.forEach(([x, y], n) => (n ? pen.lineTo(x, y) : pen.moveTo(x, y)));
      if (closed) pen.closePath();
    }
    return this;
  }

  rings(rings) {
    return this.path(rings.map((ring) => ring.map((place) => this.pixel(place))), true);
  }

  /** Begin a path along runs of points. It breaks at the lines that have any of the flags. */
  trace(runs, unless = 0) {
    const { pen } = this;
    pen.beginPath();
    for (const [first, last] of runs) {
      let drawn = [Infinity, Infinity];
      for (let point = first; point <= last; point++) {
        const here = this.at(point);
        const near = Math.abs(here[0] - drawn[0]) + Math.abs(here[1] - drawn[1]) < 3;
        if (point === first || points.flags[point] & unless) pen.moveTo(...here);
        else if (near && point < last && !(points.flags[point + 1] & unless)) continue;
        else pen.lineTo(...here);
        drawn = here;
      }
    }
    return this;
  }

  /** Add a circle to the path, the same way round as a zone's ring. */
  circle([x, y], radius) {
    this.pen.moveTo(x + radius, y);
    this.pen.arc(x, y, radius, 0, -2 * Math.PI, true);
    return this;
  }

  /** Its corners lie evenly round the centre, each `reach(corner)` pixels from it. */
  polygon([x, y], corners, reach, turn = -Math.PI / 2) {
    const corner = (_, n) => {
      const angle = turn + (2 * Math.PI * n) / corners;
      return [x + reach(n) * Math.cos(angle), y + reach(n) * Math.sin(angle)];
    };
    return this.path([Array.from({ length: corners }, corner)], true);
  }

  cross([x, y], arm) {
    return this.path([-arm, arm].map((rise) => [[x - arm, y - rise], [x + arm, y + rise]]));
  }

  stroke(strokeStyle, lineWidth, dash = []) {
    Object.assign(this.pen, { strokeStyle, lineWidth }).setLineDash(dash);
    this.pen.stroke();
    return this;
  }

  fill(fillStyle, rule = "nonzero") {
    Object.assign(this.pen, { fillStyle }).fill(rule);
    return this;
  }

  /** Fill the path, within a white rim. */
  solid(colour) {
    return this.stroke(colours.paper, 2).fill(colour);
  }
}
