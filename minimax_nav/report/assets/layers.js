// The grids in the data, as small canvases with a pixel for each cell.

const LEVELS = 127;
const NO_ROUTE = 255;

async function inflate(text) {
  const packed = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function rgb(hex) {
  return [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
}

/** `colourOf` gives the red, green, blue and alpha of each of the 256 cell values. */
function painter([width, height], colourOf) {
  const bytes = Uint8ClampedArray.from(Array.from({ length: 256 }, (_, n) => colourOf(n)).flat());
  const table = new Uint32Array(bytes.buffer);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  return (cells) => {
    for (let at = 0; at < pixels.length; at++) pixels[at] = table[cells[at]];
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  };
}

/** A zone cell holds its weak shade up to `LEVELS`, and its strong one above that. */
async function loadLayers({ colours, ramp, known, maps }) {
  const stops = ramp.map(rgb);
  const zones = painter(maps.shape, (cell) =>
    cell > LEVELS
      ? [...rgb(colours.sensed), 150 + (105 * (cell - LEVELS)) / LEVELS]
      : [...rgb(colours.presumed), (170 * cell) / LEVELS],
  );
  const cost = painter(maps.shape, (cell) => {
    if (cell === NO_ROUTE) return [...rgb(colours.rule), 255];
    const place = (cell / (NO_ROUTE - 1)) * (stops.length - 1);
    const below = Math.min(Math.floor(place), stops.length - 2);
    const mix = (value, part) => value + (stops[below + 1][part] - value) * (place - below);
    return [...stops[below].map(mix), 255];
  });
  const knownCells = await inflate(known.cells);
  const shade = (alphaOf) =>
    painter(known.shape, (cell) => [...rgb(colours.known), alphaOf(cell)])(knownCells);

  const cells = await inflate(maps.cells);
  const size = maps.shape[0] * maps.shape[1];
  // Each frame is stored as its difference from the one before.
  for (let at = 2 * size; at < cells.length; at++) cells[at] += cells[at - 2 * size];
  const layer = (paint, offset) => (point) => {
    const frame = lastAtMost(maps.points.length, (n) => maps.points[n], point);
    return paint(cells.subarray((2 * frame + offset) * size));
  };
  return {
    zonesAt: layer(zones, 0),
    costAt: layer(cost, 1),
    blocked: shade((cell) => (cell > LEVELS ? 255 : 0)),
    costly: shade((cell) => (cell > LEVELS ? 0 : (128 * cell) / LEVELS)),
  };
}
