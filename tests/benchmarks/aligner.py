"""The aligner against eflomal and fast_align, its ablation, its filter, and what it costs.

    python -m tests.benchmarks.aligner [--parts PART...] [--corpora NAME...] [--record]

Only `speed` and `calls`, the default parts, need a quiet machine. With all corpora, `peers` and
`scaling` take about ten CPU minutes each. ALIGNLIB_PEERS names the folder of the peers' programs:
eflomal-align, and a python that has systran-align.

Aligners run as whole processes on one thread, and the operating system gives their CPU time and
peak memory. Our settings were chosen on each gold set's even-numbered pairs, counted from 0, so
the odd-numbered ones are held out.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from alignbook.noise import shares_dropped, spoiled
from alignlib.alignment import (
    HEURISTICS,
    Aligner,
    filter_pairs,
    hmm_links,
    score_links,
    symmetrize_links,
)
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
PEERS = Path(os.environ.get("ALIGNLIB_PEERS", Path(sys.executable).parent))


def gold_text(name):
    folder = data_folder() / "gold" / name
    return read_parallel(*(folder / f"text.{code}" for code in name.split("-")[:2]))


def load(name):
    """A corpus that starts with its gold text, and each gold set's rows and links."""
    if name == "sample":
        return load_corpus("sample").train, {}
    (sets, further), pairs, gold = CORPORA[name], [], {}
    for gold_set in sets:
        text = gold_text(gold_set)
        rows = slice(len(pairs), len(pairs) + len(text))
        gold[gold_set] = rows, *read_gold(data_folder() / "gold" / gold_set / "gold.align", text)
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


def eflomal_options(pairs):
    """Its stems. Of 3, 4 and 5 letters, 4 is best on each small corpus. 5 is for the large ones."""
    letters = 4 if pairs < 10_000 else 5
    return f"--source-prefix {letters} --target-prefix {letters}"


def run_eflomal(path, pairs, head):
    files, options = (path.with_suffix(".f"), path.with_suffix(".r")), eflomal_options(pairs)
    arguments = "--overwrite", "-i", path, "-f", files[0], "-r", files[1], *options.split()
    used = cost(PEERS / "eflomal-align", *arguments)
    return options, used, lambda: merged(*(read_links(file)[: len(head)] for file in files))


def run_fast_align(path, pairs, head):
    def choices():
        forward = fast_align.directional_links(f"{path}.forward", head)
        reverse = fast_align.directional_links(f"{path}.reverse", head.swapped()).swapped()
        return merged(forward, reverse) | {"its own": read_links(f"{path}.links")}

    return "-d -o -v", cost(PEERS / "python", fast_align.__file__, path, path), choices


def run_alignlib(path, pairs, head):
    cost(*ALIGNLIB, "align", write(path.with_suffix(".small"), head[:50]))  # Compiles, if it must.
    used = cost(*ALIGNLIB, "align", path, "-o", f"{path}.ours")
    return "defaults", used, lambda: {"default": read_links(f"{path}.ours")}


def aligners():
    if (PEERS / "eflomal-align").exists():
        return {"eflomal": run_eflomal, "fast_align": run_fast_align, "alignlib": run_alignlib}
    print(f"{PEERS} has no peers, so they are left out: set ALIGNLIB_PEERS", file=sys.stderr)
    return {"alignlib": run_alignlib}


def peers(names, folder):
    """Each aligner's errors, with whichever merging suits the gold set best, and its memory."""
    for name in names:
        text, gold = load(name)
        head = text[: max((rows.stop for rows, _, _ in gold.values()), default=50)]
        for aligner, run in aligners().items() if gold else ():
            print(f"{aligner} on {name}", file=sys.stderr)
            settings, used, choices = run(write(folder / "text", text), len(text), head)
            row = {"corpus": name, "pairs": len(text), "aligner": aligner, "settings": settings}
            links = choices()
            for gold_set, truth in gold.items():
                (aer, held_out), best = min((errors(v, *truth), k) for k, v in links.items())
                scores = {"heuristic": best, "AER": aer, "held-out AER": held_out}
                yield row | {"gold set": gold_set} | scores | {"peak MB": used["peak MB"]}


def speed(names, folder):
    """Each aligner's time and memory on the first pairs of the first corpus."""
    text = load(names[0])[0]
    for part in (text[:250], text[:20_000]):
        for aligner, run in aligners().items():
            used = run(write(folder / "text", part), len(part), part[:50])[1]
            yield {"corpus": names[0], "pairs": len(part), "aligner": aligner} | used


def filtering(names, folder):
    """The share of each kind of pair that is dropped. The threshold was chosen on other texts."""
    texts = {"sample (software messages)": load_corpus("sample").train}
    if names != ["sample"]:
        news = load_corpus("news-de-en")
        texts |= {"news-de-en, dev": news.dev, "news-de-en, test": news.test}
        texts["europarl-fr-en, train"] = load_corpus("europarl-fr-en").train[:20_000]
        held_out = ("en-cs-marecek", "en-es-xlwa", "en-hu-xlwa", "zh-en-tsinghua")
        texts |= {name: gold_text(name) for name in held_out}
    for name, clean in texts.items():
        text, kinds = spoiled(clean)
        yield {"corpus": name, "pairs": len(text)} | shares_dropped(filter_pairs(text), kinds)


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


def large_text(names):
    return load_corpus("sample" if names == ["sample"] else "europarl-fr-en").train


def scaling(names, folder):
    """Peak memory on Europarl, and on ten copies, each with its own spelling of the rare words.

    Plain copies would bring no new words, which real text does.
    """
    text, model = large_text(names).compacted(), folder / "model"

    def copy(number):
        sides = []
        for side in (text.source, text.target):
            counts = dict(zip(side.words, np.bincount(side.ids), strict=True))
            mark = "abcdefghij"[number] * (number > 0)
            sides.append(side.respelled(lambda w, c=counts, m=mark: w if c[w] > 2 else m + w))
        return ParallelText(*sides)

    for work, pairs, options in [
        ("train and align", len(text), ["--save", model]),
        ("align --model", len(text) // 10, ["--model", model]),
        ("align --model", len(text), ["--model", model]),
        ("train and align", len(text) * 10, []),
    ]:
        path = write(folder / "text", islice(chain.from_iterable(map(copy, range(10))), pairs))
        used = cost(*ALIGNLIB, "align", path, "-o", os.devnull, *options)
        print(work, pairs, used, file=sys.stderr)
        yield {"work": work, "pairs": pairs, "peak MB": used["peak MB"]}


def calls(names, folder):
    text = load(names[0])[0][:10_000]
    aligner, model = Aligner().fit(text), folder / "model"
    forward, reverse = (aligner.align(text, heuristic=h).links for h in ("forward", "reverse"))
    files = folder / "forward", folder / "reverse"
    for file, links in zip(files, (forward, reverse), strict=True):
        file.write_text(format_links(links))
    source, target = ([sentence] for sentence in text[0])
    tokens = [list(chain.from_iterable(side)) for side in zip(*text, strict=True)]
    share = 9_900 / max(map(len, tokens))
    pieces = (np.array_split(side[: int(share * len(side))], 10) for side in tokens)
    long = [[piece.tolist() for piece in side] for side in pieces]
    functions = {
        "Aligner.fit": lambda: Aligner().fit(text),
        "Aligner.align": lambda: aligner.align(text),
        "Aligner.align, one pair": lambda: aligner.align(source, target),
        "Aligner.fit and align, ten pairs of 990 tokens": lambda: Aligner().fit(*long).align(*long),
        "Aligner.lexicon": aligner.lexicon,
        "Aligner.save": lambda: aligner.save(model),
        "Aligner.load, and one pair": lambda: Aligner.load(model).align(source, target),
        "filter_pairs": lambda: filter_pairs(text),
        "hmm_links": lambda: hmm_links(text),
        "symmetrize_links": lambda: symmetrize_links(forward, reverse),
        "score_links": lambda: score_links(forward, reverse),
    }
    for name, function in functions.items():
        yield {"call": name, "pairs": len(text), "seconds": measure(function, 2)}
    one, few, whole = (write(folder / f"text{n}", text[:n]) for n in (1, 300, len(text)))
    commands = {
        "align": ["align", whole],
        "align --model": ["align", whole, "--model", model],
        "align --model, one pair": ["align", one, "--model", model],
        "filter": ["filter", whole],
        "filter --model": ["filter", whole, "--model", model],
        "lexicon --model": ["lexicon", "--model", model],
        "lexicon --terms": ["lexicon", whole, "--terms"],
        "symmetrize": ["symmetrize", *files],
        "score": ["score", *files],
    }
    for name, command in commands.items():
        seconds = min(cost(*ALIGNLIB, *command)["CPU s"] for _ in range(2))
        yield {"call": f"alignlib {name}", "pairs": len(text), "seconds": seconds}
    first = cost("env", f"NUMBA_CACHE_DIR={folder}", *ALIGNLIB, "align", few)
    yield {"call": "alignlib align, compiling first", "pairs": 300, "seconds": first["CPU s"]}
    large = large_text(names)
    used = cost(*ALIGNLIB, "align", write(folder / "large", large), "-o", os.devnull)
    yield {"call": "alignlib align, large", "pairs": len(large), "seconds": used["CPU s"]}


def main():
    parts = {part.__name__: part for part in (peers, ablation, filtering, scaling, speed, calls)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["speed", "calls"])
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
