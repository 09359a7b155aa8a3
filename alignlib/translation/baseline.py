"""An untuned system for a corpus, and its n-best lists, each computed once and kept on disk."""

from dataclasses import dataclass

from alignlib._cache import cached
from alignlib.corpus import Corpus
from alignlib.translation.nbest import NBestList
from alignlib.translation.system import System
from alignlib.translation.weights import Weights


@dataclass(frozen=True)
class Baseline:
    """The 100-best lists of a corpus' held-out sets, and the untuned weights that decoded them."""

    weights: Weights
    dev: NBestList
    test: NBestList
    out_of_domain: NBestList | None


@cached
def baseline_system(corpus: Corpus) -> System:
    """A system trained on ``corpus.train``, with just the phrases that the other sets need."""
    parts = [part for part in (corpus.dev, corpus.test, corpus.out_of_domain) if part]
    return System.train(corpus.train, corpus.links, only=[s for part in parts for s in part.source])


@cached
def baseline_lists(corpus: Corpus) -> Baseline:
    """Decode the held-out sets with `baseline_system`, which has seen none of their references."""
    system = baseline_system(corpus)
    return Baseline(
        system.weights,
        system.decode(corpus.dev.source),
        system.decode(corpus.test.source),
        system.decode(corpus.out_of_domain.source) if corpus.out_of_domain else None,
    )
