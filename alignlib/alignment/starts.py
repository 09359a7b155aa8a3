"""A first score for each pair of words, from nothing but the sentences that they share."""

import numpy as np
from scipy import sparse

from alignlib._kernels import blocks, kernel, map_threads
from alignlib.alignment.vocabulary import Sentences
from alignlib.regression import lasso, symmetrize

STARTS = ("lasso", "dice", "ibm1")
STEM = 0  # The view that is scored. Short stems are the least sparse.

_LEAST_SCORE = 0.01
_IBM1_ROUNDS = 5


def bags(sentences: Sentences, size: int) -> sparse.csr_array:
    """How often each of ``size`` stems occurs in each sentence."""
    stems = sentences.entries[:, STEM][sentences.ids]
    arrays = (np.ones(len(stems)), stems, sentences.offsets.copy())
    counts = sparse.csr_array(arrays, (len(sentences.offsets) - 1, size))
    counts.sum_duplicates()
    return counts


def start_scores(
    X: sparse.csr_array, Y: sparse.csr_array, start: str, lam: float
) -> sparse.csr_array:
    """Scores of about 0 to 1 for the columns of X by the columns of Y, from bags of words."""
    if start == "ibm1":
        return symmetrize(*_ibm1(X, Y))
    # A long pair says less about any two of its words.
    weights = sparse.diags_array(np.sqrt(2 / np.maximum(X.sum(1) + Y.sum(1), 1)))
    X, Y = weights @ X, weights @ Y
    if start == "dice":
        return _squared_dice(X, Y)
    return symmetrize(*(lasso(A, B, lam, positive=True, tol=1e-3) for A, B in ((Y, X), (X, Y))))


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


def _ibm1(X: sparse.csr_array, Y: sparse.csr_array) -> list[sparse.csr_array]:
    """IBM Model 1 in both directions: p(x | y) with a row for each x, then p(y | x)."""
    return [_ibm1_table(Y, X), _ibm1_table(X, Y)]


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


@kernel(_nrt=False)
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
