// One map on a canvas. Positions are in metres from the south-west corner of the area.

class MapView {
  constructor(canvas, data, layers) {
    Object.assign(this, { canvas, data, layers, colours: data.colours });
    this.pen = canvas.getContext("2d");
  }

  fit() {
    const { canvas, pen, data } = this;
    const [west, south, east, north] = data.view;
    const labels = ticks(data.corner[1] + south, data.corner[1] + north, 5);
    const left = 10 + 7 * Math.max(...labels.map((value) => String(value).length));
    const [right, top, bottom] = [12, 12, 22];
    const width = canvas.clientWidth;
    const tallest = Math.max(0.7 * document.documentElement.clientHeight, 260);
    this.scale = Math.min((width - left - right) / (east - west), tallest / (north - south));
    const height = Math.ceil(this.scale * (north - south)) + top + bottom;
    this.x = (metres) => left + (metres - west) * this.scale;
    this.y = (metres) => top + (north - metres) * this.scale;
    this.viewBox = [left, top, this.scale * (east - west), this.scale * (north - south)];
    this.areaBox = [this.x(0), this.y(data.size[1]), ...data.size.map((side) => side * this.scale)];
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { imageSmoothingEnabled: false, lineJoin: "round" });
    pen.font = "12px system-ui, sans-serif";
    this.hatched = this.hatch();
  }

  hatch() {
    const [width, height] = this.areaBox.slice(2).map((side) => Math.max(side * 2, 1));
    const sheet = Object.assign(document.createElement("canvas"), { width, height });
    const pen = sheet.getContext("2d");
    Object.assign(pen, { fillStyle: this.colours.rule, strokeStyle: this.colours.known });
    Object.assign(pen, { lineWidth: 2.5, imageSmoothingEnabled: false });
    pen.fillRect(0, 0, width, height);
    for (let x = 0; x < width + height; x += 10) {
      pen.moveTo(x, 0);
      pen.lineTo(x - height, height);
    }
    pen.stroke();
    pen.globalCompositeOperation = "destination-in";
    pen.drawImage(this.layers.blocked, 0, 0, width, height);
    return sheet;
  }

  /** Redraw: `paint` adds this map's own content, between the ground and the markers. */
  draw(flight, point, paint) {
    const { pen, canvas } = this;
    pen.clearRect(0, 0, canvas.width / devicePixelRatio, canvas.height / devicePixelRatio);
    this.axes();
    pen.save();
    pen.beginPath();
    pen.rect(...this.viewBox);
    pen.clip();
    paint(this);
    pen.beginPath();
    const [x, y, radius] = flight.goal;
    pen.arc(this.x(x), this.y(y), radius * this.scale, 0, 2 * Math.PI);
    this.stroke(this.colours.goal, 2);
    pen.restore();
    pen.beginPath();
    pen.rect(...this.areaBox);
    this.stroke(this.colours.muted, 1);
    this.markers(flight, point);
  }

  axes() {
    const { pen, data } = this;
    const [west, south, east, north] = data.view;
    const [[x0, y0], [left, top, width, height]] = [data.corner, this.viewBox];
    Object.assign(pen, { fillStyle: this.colours.muted, textAlign: "center" });
    const room = 30 + 8 * figure(x0 + east).length;
    for (const value of ticks(x0 + west, x0 + east, Math.min(width / room, 5))) {
      const furthest = this.canvas.clientWidth - pen.measureText(value).width / 2;
      pen.fillText(value, Math.min(this.x(value - x0), furthest), top + height + 17);
    }
    pen.textAlign = "right";
    for (const value of ticks(y0 + south, y0 + north, Math.min(height / 30, 5))) {
      pen.fillText(value, left - 6, this.y(value - y0) + 4);
    }
  }

  cells(layer) {
    this.pen.drawImage(layer, ...this.areaBox);
  }

  known() {
    this.cells(this.layers.costly);
    this.cells(this.hatched);
  }

  truth(time, filled) {
    for (const radar of this.data.radars) {
      if (time < radar.on || time >= (radar.off ?? Infinity)) continue;
      const [east, north] = radarOffset(radar.offsets, time / (this.data.duration || 1));
      this.outlines([radar.outline.map(([x, y]) => [x + east, y + north])], filled);
    }
    this.outlines(this.data.zones, filled);
  }

  /** A ring inside another is a hole. */
  outlines(rings, filled) {
    const { pen } = this;
    pen.beginPath();
    for (const ring of rings) {
      ring.forEach(([x, y], n) => pen[n ? "lineTo" : "moveTo"](this.x(x), this.y(y)));
      pen.closePath();
    }
    pen.fillStyle = `${this.colours.radar}24`;
    if (filled) pen.fill("evenodd");
    this.stroke(this.colours.radar, 1.6, [6, 4]);
  }

  earlierTracks(flight) {
    const before = this.data.flights.slice(0, flight.index);
    this.pen.beginPath();
    for (const { first, last } of before) this.trace(first, last);
    this.stroke(this.colours.earlier, 1.2);
  }

  track(flight, point) {
    this.pen.beginPath();
    this.trace(flight.first, point);
    this.stroke(this.colours.paper, 4.5);
    this.stroke(this.colours.track, 2.5);
  }

  hits(point) {
    const { pen } = this;
    pen.fillStyle = this.colours.sensed;
    for (const hit of this.data.points.hits.filter((each) => each <= point)) {
      this.polygon(this.place(hit), 4, () => 4.5, 0);
      pen.fill();
    }
  }

  markers(flight, point) {
    const { colours } = this;
    const goal = [this.x(flight.goal[0]), this.y(flight.goal[1])];
    this.shape(goal, 10, (corner) => (corner % 2 ? 4.5 : 11), colours.goal);
    this.shape(this.place(flight.first), 4, () => 7, colours.ink, Math.PI / 4);
    const to = Math.min(Math.max(point, flight.first + 1), flight.last);
    const [[ax, ay], [bx, by]] = [Math.max(to - 1, flight.first), to].map((n) => this.place(n));
    const heading = Math.atan2(by - ay, bx - ax);
    this.shape(this.place(point), 6, (n) => [11, 4, 8, 2, 8, 4][n], colours.ink, heading);
  }

  /** A filled polygon with a white rim. */
  shape(centre, corners, reach, colour, turn = -Math.PI / 2) {
    this.polygon(centre, corners, reach, turn);
    this.stroke(this.colours.paper, 1.5);
    this.pen.fillStyle = colour;
    this.pen.fill();
  }

  /** Its corners lie evenly round the centre, each `reach(corner)` pixels from it. */
  polygon([x, y], corners, reach, turn) {
    const { pen } = this;
    pen.beginPath();
    for (let corner = 0; corner < corners; corner++) {
      const angle = turn + (2 * Math.PI * corner) / corners;
      pen.lineTo(x + reach(corner) * Math.cos(angle), y + reach(corner) * Math.sin(angle));
    }
    pen.closePath();
  }

  place(point) {
    const { x, y, unit } = this.data.points;
    return [this.x(x[point] * unit), this.y(y[point] * unit)];
  }

  trace(first, last) {
    this.pen.moveTo(...this.place(first));
    for (let point = first + 1; point <= last; point++) this.pen.lineTo(...this.place(point));
  }

  stroke(strokeStyle, lineWidth, dash = []) {
    Object.assign(this.pen, { strokeStyle, lineWidth }).setLineDash(dash);
    this.pen.stroke();
  }
}

/** `offsets` are evenly spaced over the run, and `share` is how much of the run has passed. */
function radarOffset(offsets, share) {
  const place = share * (offsets.length - 1);
  const [from, to] = [Math.floor, Math.ceil].map((round) => offsets[round(place)]);
  return from.map((value, axis) => value + (to[axis] - value) * (place % 1));
}
