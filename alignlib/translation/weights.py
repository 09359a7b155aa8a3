"""Feature weights as Moses writes them, in the ``[weight]`` section of a moses.ini."""

import math
from collections.abc import Mapping, Sequence

from alignlib._support.files import FilePath
from alignlib.formats.lines import file_name, line_error, read_lines
from alignlib.text.sentences import tokens_of

Weights = Mapping[str, Sequence[float]]
Sections = dict[str, list[tuple[int, str]]]


def is_sparse_name(label: str) -> bool:
    """Moses' rule: a feature whose name has an underscore may be left out where it is zero."""
    return "_" in label


def finite_number(token: str) -> float:
    """The value of a token, which must be a finite number."""
    try:
        value = float(token)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{token[:40]!r} is not a finite number")
    return value


def read_ini(path: FilePath, encoding: str = "utf-8") -> Sections:
    """The (line number, text) entries of each section of a moses.ini.

    Entries before the first heading are under ``""``, and lines of comment under ``"#"``.
    """
    sections: Sections = {}
    heading = ""
    for number, line in enumerate(read_lines(path, encoding, option="--model-encoding"), 1):
        text = line.partition(" #")[0].strip()
        if text.startswith("[") and text.endswith("]"):
            heading = text[1:-1].strip().lower()
            sections.setdefault(heading, [])
        elif text:
            sections.setdefault("#" if text.startswith("#") else heading, []).append((number, text))
    return sections


def read_weights(path: FilePath, encoding: str = "utf-8") -> dict[str, list[float]]:
    """Read the ``[weight]`` section of a moses.ini, or a file of just its lines.

    Returns
    -------
    dict
        The weights of each label, such as ``{"LM0": [0.5]}``.
    """
    return parse_weights(path, read_ini(path, encoding))


def parse_weights(path: FilePath, sections: Sections) -> dict[str, list[float]]:
    """The weights in a file that `read_ini` has read."""
    weights: dict[str, list[float]] = {}
    for number, text in sections.get("weight", sections.get("", [])):
        label, *values = tokens_of(text)
        try:
            if label.endswith(("=", ":")):
                label = label[:-1]
            elif "=" in label:
                label, _, first = label.rpartition("=")
                values.insert(0, first)
            elif values[:1] == ["="]:
                del values[0]
            if not label or not values:
                raise ValueError("expected a name and its weights, such as 'LM0= 0.5'")
            if label in weights:
                raise ValueError(f"{label} is given twice")
            weights[label] = [finite_number(value) for value in values]
        except ValueError as error:
            raise line_error(path, number, str(error)) from None
    if not weights:
        raise ValueError(f"{file_name(path)} has no weights: expected a [weight] section")
    return weights


def format_weights(weights: Weights) -> str:
    """A ``[weight]`` section, with enough digits to read back exactly."""
    lines = (
        f"{label}= {' '.join(repr(float(value)) for value in values)}\n"
        for label, values in weights.items()
    )
    return "[weight]\n" + "".join(lines)
