"""The aligner with an encoder: its weights, its errors beside its peers', and its speed.

    python -m tests.benchmarks.encoder [--parts weights errors others example speed] [--record]

Needs the encoder extra, `pip install simalign`, and the gold sets under ALIGNLIB_DATA. Settings
were chosen on each set's even-numbered pairs, counted from 0. Errors are measured on the
odd-numbered ones, with weights that were fitted without the set's language.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from alignlib.alignment import Aligner, score_links
from alignlib.alignment.encoder import load_encoder
from alignlib.alignment.evidence import blank_model, find_candidates
from alignlib.alignment.gold import taught
from alignlib.alignment.heuristics import concatenate, select
from alignlib.alignment.scorer import score
from alignlib.alignment.screening import normalised
from alignlib.corpus import Links, ParallelText, data_folder, load_corpus, read_gold, read_parallel
from tests.benchmarks.common import report
from tests.benchmarks.encoder_peers import peer_links
from tests.benchmarks.encoder_weights import fit_passes, ship

LABSE = "sentence-transformers/LaBSE"
OTHERS = ["google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"]
SETS = {
    "de": ["de-en-rwth", "de-en-bicici"],
    "fr": ["en-fr-wpt03"],
    "cs": ["en-cs-marecek"],
    "bg": ["en-bg-xlwa"],
    "es": ["en-es-xlwa"],
    "hu": ["en-hu-xlwa"],
    "zh": ["zh-en-tsinghua"],
}
FURTHER_TEXT = {
    "de": lambda: load_corpus("news-de-en").train.swapped(),
    "fr": lambda: load_corpus("europarl-fr-en").train[:50_000].swapped(),
}
EXAMPLE = (
    "Yesterday the old teacher called her neighbour up .",
    "Die alte Lehrerin hat gestern ihre Nachbarin angerufen .",
)
GOLD = 100
HELD_OUT = slice(1, None, 2)


class GoldSet(NamedTuple):
    name: str
    language: str
    text: ParallelText
    sure: Links
    possible: Links
    aligner: Aligner  # Trained on the language's gold text and its further text.

    def aer(self, links, rows):
        return 100 * score_links(links, self.sure[rows], self.possible[rows]).aer


def read_text(name):
    folder = data_folder() / "gold" / name
    return read_parallel(*(folder / f"text.{code}" for code in name.split("-")[:2]))


@cache
def gold_sets():
    sets = []
    for language, names in SETS.items():
        texts = [read_text(name) for name in names]
        further = FURTHER_TEXT.get(language, tuple)()
        aligner = Aligner().fit(ParallelText.from_pairs(chain(*texts, further)))
        for name, text in zip(names, texts, strict=True):
            gold = read_gold(data_folder() / "gold" / name / "gold.align", text)
            rows = slice(None, None, 6 if language == "cs" else 1)  # To the others' size.
            sets.append(GoldSet(name, language, *(x[rows] for x in (text, *gold)), aligner))
    return sets


class Remembering:
    """An encoder that reads each list of sentences once, for as long as it is asked for again."""

    def __init__(self, name):
        self.name, self.last = name, (None, None)

    def vectors(self, sentences):
        if sentences != self.last[0]:
            self.last = sentences, load_encoder(self.name).vectors(sentences)
        return self.last[1]


def candidates(text, model, encoder):
    batch = model.encode(normalised(text, lowercase=True))
    return find_candidates(text, batch, model.infer(batch), model, encoder)


@cache
def runs():
    """For each set and kind of evidence: the run of the first pairs, and that of the rest."""
    found, encoder = {}, Remembering(LABSE)
    for gold in gold_sets():
        for rows in [slice(GOLD), slice(GOLD, None)][: 1 + (len(gold.text) > GOLD)]:
            for kind, model, source in [
                ("corpus", gold.aligner._model, encoder),
                ("alone", blank_model(), encoder),
                ("plain", gold.aligner._model, None),
            ]:
                run = candidates(gold.text[rows], model, source)
                found.setdefault((gold.name, kind), []).append(
                    (run, gold.sure[rows], gold.possible[rows])
                )
    return found


def fitted(runs, left_out=None, **options):
    """One set of weights serves pairs with a corpus and without, so it is fitted to both."""
    names = [name for language in SETS.keys() - {left_out} for name in SETS[language]]
    groups = [runs[name, kind] for name in sorted(names) for kind in ("corpus", "alone")]
    return fit_passes(groups, **options)


@cache
def unseen(language):
    return fitted(runs(), language)


def without_lasso(found):
    """Candidates whose first probabilities come from the two softmaxes."""
    if "softmax" not in found.evidence:
        return found
    start = np.sqrt(found.evidence["softmax"] * found.evidence["softmax"][::-1])
    return replace(found, evidence=found.evidence | {"start": start})


def links_of(parts, passes, threshold=0.5):
    return concatenate([select(run.links, score(run, passes) > threshold) for run, *_ in parts])


def errors():
    ablated = {key: [(without_lasso(r), *g) for r, *g in parts] for key, parts in runs().items()}
    no_lasso = {language: fitted(ablated, language, without="lasso") for language in SETS}
    for gold in gold_sets():
        corpus, alone, plain = (runs()[gold.name, kind] for kind in ("corpus", "alone", "plain"))
        passes, others = unseen(gold.language), no_lasso[gold.language]
        ours = {
            "HMMs": gold.aligner.align(gold.text).links,
            "lasso": links_of(alone, [], threshold=0.25),
            "one pass": links_of(alone, passes[:1]),
            "three passes": links_of(alone, passes),
            "three passes, no lasso": links_of(ablated[gold.name, "alone"], others),
            "with corpus": links_of(corpus, passes),
            "with corpus, no lasso": links_of(ablated[gold.name, "corpus"], others),
        }
        found = {name: links[HELD_OUT] for name, links in ours.items()}
        for name, links in peer_links(LABSE, gold.text[HELD_OUT]).items():
            found[name] = Links.from_lists(links)
        for name, links in found.items():
            yield gold.name, "held out", name, gold.aer(links, HELD_OUT)
        if len(gold.text) > GOLD:
            rest = slice(GOLD + 1, None, 2)
            found = {name: found[name][GOLD // 2 :] for name in ("baseline", "HMMs", "with corpus")}
            found["HMMs and gold"] = links_of(plain, taught(plain[:1], []))[rest]
            found["with corpus and gold"] = links_of(corpus, taught(corpus[:1], passes))[rest]
            for name, links in found.items():
                yield gold.name, "past the gold", name, gold.aer(links, rest)


def others():
    """Other encoders under LaBSE's weights, with no corpus."""
    for name in OTHERS:
        for gold in gold_sets():
            run = candidates(gold.text[HELD_OUT], blank_model(), load_encoder(name))
            yield gold.name, name, gold.aer(links_of([[run]], unseen(gold.language)), HELD_OUT)


def example():
    """The cosines among all words of the chapter's pair."""
    sentences = [side.split() for side in EXAMPLE]
    vectors = np.concatenate([side[-1] for side in load_encoder(LABSE).vectors(sentences)])
    frame = pd.DataFrame((vectors @ vectors.T).astype(float).round(5))
    frame.insert(0, "word", [*chain(*sentences)])
    frame.insert(0, "side", np.repeat(["source", "target"], [*map(len, sentences)]))
    return frame


def example_links():
    (found,) = Aligner(encoder=LABSE).align(*([side] for side in EXAMPLE), threshold=0)
    return pd.DataFrame(found.links, columns=["i", "j"]).assign(probability=found.probabilities)


def speed():
    """Each aligner in a process of its own on one thread, over the RWTH pairs."""
    folder = data_folder() / "gold" / "de-en-rwth"
    threads = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    for name in ("SimAlign", "alignlib", "alignlib, no bfloat16"):
        command = [sys.executable, "-m", "tests.benchmarks.encoder_peers", name, LABSE]
        command += [folder / "text.de", folder / "text.en"]
        yield json.loads(subprocess.check_output(command, env=os.environ | threads))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["weights", "errors", "others", "example", "speed"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    if "weights" in arguments.parts:
        ship(fitted(runs()), arguments.record)
    if "example" in arguments.parts:
        report("encoder-example", example())
        report("encoder-example-links", example_links())
    if "errors" in arguments.parts:
        report("encoder-errors", pd.DataFrame(errors(), columns=["set", "pairs", "aligner", "AER"]))
    if "others" in arguments.parts:
        report("encoder-others", pd.DataFrame(others(), columns=["set", "encoder", "AER"]))
    if "speed" in arguments.parts:
        report("encoder-speed", pd.DataFrame(speed()))


if __name__ == "__main__":
    main()
