"""Word links for a whole corpus."""

import numpy as np

from alignlib._kernels import map_threads
from alignlib.alignment.heuristics import concatenate, select, symmetrize_links
from alignlib.alignment.model import Batch, first_model, train
from alignlib.corpus import ParallelText
from alignlib.corpus.links import Links


def hmm_links(text: ParallelText) -> Links:
    """Links from IBM Model 1 and an HMM, with no regression, merged by grow-diag-final-and."""
    model, corpus = first_model(text.compacted(), "ibm1", 1.0)
    *_, model = train(model, corpus, 4)

    def decode(batch: Batch) -> Links:
        found = model.infer(batch)
        return symmetrize_links(*(select(found.links, p > np.float32(0.5)) for p in found[1:3]))

    return concatenate(list(map_threads(decode, corpus.split())))
