"""Carrying spans that are given by character offsets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

from alignlib.projection.pairs import LinkedPair, Linker, Unplaced, is_given, link_pairs
from alignlib.projection.words import inside_word

MAX_SPANS = 1000


class Span(NamedTuple):
    """The characters ``text[start:end]``, with any label."""

    start: int
    end: int
    label: Any = None


@dataclass(frozen=True)
class Projection:
    """What became of one sentence's spans.

    Attributes
    ----------
    text : str
        The translation. From `project_markup`, it has the tags in place.
    spans : list of Span
        The spans that were placed, by offsets into the translation as it was given.
    unplaced : list of (Span, str)
        The others, by offsets into the source, each with the reason.
    labels : list of (str, str)
        From `project_labels`, each token of the translation with its BIO label.
    """

    text: str
    spans: list[Span]
    unplaced: list[tuple[Span, str]]
    labels: list[tuple[str, str]] = field(default_factory=list)


def project(
    source: Iterable[str],
    target: Iterable[str],
    spans: Iterable[Iterable[Sequence[Any]]],
    links: Linker = None,
    *,
    languages: Sequence[str] = ("en", "en"),
    tokenize: bool = False,
) -> list[Projection]:
    """Carry spans of raw sentences over to their translations.

    A span lands on the stretch of words that its own words link to. Where that is unclear, it is
    listed as unplaced.

    Parameters
    ----------
    source : list of str
        Raw sentences.
    target : list of str
        Their translations.
    spans : list of list of (start, end, label)
        For each sentence, offsets as for slicing it.
    links : Aligner or Links, optional
        An aligner that is fitted or has an encoder, or finished links. By default an `Aligner`
        learns from these pairs, which takes a corpus.
    languages : (str, str)
        The two languages, for the tokeniser.
    tokenize : bool
        Finished links count the tokens of `tokenize`, and not those between white space.

    Examples
    --------
    >>> (found,) = project(["a red car"], ["une voiture rouge"], [[(2, 5, "colour")]], [[(1, 2)]])
    >>> found.spans
    [Span(start=12, end=17, label='colour')]
    """
    source, target = sentences("source", source), sentences("target", target)
    given = [[Span(*span) for span in row] for row in spans]
    if len(given) != len(source):
        raise ValueError(f"source has {len(source):,} sentences but spans has {len(given):,} lists")
    for number, (line, row) in enumerate(zip(source, given, strict=True), 1):
        for start, end, _ in row:
            whole = isinstance(start, Integral) and isinstance(end, Integral)
            if not (whole and 0 <= start <= end <= len(line)):
                raise ValueError(
                    f"spans has {start!r} to {end!r} in sentence {number:,}, which is no stretch "
                    f"of its {len(line):,} characters"
                )
    edges = [[edge for span in row for edge in span[:2]] for row in given]
    pairs = link_pairs(source, target, links, tokenisers(links, languages, tokenize), edges)
    results = []
    for line, translation, pair, row in zip(source, target, pairs, given, strict=True):
        partial = [any(inside_word(line, edge, edge) for edge in span[:2]) for span in row]
        results.append(Projection(translation, *carry(pair, row, partial)))
    return results


def carry(
    pair: LinkedPair, spans: Sequence[Span], partial: Sequence[bool], fixed: Sequence[Span] = ()
) -> tuple[list[Span], list[tuple[Span, str]]]:
    """Place each span in turn, but not one that is ``partial`` or would cross a ``fixed`` one."""
    if len(spans) > MAX_SPANS:
        raise ValueError(f"a sentence has {len(spans):,} spans, and the limit is {MAX_SPANS:,}")
    placed: list[tuple[Span, Span]] = []
    unplaced = []
    for span, is_partial in zip(spans, partial, strict=True):
        try:
            if is_partial:
                raise Unplaced("it starts or ends inside a word")
            image = Span(*pair.place(span.start, span.end), span.label)
            if any(_relation(image, other) == "crossing" for other in fixed) or not all(
                _keeps(_relation(span, old), _relation(image, new)) for old, new in placed
            ):
                raise Unplaced("it would overlap another span")
            placed.append((span, image))
        except Unplaced as reason:
            unplaced.append((span, str(reason)))
    return [image for _, image in placed], unplaced


def _relation(a: Span, b: Span) -> str:
    if a.end <= b.start or b.end <= a.start:
        return "apart"
    return "nested" if (a.start - b.start) * (a.end - b.end) <= 0 else "crossing"


def _keeps(before: str, after: str) -> bool:
    return before in (after, "crossing")


def sentences(name: str, lines: Iterable[str]) -> list[str]:
    """A list of strings, or a ValueError that names the argument."""
    listed = [] if isinstance(lines, str) else list(lines)
    if isinstance(lines, str) or not all(isinstance(line, str) for line in listed):
        raise ValueError(f"{name} must be a list of strings, one for each sentence")
    return listed


def tokenisers(links: Linker, languages: Sequence[str], tokenize: bool) -> Sequence[str | None]:
    """The tokeniser's language on each side. Offsets hide the tokens, so we tokenise if we may."""
    return (None, None) if is_given(links) and not tokenize else languages
