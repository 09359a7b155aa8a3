"""Carrying BIO labels."""

import re
from collections.abc import Iterable, Sequence

from alignlib.projection.pairs import Linker, link_pairs
from alignlib.projection.spans import Projection, Span, carry
from alignlib.projection.words import Extent, spelled
from alignlib.text.sentences import Sentence, Text

LABEL = re.compile(r"O|([BIESLU])(?:[-_](\S+))?")


def project_labels(
    source: Iterable[Sentence],
    target: Iterable[Sentence],
    labels: Iterable[Sentence],
    links: Linker = None,
    *,
    languages: Sequence[str] = ("en", "en"),
    tokenize: bool = False,
) -> list[Projection]:
    """Carry a label for each token, such as ``B-LOC``, over to the translations' tokens.

    Parameters
    ----------
    source : list of sentences
        Each is a list of tokens, or a string of them separated by white space.
    target : list of sentences
        Their translations.
    labels : list of sentences
        One label for each source token, in BIO, BIOES or BILOU. The result is in BIO.
    links : Aligner or Links, optional
        As for `project`.
    languages : (str, str)
        The two languages, for the tokeniser.
    tokenize : bool
        The translations are raw text. The source's tokens are never changed.
    """
    lines = [_joined("source", source), _joined("target", target)]
    rows = Text.from_sentences(labels)
    if len(rows) != len(lines[0]):
        raise ValueError(f"source has {len(lines[0]):,} sentences but labels has {len(rows):,}")
    pairs = link_pairs(lines[0], lines[1], links, (None, languages[1] if tokenize else None))
    results = []
    for number, (line, pair, row) in enumerate(zip(lines[1], pairs, rows, strict=True), 1):
        if len(row) != len(pair.source) or not all(map(LABEL.fullmatch, row)):
            raise ValueError(
                f"labels must have O, B-NAME or I-NAME for each of the {len(pair.source)} tokens "
                f"of sentence {number:,}, not {' '.join(row)[:60]!r}"
            )
        spans = _spans(pair.source, row)
        placed, unplaced = carry(pair, spans, [False] * len(spans))
        tagged = zip(spelled(line, pair.target), _labels(pair.target, placed), strict=True)
        results.append(Projection(line, placed, unplaced, list(tagged)))
    return results


def _joined(name: str, sentences: Iterable[Sentence]) -> list[str]:
    text = Text.from_sentences(sentences)
    text.check_words(name)
    return [" ".join(tokens) for tokens in text]


def _spans(words: Sequence[Extent], labels: Sequence[str]) -> list[Span]:
    spans: list[Span] = []
    is_open = False
    for (start, end), label in zip(words, labels, strict=True):
        mark, name = label[0], label[2:]
        if mark in "IEL" and is_open and spans[-1].label == name:
            spans[-1] = spans[-1]._replace(end=end)
        elif mark != "O":
            spans.append(Span(start, end, name))
        is_open = mark in "BI"
    return spans


def _labels(words: Sequence[Extent], spans: Sequence[Span]) -> Iterable[str]:
    for start, _ in words:
        span = next((span for span in spans if span.start <= start < span.end), None)
        mark = "O" if span is None else "B" if span.start == start else "I"
        yield f"{mark}-{span.label}" if span and span.label else mark
