"""KenLM, which has no build for our Python, run from the folder that ALIGNLIB_PEERS names."""

import json
import os
import shutil
import subprocess
from functools import cache

_SCRIPT = """
import json, sys, time, kenlm
def timed(work):
    cpu, wall = time.process_time(), time.perf_counter()
    return work(), {"CPU s": time.process_time() - cpu, "wall s": time.perf_counter() - wall}
sentences = json.load(sys.stdin)
model, reading = timed(lambda: kenlm.Model(sys.argv[1]))
scores, scoring = timed(lambda: list(map(model.score, sentences)))
json.dump({"scores": scores, "reading": reading, "scoring": scoring}, sys.stdout)
"""


@cache
def peer_python():
    """The peers' Python if it has kenlm, or else None."""
    python = shutil.which("python", path=os.environ.get("ALIGNLIB_PEERS", ""))
    if (
        python
        and not subprocess.run([python, "-c", "import kenlm"], capture_output=True).returncode
    ):
        return python
    return None


def kenlm_scores(arpa, sentences):
    """Each sentence's log probability, and the time spent on reading and on scoring."""
    line, text = [peer_python(), "-c", _SCRIPT, arpa], json.dumps(sentences).encode()
    return json.loads(subprocess.run(line, input=text, capture_output=True, check=True).stdout)
