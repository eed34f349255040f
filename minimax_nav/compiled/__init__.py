"""Keeps the machine code of `minimax_nav.jit`'s kernels from one process to the next."""
