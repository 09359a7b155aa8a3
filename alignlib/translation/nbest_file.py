"""Reading and writing n-best lists in Moses' format: ``id ||| words ||| features ||| total``."""

import math
from array import array
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from alignlib._support.files import FilePath
from alignlib._support.progress import progress
from alignlib.formats.lines import file_name, line_error, read_lines
from alignlib.text.sentences import Text, tokens_of
from alignlib.translation.nbest import NBestList
from alignlib.translation.weights import finite_number, is_sparse_name

_UNLABELLED = "Feature0"
_MAX_ID_DIGITS = 18


def _labelled_values(field: str) -> tuple[dict[str, list[float]], dict[str, float]]:
    """The dense and the sparse features of one line."""
    groups: dict[str, list[float]] = {}
    label = _UNLABELLED
    for token in tokens_of(field):
        if token[-1] in "=:":
            groups.setdefault(label := token[:-1], [])
            continue
        if "=" in token:
            label, _, token = token.rpartition("=")
        try:
            groups.setdefault(label, []).append(finite_number(token))
        except ValueError as error:
            raise ValueError(f"feature {label}: {error}") from None
    sparse = {}
    for label, values in list(groups.items()):
        if not values:
            raise ValueError(f"feature {label} has no value")
        if len(values) == 1 and is_sparse_name(label):
            sparse[label] = groups.pop(label)[0]
    return groups, sparse


def _sentence_id(field: str, sentences: int | None) -> int:
    digits = field.strip()
    if not digits.isdecimal() or len(digits) > _MAX_ID_DIGITS:
        raise ValueError(f"the sentence id {digits[:40]!r} is not a whole number from 0")
    if sentences is not None and int(digits) >= sentences:
        raise ValueError(
            f"sentence id {digits} has no reference: the references have {sentences:,} lines, "
            "and ids count from 0"
        )
    return int(digits)


def _total(fields: list[str]) -> float:
    """The decoder's score, or 0 where the fourth field is absent or holds something else."""
    try:
        total = float(fields[3])
    except IndexError, ValueError:
        return 0.0
    if not math.isfinite(total):
        raise ValueError(f"the total {fields[3].strip()!r} is not a finite number")
    return total


def read_nbest(
    path: FilePath, *, encoding: str = "utf-8", sentences: int | None = None
) -> NBestList:
    """Read a Moses n-best list.

    Labels may end in ``=`` or ``:``. A feature with an underscore in its name and one value is
    sparse. Ids may have gaps and come in any order. Fields after the total are ignored.

    Parameters
    ----------
    path : path
        A file, which may be gzipped, or ``-`` for standard input.
    encoding : str
    sentences : int, optional
        The number of references. A line whose id has none is then an error.
    """
    ids, totals, dense = array("q"), array("d"), array("d")
    columns, values, ends = array("i"), array("d"), array("q", [0])
    labels: dict[str, int] = {}
    names: dict[str, int] = {}

    def add_features(groups: dict[str, list[float]], sparse: dict[str, float]) -> None:
        if len(ends) == 1:  # The first line fixes the dense features.
            labels.update((label, len(own)) for label, own in groups.items())
        for label in labels | groups:
            if (found := len(groups.get(label, ()))) != (expected := labels.get(label, 0)):
                raise ValueError(
                    f"feature {label} has {found} values here but {expected} on the first line"
                )
            dense.fromlist(groups[label])
        columns.extend([names.setdefault(name, len(names)) for name in sparse])
        values.extend(sparse.values())
        ends.append(len(columns))

    def hypotheses() -> Iterator[str]:
        lines = progress(read_lines(path, encoding, option="--model-encoding"), "Reading the list")
        for number, line in enumerate(lines, 1):
            fields = line.split("|||", 4)
            try:
                if len(fields) < 3:
                    if not line.strip():
                        continue
                    raise ValueError("expected 'id ||| translation ||| features ||| total'")
                ids.append(_sentence_id(fields[0], sentences))
                add_features(*_labelled_values(fields[2]))
                totals.append(_total(fields))
            except ValueError as error:
                raise line_error(path, number, str(error)) from None
            yield fields[1]

    text = Text.from_sentences(hypotheses())
    if not labels and not names:
        raise ValueError(f"{file_name(path)} has no hypotheses with features")
    sparse = csr_array((values, columns, ends), (len(ids), len(names)))
    rows = np.reshape(dense, (len(ids), sum(labels.values())))
    return NBestList.build(
        ids, text, rows, labels, totals=totals, sparse=sparse, sparse_names=[*names]
    )


def format_nbest(nbest: NBestList) -> Iterator[str]:
    """The lines of a list in Moses' format, each with its newline."""
    template = " ".join(
        label.replace("%", "%%") + "=" + " %.9g" * count for label, count in nbest.labels.items()
    )
    sparse = nbest.sparse
    for row, (sentence, words) in enumerate(zip(nbest.row_ids, nbest.hypotheses, strict=True)):
        features = template % tuple(nbest.dense[row].tolist())
        for k in range(sparse.indptr[row], sparse.indptr[row + 1]):
            features += f" {nbest.sparse_names[sparse.indices[k]]}= {sparse.data[k]:.9g}"
        text = " ".join(words).replace("|||", "&#124;" * 3)
        yield f"{sentence} ||| {text} ||| {features} ||| {nbest.totals[row]:.9g}\n"
