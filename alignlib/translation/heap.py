"""A max-heap in a preallocated array, for compiled code."""

import numpy as np

from alignlib._support.kernels import kernel

ENTRY = np.dtype([("priority", np.float64), ("item", np.int64)])


@kernel
def push(heap: np.ndarray, size: int, priority: float, item: int) -> None:
    """Add an item to a heap of ``size`` entries."""
    while size > 0 and heap[(size - 1) >> 1].priority < priority:
        heap[size] = heap[(size - 1) >> 1]
        size = (size - 1) >> 1
    heap[size].priority, heap[size].item = priority, item


@kernel
def replace_top(heap: np.ndarray, size: int, priority: float, item: int) -> None:
    """Put an item in the place of the first one."""
    at, child = 0, 1
    while child < size:
        child += child + 1 < size and heap[child + 1].priority > heap[child].priority
        if heap[child].priority <= priority:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at].priority, heap[at].item = priority, item


@kernel
def pop(heap: np.ndarray, size: int) -> int:
    """Remove and return the first item of a heap of ``size`` entries."""
    item = heap[0].item
    replace_top(heap, size - 1, heap[size - 1].priority, heap[size - 1].item)
    return item
