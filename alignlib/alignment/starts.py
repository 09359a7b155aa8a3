"""A first score for each pair of words, from nothing but the sentences that they share."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from alignlib._support import checks
from alignlib._support.kernels import blocks, kernel, map_threads
from alignlib.alignment.vocabulary import Vocabulary
from alignlib.regression import lasso, symmetrize
from alignlib.text.links import Links
from alignlib.text.sentences import ParallelText, Sentence, Text, tokens_of

STARTS = ("lasso", "dice", "ibm1")
STEM = 0  # The view that is scored. Short stems are the least sparse.

_CANDIDATES = 30  # Each stem is regressed on this many of the stems that correlate best with it.
_LEAST_SCORE = 0.01  # Dice's table would otherwise hold every pair that shares a sentence.
_IBM1_ROUNDS = 5


@dataclass(frozen=True, eq=False, repr=False)
class WordScores:
    """The start of an `Aligner`: a score of about 0 to 1 for each pair of short stems.

    For the lasso it is the symmetrized coefficient. It knows nothing of position or spelling.
    Words are looked up as given, so lowercase them if the aligner does.
    """

    source: Vocabulary
    target: Vocabulary
    scores: sparse.csr_array  # Source entries by target entries.

    def matrix(self, source: Sentence, target: Sentence) -> np.ndarray:
        """The scores of one sentence pair, with a row for each source word."""
        rows = self.source.look_up(tokens_of(source))[:, STEM]
        columns = self.target.look_up(tokens_of(target))[:, STEM]
        return self.scores[rows][:, columns].toarray()

    def links(self, text: ParallelText, threshold: float = 0.0) -> Links:
        """Links from the scores alone: best first, one for each word, above ``threshold``.

        Of equal scores, such as those of a repeated word, the one nearest the diagonal wins.
        """
        checks.number("threshold", threshold)
        return Links.from_lists(_best_first(self.matrix(*pair), threshold) for pair in text)


def _best_first(scores: np.ndarray, threshold: float) -> Iterable[tuple[int, int]]:
    rows, columns = np.nonzero(scores > threshold)
    off_diagonal = abs((rows + 0.5) * scores.shape[1] - (columns + 0.5) * scores.shape[0])
    order = np.lexsort((off_diagonal, -scores[rows, columns]))
    links: dict[int, int] = {}
    for i, j in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if j not in links.values():
            links.setdefault(i, j)
    return links.items()


def bags(text: Text, vocabulary: Vocabulary) -> sparse.csr_array:
    """How often each stem occurs in each sentence of the text that the vocabulary came from."""
    arrays = (
        np.ones(len(text.ids)),
        vocabulary.entries[:, STEM][text.ids],
        text.offsets.astype(np.int32),
    )
    counts = sparse.csr_array(arrays, (len(text), len(vocabulary.forms[STEM])))
    counts.sum_duplicates()
    return counts


def start_scores(
    X: sparse.csr_array, Y: sparse.csr_array, start: str, lam: float
) -> sparse.csr_array:
    """Scores for the columns of X by the columns of Y, from bags of words."""
    if X.nnz == 0:
        return sparse.csr_array((0, 0))
    if start == "ibm1":
        return symmetrize(_ibm1_table(Y, X), _ibm1_table(X, Y))
    # A long pair says less about any two of its words.
    weights = sparse.diags_array(np.sqrt(2 / (X.sum(1) + Y.sum(1))))
    X, Y = weights @ X, weights @ Y
    if start == "dice":
        return _squared_dice(X, Y)
    return symmetrize(
        *(
            lasso(A, B, lam, positive=True, tol=1e-2, candidates=_CANDIDATES)
            for A, B in ((Y, X), (X, Y))
        )
    )


def _squared_dice(X: sparse.csr_array, Y: sparse.csr_array) -> sparse.csr_array:
    """Dice's coefficient, squared because frequent words share many sentences by chance."""
    by_word, source_sizes, target_sizes = X.T.tocsr(), X.power(2).sum(0), Y.power(2).sum(0)

    def score(block: tuple[int, int]) -> sparse.csr_array:
        shared = by_word[slice(*block)] @ Y
        sizes = np.repeat(source_sizes[slice(*block)], np.diff(shared.indptr))
        shared.data = (2 * shared.data / (sizes + target_sizes[shared.indices])) ** 2
        shared.data[shared.data < _LEAST_SCORE] = 0
        shared.eliminate_zeros()
        return shared.copy()  # Frees the room that the dropped pairs took.

    return sparse.vstack(list(map_threads(score, blocks(X.shape[1], 500))), "csr")


def _ibm1_table(given: sparse.csr_array, generated: sparse.csr_array) -> sparse.csr_array:
    """p(generated | given) by EM from a uniform table, with a row for each generated word."""
    with_null = sparse.hstack([given, np.ones((given.shape[0], 1))], "csr")
    by_word, width = generated.T.tocsr(), with_null.shape[1]
    sentences = _arrays(with_null)
    # A uniform table shares each word equally among the words across from it.
    uniform = sparse.diags_array(1 / with_null.sum(1)) @ with_null
    parts = blocks(by_word.shape[0], 500)

    def first_counts(block: tuple[int, int]) -> sparse.csr_array:
        return _pruned(by_word[slice(*block)] @ uniform)

    def next_counts(block: tuple[int, int]) -> sparse.csr_array:
        rows = table[slice(*block)]
        _expect(_arrays(by_word[slice(*block)]), sentences, _arrays(rows), np.zeros((2, width)))
        return _pruned(rows)

    for step in [first_counts] + [next_counts] * (_IBM1_ROUNDS - 1):
        table = sparse.vstack(list(map_threads(step, parts)), "csr")
        table.data /= table.sum(0)[table.indices]
    return table[:, :-1]


def _pruned(counts: sparse.csr_array) -> sparse.csr_array:
    """Drop the given words that explain almost none of a generated word."""
    counts.data[counts.data < 1e-3 * np.repeat(counts.sum(1), np.diff(counts.indptr))] = 0
    counts.eliminate_zeros()
    return counts.copy()


Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]


def _arrays(matrix: sparse.csr_array) -> Arrays:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data


@kernel
def _expect(by_word: Arrays, sentences: Arrays, table: Arrays, work: np.ndarray) -> None:
    """Replace the table's probabilities by expected counts, one generated word at a time."""
    starts, words, counts = sentences
    probabilities, expected = work[0], work[1]
    for row in range(len(by_word[0]) - 1):
        for n in range(table[0][row], table[0][row + 1]):
            probabilities[table[1][n]], expected[table[1][n]] = table[2][n], 0.0
        for n in range(by_word[0][row], by_word[0][row + 1]):
            sentence, total = by_word[1][n], 1e-30
            for k in range(starts[sentence], starts[sentence + 1]):
                total += counts[k] * probabilities[words[k]]
            share = by_word[2][n] / total
            for k in range(starts[sentence], starts[sentence + 1]):
                expected[words[k]] += counts[k] * share
        for n in range(table[0][row], table[0][row + 1]):
            table[2][n] *= expected[table[1][n]]
            probabilities[table[1][n]] = 0.0
