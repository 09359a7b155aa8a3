"""Tune feature weights on a Moses n-best list, and print a [weight] section."""

import argparse
from typing import Any

from alignlib.cli._options import add_encoding, add_output
from alignlib.cli._streams import Input, note

# Each method's function in alignlib.tuning, and the options that it takes.
_METHODS = {
    "mert": ("mert", ("restarts",)),
    "window": ("mert", ("restarts", "window")),
    "smoothed": ("smoothed_mert", ("restarts", "sharpness")),
    "ssvm": ("structural_svm", ("restarts", "optimizer", "lam", "q", "folds")),
    "mira": ("mira", ("c", "epochs")),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "nbest", type=Input, metavar="NBEST", help="id ||| translation ||| features ||| total"
    )
    parser.add_argument(
        "references",
        type=Input,
        metavar="REFERENCE",
        nargs="+",
        help="tokenised; line 1 is sentence id 0",
    )
    parser.add_argument("--method", choices=_METHODS, default="mert", help="(default: mert)")
    parser.add_argument(
        "--initial",
        type=Input,
        metavar="INI",
        help="a moses.ini or its [weight] section (default: inferred from the list's totals)",
    )
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    parser.add_argument("--lowercase", action="store_true", help="ignore case in BLEU")
    add_encoding(parser)
    parser.add_argument(
        "--model-encoding",
        default="utf-8",
        metavar="NAME",
        help="of NBEST and --initial, which --encoding leaves alone (default: utf-8)",
    )
    add_output(parser)
    add = parser.add_argument_group("settings of the methods").add_argument
    add("--restarts", type=int, help="random starts (default: 20; for smoothed, 0)")
    add("--window", type=int, help="window: intervals averaged on each side (default: 3)")
    add("--sharpness", type=float, help="smoothed: spread of the softmax's scores (default: 3)")
    add(
        "--optimizer",
        choices=("envelope", "augmented", "cutting-plane"),
        help="ssvm (default: envelope; only cutting-plane takes over 200 features)",
    )
    several = "; a list such as 1,10 is cross-validated (default: three values)"
    add("--lam", type=numbers, help=f"ssvm: weight of the regularizer{several}")
    add("--q", type=numbers, help=f"ssvm: weight of a BLEU point{several}")
    add("--folds", type=int, help="ssvm: folds of the cross-validation (default: 4)")
    add("--c", type=float, help="mira: the largest step (default: 0.01)")
    add("--epochs", type=int, help="mira: passes over the sentences (default: 30)")


def numbers(text: str) -> list[float]:
    """Numbers separated by commas."""
    return [float(part) for part in text.split(",")]


def _some(names: list[str]) -> str:
    return ", ".join(names[:20]) + (f" and {len(names) - 20:,} more" if names[20:] else "")


def _settings(arguments: argparse.Namespace) -> dict[str, Any]:
    options = {option for _, taken in _METHODS.values() for option in taken}
    given = {key: value for key, value in vars(arguments).items() if value is not None}
    settings = {option: given[option] for option in sorted(options & given.keys())}
    for option in settings:
        if option not in _METHODS[arguments.method][1]:
            raise ValueError(f"--{option} does not apply to --method {arguments.method}")
    return {"window": 3, **settings} if arguments.method == "window" else settings


def _read(arguments: argparse.Namespace) -> tuple[Any, Any]:
    """The n-best list, and the same scored against the references."""
    from dataclasses import replace

    from alignlib.formats.lines import listed, read_lines
    from alignlib.text.sentences import Text
    from alignlib.tuning import TuningSet, read_nbest

    paths, encoding = arguments.references, arguments.encoding
    references = [Text.from_sentences(read_lines(path, encoding)) for path in paths]
    lines = len(references[0])
    for path, reference in zip(paths, references, strict=True):
        if len(reference) != lines:
            raise ValueError(f"{paths[0]} has {lines:,} lines but {path} has {len(reference):,}")
    nbest = read_nbest(arguments.nbest, encoding=arguments.model_encoding, sentences=lines)
    if missing := sorted({*range(1, lines + 1)} - {*(nbest.ids + 1).tolist()}):
        count = f"{len(missing):,} of {lines:,}"
        note(f"{count} reference lines have no hypothesis, and are left out: {listed(missing)}")
    if arguments.lowercase:
        nbest = replace(nbest, hypotheses=nbest.hypotheses.lowercased())
        references = [reference.lowercased() for reference in references]
    dev = TuningSet.build(nbest, *references)
    if not dev.stats[:, 2].any():
        raise ValueError(f"no hypothesis shares a word with its reference in {', '.join(paths)}")
    return nbest, dev


def run(arguments: argparse.Namespace) -> None:
    """Tune, report BLEU on standard error, and write the weights."""
    settings = _settings(arguments)

    from alignlib import tuning
    from alignlib._support.files import write_text

    ini = arguments.initial
    given = tuning.read_weights(ini, arguments.model_encoding) if ini else {}
    with write_text(arguments.output) as output:
        nbest, dev = _read(arguments)
        try:
            initial = nbest.vector(given) if given else nbest.decoding_weights()
        except ValueError as error:
            raise ValueError(f"{ini}: {error}") from None
        initial = dev.start(initial)
        constant = [name for name, varies in zip(dev.names, dev.varies, strict=True) if not varies]
        if constant:
            note(f"constant within every sentence, so not tuned: {_some(constant)}")
        if given and (unweighted := [name for name in nbest.sparse_names if name not in given]):
            note(f"not in {ini}, so starting at 0: {_some(unweighted)}")
        if arguments.method == "ssvm":
            settings = tuning.svm_settings(dev, initial, seed=arguments.seed, **settings)
            note(f"tuning with --lam {settings['lam']:g} --q {settings['q']:g}")
        tuner = getattr(tuning, _METHODS[arguments.method][0])
        tuned = tuner(dev, initial, seed=arguments.seed, **settings)
        weights = nbest.updated(given or nbest.named(initial), tuned.weights)
        output.write(tuning.format_weights(weights))
    before, after = dev.bleu(initial), dev.bleu(nbest.vector(weights))
    outcome = "" if after > before else "; tuning did not raise it"
    note(f"BLEU {after:.3f} on {len(dev):,} sentences, from {before:.3f}{outcome}")
