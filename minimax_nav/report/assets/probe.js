// Pointers and keys on a map: they pan it, zoom it, and ask what is at a place.

const SLOP = 5; // pixels that a tap may move
const KEY_STEP = 10; // pixels
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Probe {
  /** `ask(pixel, reach)` gives what is there: its `lines` of text, its `pixel` and any `point`. */
  constructor(map, ask, onPick) {
    Object.assign(this, { map, ask, onPick, view: map.view, fingers: new Map() });
    [this.tip, this.ring] = ["tip", "ring"].map((className) =>
      Object.assign(document.createElement("div"), { className, hidden: true }),
    );
    map.canvas.after(this.tip, this.ring);
    const on = (name, listener) => map.canvas.addEventListener(name, listener, { passive: false });
    on("pointerdown", (event) => this.press(event));
    on("pointermove", (event) => this.move(event));
    on("pointerup", (event) => this.release(event));
    on("pointercancel", (event) => this.fingers.delete(event.pointerId));
    on("pointerleave", (event) => event.pointerType === "touch" || this.hide());
    on("blur", () => this.hide());
    on("dblclick", (event) => this.pick(this.pixelOf(event)));
    on("wheel", (event) => this.wheel(event));
    on("keydown", (event) => this.key(event));
  }

  pixelOf({ clientX, clientY }) {
    const { left, top } = this.map.canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  press(event) {
    if (event.button) return;
    this.map.canvas.setPointerCapture(event.pointerId);
    this.fingers.set(event.pointerId, this.pixelOf(event));
    this.dragged = this.fingers.size > 1;
  }

  move(event) {
    const { fingers, map, view } = this;
    const [from, to] = [fingers.get(event.pointerId), this.pixelOf(event)];
    if (!from) return this.show(to, 10);
    this.dragged ||= apart(from, to) > SLOP;
    if (!this.dragged) return;
    fingers.set(event.pointerId, to);
    const other = [...fingers.values()].find((finger) => finger !== to);
    if (other) view.magnify(apart(to, other) / (apart(from, other) || 1), map.metres(other));
    else view.pan([(from[0] - to[0]) / map.scale, (to[1] - from[1]) / map.scale]);
  }

  release(event) {
    if (this.fingers.delete(event.pointerId) && !this.dragged) {
      this.show(this.pixelOf(event), event.pointerType === "touch" ? 20 : 10);
    }
  }

  /** Until a map has been clicked, the wheel alone scrolls the page. */
  wheel(event) {
    if (!(event.ctrlKey || event.metaKey || document.activeElement === this.map.canvas)) return;
    event.preventDefault();
    const turn = Math.min(Math.max(event.deltaY * (event.deltaMode ? 30 : 1), -100), 100);
    this.view.magnify(2 ** (-turn / 150), this.map.metres(this.pixelOf(event)));
  }

  /** The arrows move a cursor, which pushes the map along at its edges. */
  key(event) {
    const { map, view } = this;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    let place = map.metres(this.cursor ?? map.middle);
    const factor = { "+": 2, "=": 2, "-": 0.5, 0: 0 }[event.key];
    if (event.key in ARROWS) {
      const step = KEY_STEP * (event.shiftKey ? 5 : 1);
      const wanted = map.pixel(place).map((value, axis) => value + step * ARROWS[event.key][axis]);
      const held = this.inside(wanted);
      view.pan([(wanted[0] - held[0]) / map.scale, (held[1] - wanted[1]) / map.scale]);
      place = map.metres(held);
    } else if (factor !== undefined) view.magnify(factor, place);
    else if (event.key === "Enter") this.pick(map.pixel(place));
    else return event.key === "Escape" && this.hide();
    event.preventDefault();
    this.cursor = this.inside(map.pixel(place));
    byId("spoken").textContent = this.show(this.cursor, 0.75 * KEY_STEP).join(". ");
  }

  inside(pixel) {
    const sides = [this.map.width, this.map.height];
    return pixel.map((value, axis) => Math.min(Math.max(value, 12), sides[axis] - 12));
  }

  pick(pixel) {
    const { point } = this.ask(pixel, 10);
    if (point !== undefined) this.onPick(point);
  }

  show(pixel, reach) {
    const { tip, ring, map } = this;
    const { lines, pixel: [x, y] } = this.ask(pixel, reach);
    tip.textContent = lines.join("\n");
    tip.hidden = ring.hidden = false;
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    const [width, height] = [tip.offsetWidth, tip.offsetHeight];
    const left = Math.max(Math.min(x - width / 2, map.width - width), 0);
    const top = y > height + 16 ? y - height - 16 : y + 16;
    Object.assign(tip.style, { left: `${left}px`, top: `${top}px` });
    return lines;
  }

  hide() {
    this.tip.hidden = this.ring.hidden = true;
  }
}

function apart([ax, ay], [bx, by]) {
  return Math.hypot(ax - bx, ay - by);
}

/**
 * What a map has at a pixel. `groups` are lists of points, and one in an earlier list hides those
 * in a later. `groundWords` says what the map shows of a place in the area.
 */
function describe(map, pixel, reach, { flight, point, groups, groundWords, waypoints }) {
  const nearest = (items, pixelOf) => {
    let [best, least] = [undefined, reach];
    for (const item of items) {
      const gap = apart(pixelOf(item), pixel);
      if (gap <= least) [best, least] = [item, gap];
    }
    return best;
  };
  const route = waypoints ? routeOf(map, flight) : [];
  const index = nearest(route.keys(), (n) => route[n]);
  const state = index === undefined ? [] : [waypointState(flight, point, index)];
  const lines = state.map((words) => `Waypoint ${index + 1}: ${words}`);
  for (const group of groups) {
    const found = nearest(group, (each) => map.at(each));
    if (found === undefined) continue;
    const told = events.filter((event) => event.point === found).map(({ text }) => text);
    lines.unshift(momentAt(found), ...factsAt(found), ...told);
    return { lines, pixel: map.at(found), point: found };
  }
  const place = index === undefined ? map.metres(pixel) : data.routes[flight.route][index];
  const inArea = place.every((value, axis) => value >= 0 && value <= data.size[axis]);
  const ground = inArea ? groundWords?.(point, place) : "outside the area";
  const all = [...placeWords(place), ...lines, ground];
  return { lines: all.filter(Boolean), pixel: map.pixel(place) };
}
