"""Decoding many sentences: options, search, best paths, and the features along them."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignlib._support.kernels import blocks, map_threads
from alignlib.phrases.table import PhraseTable
from alignlib.text.sentences import Text
from alignlib.translation.ngram_model import LanguageModel
from alignlib.translation.options import (
    AFTER,
    BEFORE,
    DISTORTION,
    LANGUAGE_MODEL,
    LN_10,
    Options,
    collect_options,
)
from alignlib.translation.paths import best_paths
from alignlib.translation.search import Lattice, Settings, search

BATCH = 2500  # sentences that share one set of options
EFFORT = 2000  # sentences times beam width in one item of a thread's work


class Translations(NamedTuple):
    """One sentence's best translations, and the phrases that make up the first."""

    hypotheses: Text
    features: np.ndarray
    totals: np.ndarray
    spans: np.ndarray  # (start, stop) in the source, for each phrase
    phrases: Text
    phrase_features: np.ndarray


def _edge_features(lattice: Lattice, edges: np.ndarray, options: Options) -> np.ndarray:
    """What each edge adds to the features."""
    origins, rows, turn = lattice.nodes[edges["node"]], np.arange(len(edges)), edges["orientation"]
    features = options.features[edges["option"]]
    before = features[rows, BEFORE + turn]
    features[:, :DISTORTION] = 0
    features[rows, BEFORE + turn] = before
    features[rows, AFTER + turn] = options.features[origins["option"], AFTER + turn]
    features[edges["node"] == 0, AFTER:DISTORTION] = 0
    features[:, DISTORTION] = -np.abs(edges["start"] - origins["stop"])
    features[:, LANGUAGE_MODEL] = LN_10 * edges["log_prob"]
    return features


def _translations(lattice: Lattice, options: Options, n: int) -> Translations:
    path, offsets, totals = best_paths(lattice, options.choices, n)
    used, steps = np.unique(path, return_inverse=True)
    edges = lattice.edges.take(used)
    added = _edge_features(lattice, edges, options)
    uses = sparse.csr_array((np.ones(len(steps)), steps, offsets), (len(totals), len(used)))
    phrases, best = options.targets[edges["option"][steps]], steps[: offsets[1]]
    return Translations(
        Text(phrases.words, phrases.ids, phrases.offsets[offsets]),
        uses @ added,
        totals,
        np.column_stack([edges["start"][best], edges["stop"][best]]),
        phrases[: len(best)],
        added[best],
    )


def decode(
    table: PhraseTable,
    model: LanguageModel,
    text: Text,
    weights: np.ndarray,
    n: int,
    beam: int,
    distortion_limit: int,
    table_limit: int,
) -> Iterator[Translations]:
    """Yield each sentence's translations."""
    settings = Settings(
        weights[LANGUAGE_MODEL] * LN_10, weights[DISTORTION], distortion_limit, beam
    )
    automaton = model.automaton

    def translate(options: Options, sentences: list[np.ndarray]) -> list[Translations]:
        lattices = (search(spans, automaton, options.choices, settings) for spans in sentences)
        return [_translations(lattice, options, n) for lattice in lattices]

    for start, stop in blocks(len(text), BATCH):
        batch = text[start:stop]
        options = collect_options(table, model, batch, weights, table_limit)
        sentences = np.split(options.spans, batch.offsets[1:-1])
        work = [sentences[a:b] for a, b in blocks(len(batch), max(EFFORT // max(beam, n), 1))]
        for results in map_threads(partial(translate, options), work):
            yield from results
