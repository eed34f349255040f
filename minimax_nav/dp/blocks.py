"""Which blocks of states read which, so that a sweep can skip those whose inputs have settled."""

import numpy as np

from minimax_nav.dp.model import SETS, Sets
from minimax_nav.jit import kernel

BLOCK = 16
MAX_READ = 112  # a block that reads more blocks than this is cheaper to sweep than to track
DUE_FULL, DUE_WITNESS, UNTRACKED = 1, 2, 4  # a block's flags: which kinds of sweep must visit it
DUE = DUE_FULL | DUE_WITNESS

# The flags of each block, and the blocks that read each block, as ranges of one array.
Blocks = tuple[np.ndarray, np.ndarray, np.ndarray]
BLOCKS = "Tuple((uint8[::1], uint32[::1], uint32[::1]))"


@kernel(f"{BLOCKS}({SETS})")
def find_blocks(sets: Sets) -> Blocks:
    """Find each block's readers, and flag every block as due."""
    first_pair, first_outcome, successor, _ = sets
    states = len(first_pair) - 1
    count = (states + BLOCK - 1) // BLOCK
    flags = np.empty(count, np.uint8)
    last_reader = np.zeros(count, np.uint32)
    first_reader = np.zeros(count + 2, np.uint32)
    reads, first_read = np.empty(count * MAX_READ + 1, np.uint32), np.zeros(count + 1, np.int64)
    for block in range(count):
        flags[block] = DUE
        start = end = first_read[block]
        last = first_outcome[first_pair[min(states, (block + 1) * BLOCK)]]
        for outcome in range(first_outcome[first_pair[block * BLOCK]], last):
            read = successor[outcome] // BLOCK
            if last_reader[read] != block + 1:
                last_reader[read], reads[end] = block + 1, read
                end += 1
                if end - start > MAX_READ:
                    flags[block], end = DUE | UNTRACKED, start
                    break
        first_read[block + 1] = end
        for at in range(start, end):
            first_reader[reads[at] + 2] += 1
    for block in range(count):
        first_reader[block + 2] += first_reader[block + 1]
    readers = np.empty(first_read[count], np.uint32)
    for block in range(count):
        for at in range(first_read[block], first_read[block + 1]):
            readers[first_reader[reads[at] + 1]] = block
            first_reader[reads[at] + 1] += 1
    return flags, first_reader, readers


@kernel(inline="always")
def flag_readers(blocks: Blocks, block: int) -> None:
    flags, first_reader, readers = blocks
    for at in range(first_reader[block], first_reader[block + 1]):
        flags[readers[at]] |= DUE
