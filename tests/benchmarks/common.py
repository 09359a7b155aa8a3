"""What the benchmark scripts share."""

import sys
import time
from pathlib import Path

RECORDED = Path(__file__).parents[2] / "book" / "alignbook" / "recorded"


def measure(function, repeats=3):
    """The best wall time of a few calls, in seconds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def report(name, results):
    """Print a DataFrame and, with --record, keep it for the book."""
    print(f"\n{name}\n{results.to_string(index=False, float_format='{:.4g}'.format)}", flush=True)
    if "--record" in sys.argv:
        results.to_csv(RECORDED / f"{name}.csv", index=False, float_format="%.6g")
