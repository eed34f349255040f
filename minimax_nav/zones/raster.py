"""The cells that shapes overlap. Blocks of cells are halved until shapely can decide each one,
so the work grows with the length of the outlines, not with the area."""

import numpy as np
import shapely

from minimax_nav.zones.cells import Canvas, entered, slack
from minimax_nav.zones.grid import Grid

BATCH = 20_000  # blocks tested at once; it bounds the memory
INDEXED_FROM = 16  # vertices at which an index of the edges pays for itself


def mark_overlaps(canvas: Canvas, grid: Grid, shapes: np.ndarray, reach: np.ndarray) -> None:
    """Mark each cell that a shape enters, or comes nearer to than its `reach`."""
    west, south, east, north = shapely.bounds(shapes).T
    i0, i1 = entered(west - reach, east + reach, grid.x0, grid.dx, grid.nx, slack(grid))
    j0, j1 = entered(south - reach, north + reach, grid.y0, grid.dy, grid.ny, slack(grid))
    near = (i0 < i1) & (j0 < j1)
    indexed = shapes[near & (shapely.get_num_coordinates(shapes) >= INDEXED_FROM)]
    shapely.prepare(indexed)
    pending = [np.stack([np.arange(len(shapes)), i0, i1, j0, j1])[:, near]]
    while pending:
        blocks = pending.pop()
        if blocks.shape[1] > BATCH:
            pending += np.array_split(blocks, 2, axis=1)
        elif blocks.size:
            full, partial = _classify(grid, shapes[blocks[0]], reach[blocks[0]], blocks[1:])
            canvas.mark(*blocks[1:, full])
            pending.append(_halves(blocks[:, partial]))
    shapely.destroy_prepared(indexed)


def _classify(
    grid: Grid, shapes: np.ndarray, reach: np.ndarray, blocks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which blocks are overlapped in every cell, and which perhaps only in some."""
    i0, i1, j0, j1 = blocks
    inset = slack(grid)
    west, east = grid.x0 + i0 * grid.dx + inset, grid.x0 + i1 * grid.dx - inset
    south, north = grid.y0 + j0 * grid.dy + inset, grid.y0 + j1 * grid.dy - inset
    boxes = shapely.box(west, south, east, north)
    touched = shapely.intersects(shapes, boxes)
    ask = ~touched & (reach > 0)
    inside = touched.copy()
    touched[ask] = shapely.dwithin(shapes[ask], boxes[ask], reach[ask])

    full = touched & (i1 - i0 == 1) & (j1 - j0 == 1)
    ask = inside & ~full
    full[ask] = shapely.contains(shapes[ask], boxes[ask])
    # Every exemplar is within reach if the middle is, by the distance to the farthest of them.
    spare = reach - np.hypot(east - west - grid.dx, north - south - grid.dy) / 2 - 2 * inset
    ask = touched & ~full & (spare > 0)
    middles = shapely.points((west + east)[ask] / 2, (south + north)[ask] / 2)
    full[ask] = shapely.dwithin(shapes[ask], middles, spare[ask])
    return full, touched & ~full


def _halves(blocks: np.ndarray) -> np.ndarray:
    """Each block cut across its longer side."""
    _, i0, i1, j0, j1 = blocks
    wide, i, j = i1 - i0 >= j1 - j0, (i0 + i1) // 2, (j0 + j1) // 2
    first, second = blocks.copy(), blocks.copy()
    first[2], second[1] = np.where(wide, i, i1), np.where(wide, i, i0)
    first[4], second[3] = np.where(wide, j1, j), np.where(wide, j0, j)
    return np.concatenate([first, second], axis=1)
