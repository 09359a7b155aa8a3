"""The outer loop of tuning: decode, merge with the earlier lists, tune, and repeat."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from alignlib._support import checks
from alignlib._support.files import FilePath, write_text
from alignlib._support.progress import progress
from alignlib.text.sentences import Text
from alignlib.translation.nbest import NBestList
from alignlib.translation.nbest_file import format_nbest, read_nbest
from alignlib.translation.weights import Weights
from alignlib.tuning.bleu_score import Sentences
from alignlib.tuning.error_rate import mert
from alignlib.tuning.tuning_set import Tuner, TuningSet

_VERSION = 1


@dataclass(frozen=True)
class Round:
    """One pass of the outer loop."""

    decoded_bleu: float  # of the decoder's own output, with the weights that the round began with
    hypotheses: int  # in the merged list
    bleu: float  # on the merged list, after tuning
    weights: dict[str, list[float]]  # after tuning


def _saved_rounds(folder: Path, run: str) -> list[Round]:
    path = folder / "rounds.json"
    if not path.exists():
        for stale in folder.glob("round-*.nbest.gz"):
            raise ValueError(f"{stale} is from a run that has no rounds.json; use an empty folder")
        return []
    try:
        state = json.loads(path.read_text("utf-8"))
        if state["version"] != _VERSION:
            raise ValueError(f"it has version {state['version']}, not {_VERSION}")
        if state["run"] != run:
            raise ValueError("it is from other references, initial weights, tuner or settings")
        return [Round(**fields) for fields in state["rounds"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"cannot resume from {path}: {error}; use an empty folder") from None


def _through_file(
    path: Path, decode: Callable[[Weights], NBestList], weights: Weights
) -> NBestList:
    """Always read the list back, so that a resumed run sees the very same digits."""
    if not path.exists():
        nbest = decode(weights)
        with write_text(path) as file:
            file.writelines(format_nbest(nbest))
    return read_nbest(path)


def tune_system(
    decode: Callable[[Weights], NBestList],
    references: Sequence[Sentences],
    initial: Weights,
    tuner: Tuner = mert,
    *,
    iterations: int = 10,
    folder: FilePath | None = None,
    **settings: Any,
) -> list[Round]:
    """Tune a translation system, until a round finds no new hypothesis or ``iterations`` are done.

    Every round tunes from ``initial`` on all the hypotheses so far, so that a regularizer keeps
    pulling towards the same point.

    Parameters
    ----------
    decode : callable
        Takes named weights and returns an `NBestList` of the development sentences.
    references : list of Text or of lists of sentences
        One or more complete sets of references.
    initial : dict
        Named weights, as from `read_weights`.
    tuner : callable
    iterations : int
    folder : path, optional
        Where to keep each list and the weights. The same call then resumes an interrupted run, with
        the same result. Use a new folder after changing the system behind ``decode``.
    **settings
        Passed to ``tuner``.

    Returns
    -------
    list of Round
        The tuned weights are those of the last.
    """
    iterations = checks.integer("iterations", iterations)
    if isinstance(references, Text) or any(isinstance(one, str) for one in references):
        raise ValueError("references must be a list of sets of references, such as [sentences]")
    texts = [Text.from_sentences(one) for one in references]
    described = (
        [list(text) for text in texts],
        {label: list(map(float, values)) for label, values in initial.items()},
        getattr(tuner, "__name__", None) or repr(tuner),
        sorted(settings.items()),
    )
    # How version 1 of rounds.json names a run. Any other digest would disown saved folders.
    run = hashlib.sha256("".join(map(repr, described)).encode()).hexdigest()
    rounds: list[Round] = []
    if folder is not None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        rounds = _saved_rounds(folder, run)

    def save() -> None:
        if folder is not None:
            state = {"version": _VERSION, "run": run, "rounds": list(map(asdict, rounds))}
            with write_text(Path(folder, "rounds.json")) as file:
                json.dump(state, file, indent=1)

    save()
    if len(rounds) >= iterations:
        return rounds[:iterations]
    merged = None
    for k in progress(range(iterations), "Tuning rounds"):
        weights = rounds[k - 1].weights if k else initial
        if folder is None:
            decoded = decode(weights)
        else:
            decoded = _through_file(Path(folder, f"round-{k + 1}.nbest.gz"), decode, weights)
        merged = (decoded[:0] if merged is None else merged).merge(decoded)
        if k < len(rounds):
            continue
        if k and len(merged.dense) == rounds[-1].hypotheses:
            break
        own = TuningSet.build(decoded, *texts)
        tuned = tuner(TuningSet.build(merged, *texts), merged.vector(initial), **settings)
        weights = merged.updated(initial, tuned.weights)
        rounds.append(
            Round(own.bleu_of_rows(own.offsets[:-1]), len(merged.dense), tuned.bleu, weights)
        )
        save()
    return rounds
