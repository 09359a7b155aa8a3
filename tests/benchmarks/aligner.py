"""The aligner against eflomal and fast_align, its ablation, its scaling, and its smaller calls.

    python -m tests.benchmarks.aligner [--parts PART...] [--corpora NAME...] [--record]

Aligners run as whole processes on one thread, and the operating system gives their CPU time and
peak memory. Settings were chosen on each gold set's even-numbered pairs, counted from 0, so the
odd-numbered ones are held out. With all corpora, the peers take about 15 CPU minutes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from alignlib.alignment import HEURISTICS, Aligner, hmm_links, score_links, symmetrize_links
from alignlib.corpus import (
    ParallelText,
    data_folder,
    format_links,
    load_corpus,
    read_gold,
    read_links,
    read_parallel,
)
from tests.benchmarks import fast_align
from tests.benchmarks.common import measure, report

# Each corpus: its gold sets, and the further text to train on.
CORPORA = {
    "de-en": (["de-en-rwth", "de-en-bicici"], lambda: load_corpus("news-de-en").train),
    "en-fr": (["en-fr-wpt03"], lambda: load_corpus("europarl-fr-en").train[:50_000]),
    "en-cs": (["en-cs-marecek"], None),
    "de-en, 254 pairs": (["de-en-rwth"], None),
    "en-fr, 223 pairs": (["en-fr-wpt03"], None),
}
ALIGNLIB = [sys.executable, "-m", "alignlib"]


def load(name):
    """A corpus that starts with its gold text, and each gold set's rows and links."""
    if name == "sample":
        return load_corpus("sample").train, {}
    (sets, further), pairs, gold = CORPORA[name], [], {}
    for gold_set in sets:
        folder = data_folder() / "gold" / gold_set
        text = read_parallel(*(folder / f"text.{code}" for code in gold_set.split("-")[:2]))
        rows = slice(len(pairs), len(pairs) + len(text))
        gold[gold_set] = rows, *read_gold(folder / "gold.align", text)
        pairs += text.lowercased()
    # Both training corpora have the other language first. The peers refuse an empty side.
    pairs = chain(pairs, filter(all, further().swapped()) if further else ())
    return ParallelText.from_pairs(pairs), gold


def errors(links, rows, sure, possible):
    """AER in per cent on a whole gold set, and on its held-out half."""
    return [
        100 * score_links(links[rows][part], sure[part], possible[part]).aer
        for part in (slice(None), slice(1, None, 2))
    ]


def write(path, pairs):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{' '.join(s)} ||| {' '.join(t)}\n" for s, t in pairs)
    return path


def cost(*command):
    """The CPU seconds and peak megabytes of a process and its children."""
    # Linux counts the memory of the process that forks, so a small one must start the command.
    meter = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    threads = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    done = subprocess.run(
        [sys.executable, "-c", meter, *command], env=os.environ | threads, capture_output=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr.decode(errors="replace")[-2000:])
    seconds, peak = map(float, done.stdout.split())
    return {"CPU s": seconds, "peak MB": peak / 2 ** (20 if sys.platform == "darwin" else 10)}


def merged(forward, reverse):
    return {name: symmetrize_links(forward, reverse, name) for name in HEURISTICS}


def run_eflomal(path, head):
    files = path.with_suffix(".f"), path.with_suffix(".r")
    program = Path(sys.executable).with_name("eflomal-align")
    used = cost(program, "--overwrite", "-i", path, "-f", files[0], "-r", files[1])
    return used, merged(*(read_links(file)[: len(head)] for file in files))


def run_fast_align(path, head):
    used = cost(sys.executable, fast_align.__file__, path, path)
    forward = fast_align.directional_links(f"{path}.forward", head)
    reverse = fast_align.directional_links(f"{path}.reverse", head.swapped()).swapped()
    return used, merged(forward, reverse) | {"its own": read_links(f"{path}.links")}


def run_alignlib(path, head):
    cost(*ALIGNLIB, "align", write(path.with_suffix(".small"), head[:50]))  # Compiles, if it must.
    used = cost(*ALIGNLIB, "align", path, "-o", f"{path}.ours")
    return used, {"default": read_links(f"{path}.ours")}


def peers(names, folder):
    aligners = [
        ("eflomal", "eflomal", run_eflomal),
        ("fast_align", "systran_align", run_fast_align),
        ("alignlib", "alignlib", run_alignlib),
    ]
    corpora = {name: load(name) for name in names}
    for aligner, package, run in aligners:
        if not find_spec(package):
            print(f"{aligner} is not installed, and is left out", file=sys.stderr)
            continue
        for name, (text, gold) in corpora.items():
            print(f"{aligner} on {name}", file=sys.stderr)
            head = text[: max((rows.stop for rows, _, _ in gold.values()), default=50)]
            used, choices = run(write(folder / "text", text), head)
            row = {"corpus": name, "pairs": len(text), "aligner": aligner}
            for gold_set, truth in gold.items():
                (aer, held_out), best = min((errors(v, *truth), k) for k, v in choices.items())
                scores = {"heuristic": best, "AER": aer, "held-out AER": held_out}
                yield row | {"gold set": gold_set} | scores | used
            if not gold:
                yield row | used


def ablation(names, folder):
    for name in names:
        if name not in ("de-en", "en-fr", "en-cs"):
            continue
        text, gold = load(name)
        head = text[: max(rows.stop for rows, _, _ in gold.values())]
        for start in ("lasso", "dice", "ibm1"):
            stages = {}
            for aligner in Aligner(start=start).stages(text):
                if aligner.rounds == 0:
                    stages["scores alone"] = aligner.word_scores.links(head)
                stage = f"round {aligner.rounds}" if aligner.rounds else "HMMs, untrained"
                stages[stage] = aligner.align(head, attach=False).links
            stages["attachment"] = aligner.align(head).links
            for gold_set, truth in gold.items():
                for stage, links in stages.items():
                    aer, held_out = errors(links, *truth)
                    row = {"gold set": gold_set, "start": start, "stage": stage}
                    yield row | {"AER": aer, "held-out AER": held_out}


def scaling(names, folder):
    """Copies of the first corpus, each with its own spelling of the words seen under three times.

    Plain copies would bring no new words, which real text does.
    """
    text = load(names[0])[0]

    def copy(number):
        sides = []
        for side in (text.source, text.target):
            counts = dict(zip(side.words, np.bincount(side.ids), strict=True))
            mark = "abcdefghij"[number] * (number > 0)
            sides.append(side.respelled(lambda w, c=counts, m=mark: w if c[w] > 2 else m + w))
        return ParallelText(*sides)

    for copies in (1, 10):
        path = write(folder / "text", chain.from_iterable(map(copy, range(copies))))
        used = cost(*ALIGNLIB, "align", path, "-o", folder / "links")
        yield {"pairs": copies * len(text)} | used


def calls(names, folder):
    text = load(names[0])[0][:10_000]
    aligner, model = Aligner().fit(text), folder / "model"
    forward, reverse = (aligner.align(text, heuristic=h).links for h in ("forward", "reverse"))
    files = folder / "forward", folder / "reverse"
    for file, links in zip(files, (forward, reverse), strict=True):
        file.write_text(format_links(links))
    source, target = ([sentence] for sentence in text[0])
    functions = {
        "Aligner.fit": lambda: Aligner().fit(text),
        "Aligner.align": lambda: aligner.align(text),
        "Aligner.align, one pair": lambda: aligner.align(source, target),
        "Aligner.lexicon": aligner.lexicon,
        "Aligner.save": lambda: aligner.save(model),
        "Aligner.load, and one pair": lambda: Aligner.load(model).align(source, target),
        "hmm_links": lambda: hmm_links(text),
        "symmetrize_links": lambda: symmetrize_links(forward, reverse),
        "score_links": lambda: score_links(forward, reverse),
    }
    for name, function in functions.items():
        yield {"call": name, "pairs": len(text), "seconds": measure(function, 2)}
    one = write(folder / "one", text[:1])
    commands = {
        "alignlib align --model, one pair": [*ALIGNLIB, "align", one, "--model", model],
        "alignlib lexicon --model": [*ALIGNLIB, "lexicon", "--model", model],
        "alignlib symmetrize": [*ALIGNLIB, "symmetrize", *files],
        "alignlib score": [*ALIGNLIB, "score", *files],
        "alignlib align, one pair, compiling first": [
            *("env", f"NUMBA_CACHE_DIR={folder}", *ALIGNLIB, "align", one)
        ],
    }
    for name, command in commands.items():
        started = time.perf_counter()
        cost(*command)
        yield {"call": name, "pairs": len(text), "seconds": time.perf_counter() - started}


def main():
    parts = {part.__name__: part for part in (peers, ablation, scaling, calls)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["peers", "calls"])
    parser.add_argument("--corpora", nargs="+", choices=[*CORPORA, "sample"])
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    names = arguments.corpora or (
        list(CORPORA) if (data_folder() / "gold").is_dir() else ["sample"]
    )
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            report(f"aligner-{part}", pd.DataFrame(parts[part](names, Path(folder))))


if __name__ == "__main__":
    main()
