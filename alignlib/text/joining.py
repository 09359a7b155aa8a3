"""Putting texts, or spans of an array, end to end."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from alignlib._support.kernels import kernel
from alignlib.text.sentences import Text, offsets_of


def concatenated(texts: Sequence[Text]) -> Text:
    """The sentences of one or more texts, with all their words. The first keeps its ids."""
    words, ids = texts[0].words, [text.ids for text in texts]
    if others := {id(text.words): text.words for text in texts if text.words is not words}:
        index = dict(zip(words, count()))
        new_ids = {  # Once for each list, which many texts may share.
            key: np.array([index.setdefault(word, len(index)) for word in own], np.int32)
            for key, own in others.items()
        }
        ids = [t.ids if t.words is words else new_ids[id(t.words)][t.ids] for t in texts]
        words = list(index)
    offsets = offsets_of(np.concatenate([text.lengths for text in texts]))
    return Text(words, np.concatenate(ids), offsets)


@kernel
def _copy(data: np.ndarray, starts: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for span in range(len(starts)):
        start, at = starts[span], offsets[span]
        for k in range(offsets[span + 1] - at):
            out[at + k] = data[start + k]


def joined_spans(
    data: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The items in some spans of ``data``, and where each span starts among them."""
    offsets = offsets_of(lengths)
    out = np.empty(offsets[-1], data.dtype)
    _copy(data, np.ascontiguousarray(starts, np.int64), offsets, out)
    return out, offsets
