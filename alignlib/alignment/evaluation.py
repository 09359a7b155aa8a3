"""Scoring links against gold links."""

from dataclasses import dataclass

from alignlib.alignment.heuristics import BOTH, unite
from alignlib.text.links import Links


@dataclass(frozen=True)
class LinkScore:
    """Och and Ney's measures, as fractions from 0 to 1, over all links of a corpus.

    Attributes
    ----------
    precision : float
        The share of predicted links that are sure or possible; 0 if none is predicted.
    recall : float
        The share of sure links that are predicted; 0 if there is none.
    aer : float
        The alignment error rate; 0 if there is neither a predicted nor a sure link.
    """

    precision: float
    recall: float
    aer: float


def score_links(links: Links, sure: Links, possible: Links | None = None) -> LinkScore:
    """Precision, recall and alignment error rate (AER).

    With predicted links A, sure links S and possible links P,
    AER = 1 - (\\|A ∩ S\\| + \\|A ∩ P\\|) / (\\|A\\| + \\|S\\|).

    Parameters
    ----------
    links : Links
        The predicted links.
    sure, possible : Links
        Gold links of the same sentence pairs. Every sure link counts as possible too.

    Returns
    -------
    LinkScore
    """
    if not len(links):
        raise ValueError("links is empty: it has no sentence pairs to score")
    for name, gold in (("sure", sure), ("possible", possible)):
        if gold is not None and len(gold) != len(links):
            raise ValueError(
                f"links has {len(links):,} sentence pairs but {name} has {len(gold):,}"
            )
    allowed = sure if possible is None else unite(sure, possible)[0]
    in_sure, in_allowed = (int((unite(links, gold)[1] == BOTH).sum()) for gold in (sure, allowed))
    predicted, wanted = len(links.pairs), len(sure.pairs)
    return LinkScore(
        precision=in_allowed / max(predicted, 1),
        recall=in_sure / max(wanted, 1),
        aer=(predicted + wanted - in_sure - in_allowed) / max(predicted + wanted, 1),
    )
