"""The book from cold caches, and again with nothing changed. It replaces ``_build``."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from alignlib.corpus import data_folder, load_corpus
from tests.benchmarks.common import RECORDED, measure, report

ROOT = RECORDED.parents[2]


def main():
    shutil.rmtree(ROOT / "_build", ignore_errors=True)
    environment = os.environ | {
        "ALIGNLIB_DATA": str(data_folder()),
        "ALIGNLIB_CACHE": str(ROOT / "_build" / "results"),
        "NUMBA_CACHE_DIR": str(ROOT / "_build" / "compiled"),
    }
    command = [
        Path(sys.executable).with_name("jupyter-book"),
        "build",
        ROOT,
        "-W",
        "--keep-going",
        "-q",
    ]
    cold = measure(lambda: subprocess.run(command, env=environment, check=True), 1)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    row = {
        "cold, minutes": cold / 60,
        "cold, CPU minutes": (usage.ru_utime + usage.ru_stime) / 60,
        "largest process, GB": usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6),
        "unchanged, seconds": measure(
            lambda: subprocess.run(command, env=environment, check=True), 1
        ),
    }
    report(f"build-{load_corpus().name}", pd.DataFrame([row]))


if __name__ == "__main__":
    main()
