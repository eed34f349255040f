// The part of the ground that all the maps show.

const CLOSEST = 200; // times the whole area

class View {
  constructor(onChange) {
    const [west, south, east, north] = data.view;
    this.onChange = onChange;
    this.size = [east - west, north - south];
    this.middle = [(west + east) / 2, (south + north) / 2];
    this.most = (CLOSEST * Math.max(...this.size)) / Math.max(...data.size);
    [this.zoom, this.centre] = [1, this.middle];
  }

  /** The further out it is, the nearer the centre stays to the middle. */
  set(zoom, centre) {
    this.zoom = Math.min(Math.max(zoom, 1), this.most);
    this.centre = centre.map((value, axis) => {
      const reach = (this.size[axis] / 2) * Math.min(this.zoom - 1, 1);
      return Math.min(Math.max(value, this.middle[axis] - reach), this.middle[axis] + reach);
    });
    this.onChange();
  }

  /** The place `about` stays where it is on the screen. */
  magnify(factor, about = this.centre) {
    const zoom = Math.min(Math.max(this.zoom * factor, 1), this.most);
    const shrunk = (value, axis) => about[axis] + ((value - about[axis]) * this.zoom) / zoom;
    this.set(zoom, this.centre.map(shrunk));
  }

  pan([east, north]) {
    this.set(this.zoom, [this.centre[0] + east, this.centre[1] + north]);
  }

  /** Show these places, with some ground round them. */
  frame(places) {
    const spans = [0, 1].map((axis) => places.map((place) => place[axis]).sort((a, b) => a - b));
    const zooms = spans.map((span, axis) => this.size[axis] / (span.at(-1) - span[0]));
    const zoom = Math.min(...zooms) / 1.6;
    this.set(Math.max(zoom, 1), spans.map((span) => (span[0] + span.at(-1)) / 2));
  }
}
