// The grids in the data, as small canvases with a pixel for each cell.

const LEVELS = 127;
const NO_ROUTE = 255;
const [CHANCE, PENALTY, COST, PLANES] = [0, 1, 2, 3]; // the grids of one frame

async function inflate(text) {
  const letters = atob(text);
  const packed = new Uint8Array(letters.length);
  for (let at = 0; at < packed.length; at++) packed[at] = letters.charCodeAt(at);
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
  return (valueAt) => {
    for (let at = 0; at < pixels.length; at++) pixels[at] = table[valueAt(at)];
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  };
}

/** The index of the cell that holds a place in the area. */
function cellAt([width, height], [x, y]) {
  const along = (share, count) => Math.min(Math.floor(share * count), count - 1);
  return along(1 - y / data.size[1], height) * width + along(x / data.size[0], width);
}

async function loadLayers({ ramp, costly, explored, maps }) {
  const stops = ramp.map(rgb);
  // Up to `LEVELS` a zone is only likely. Above that it was sensed, and is as deep as it is sure.
  const risk = painter(maps.shape, (cell) =>
    cell > LEVELS
      ? [...rgb(colours.sensed), 60 + (195 * (cell - LEVELS)) / LEVELS]
      : [...rgb(colours.presumed), 190 * (cell / LEVELS) ** 1.5],
  );
  const cost = painter(maps.shape, (cell) => {
    if (cell === NO_ROUTE) return [...rgb(colours.rule), 255];
    const place = (cell / (NO_ROUTE - 1)) * (stops.length - 1);
    const below = Math.min(Math.floor(place), stops.length - 2);
    const mix = (value, part) => value + (stops[below + 1][part] - value) * (place - below);
    return [...stops[below].map(mix), 255];
  });
  const cleared = painter(explored.shape, (cell) => [...rgb(colours.paper), cell && 255]);
  const shade = painter(costly.shape, (cell) => [...rgb(colours.known), (128 * cell) / LEVELS]);

  const [cells, shades, bytes] = await Promise.all(
    [maps, costly, explored].map((grid) => inflate(grid.cells)),
  );
  const exploredFrom = new Uint32Array(bytes.buffer);
  const size = maps.shape[0] * maps.shape[1];
  // Each frame is stored as its difference from the one before.
  const stride = PLANES * size;
  for (let at = stride; at < cells.length; at++) cells[at] += cells[at - stride];
  const layer = (point, plane) => {
    const frame = lastAtMost(maps.points.length, (n) => maps.points[n], point);
    return (at) => cells[frame * stride + plane * size + at];
  };
  return {
    costly: shade((at) => shades[at]),
    riskAt(point) {
      const [chance, penalty] = [layer(point, CHANCE), layer(point, PENALTY)];
      const sensed = (at) => LEVELS + Math.ceil((penalty(at) * (chance(at) || 1)) / LEVELS);
      return risk((at) => (penalty(at) ? sensed(at) : chance(at)));
    },
    costAt: (point) => cost(layer(point, COST)),
    exploredAt: (point) => cleared((at) => Number(exploredFrom[at] <= point)),
    riskWords(point, place) {
      const at = cellAt(maps.shape, place);
      const percent = Math.round((100 * layer(point, CHANCE)(at)) / LEVELS);
      const chance = `chance of a zone ${percent}%`;
      if (layer(point, PENALTY)(at)) return `zone sensed: ${chance}`;
      if (exploredFrom[cellAt(explored.shape, place)] <= point) {
        return `explored: ${percent ? chance : "clear"}`;
      }
      return percent ? `unexplored: ${chance}` : "unexplored";
    },
    costWords(point, place) {
      const cell = layer(point, COST)(cellAt(maps.shape, place));
      if (cell === NO_ROUTE) return "no route";
      const value = figure((cell / (NO_ROUTE - 1)) * maps.top, 2);
      return `cost ${cell === NO_ROUTE - 1 ? "at least" : "about"} ${value} ${data.costUnit}`;
    },
  };
}
