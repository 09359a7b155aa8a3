"""moses.ini: which models a system has, and where their files are."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from alignlib._support.files import FilePath
from alignlib.formats.lines import line_error
from alignlib.translation.search import MAX_DISTORTION
from alignlib.translation.weights import Weights, format_weights, parse_weights, read_ini

REORDERING, LANGUAGE_MODEL, TABLE = "LexicalReordering", "KENLM", "PhraseDictionaryMemory"
UNKNOWN_WORDS = "UnknownWordPenalty"
# Moses' feature types in the order of the decoder's columns, and the names that we give them.
LABELS = {
    REORDERING: "LexicalReordering0",
    "Distortion": "Distortion0",
    LANGUAGE_MODEL: "LM0",
    "WordPenalty": "WordPenalty0",
    "PhrasePenalty": "PhrasePenalty0",
    TABLE: "TranslationModel0",
}
FILES = {
    REORDERING: "reordering-table.gz",
    LANGUAGE_MODEL: "model.arpa.gz",
    TABLE: "phrase-table.gz",
}
DISTORTION_LIMIT, TABLE_LIMIT = 6, 20
ESCAPED = "# The target words were escaped for Moses, and alignlib restores them."

_SAME_AS = {"SRILM": LANGUAGE_MODEL, "IRSTLM": LANGUAGE_MODEL}  # All three read ARPA.
_REORDERING_TYPES = [
    f"{model}msd-bidirectional-fe{ending}"
    for model in ("", "wbe-", "phrase-")
    for ending in ("", "-allff")
]


@dataclass(frozen=True)
class Config:
    """What a moses.ini says. ``names`` and ``paths`` are by feature type."""

    ini: FilePath
    names: dict[str, str]
    paths: dict[str, Path]
    weights: dict[str, list[float]]
    distortion_limit: int
    table_limit: int
    escaped: bool  # whether it has the `ESCAPED` comment


def _whole_number(name: str, text: str, least: int, most: int) -> int:
    if not (text.removeprefix("-").isdecimal() and least <= int(text) <= most):
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {text!r}")
    return int(text)


def _feature(text: str) -> tuple[str, dict[str, str]]:
    """The type and options on a line of the [feature] section."""
    kind, *fields = text.split()
    if _SAME_AS.get(kind, kind) not in (*LABELS, UNKNOWN_WORDS):
        raise ValueError(
            f"{kind} is not supported; these are: {', '.join(LABELS)}, {UNKNOWN_WORDS}"
        )
    options = {}
    for field in fields:
        key, equals, options[key] = field.partition("=")
        if not equals:
            raise ValueError(f"expected option=value, not {field!r}")
        if key.endswith("factor") and options[key] != "0":
            raise ValueError(f"{field}: factored models are not supported")
    if kind == REORDERING and options.get("type", _REORDERING_TYPES[0]) not in _REORDERING_TYPES:
        raise ValueError(f"type={options['type']} is not supported, only {_REORDERING_TYPES[0]}")
    return kind, options


def _model_file(ini: FilePath, written: str) -> Path:
    """Look beside the ini, then in the working folder. As in Moses, ``.gz`` may go unsaid."""
    for folder in (Path(ini).parent, Path()):
        for name in (written, f"{written}.gz"):
            if written and (folder / name).exists():
                return folder / name
    raise ValueError(f"path={written} names no file")


def read_config(path: FilePath, encoding: str = "utf-8") -> Config:
    """Read a moses.ini, or a folder's, and refuse a model that the decoder would get wrong."""
    path = Path(path, "moses.ini") if Path(path).is_dir() else path
    sections = read_ini(path, encoding)
    names, paths = {}, {}
    distortion_limit, table_limit, number = -1, TABLE_LIMIT, 0
    try:
        for number, text in sections.get("distortion-limit", []):  # noqa: B007
            distortion_limit = _whole_number("distortion-limit", text, -1, MAX_DISTORTION)
        for number, text in sections.get("feature", []):  # noqa: B007
            written, options = _feature(text)
            kind = _SAME_AS.get(written, written)
            if kind in names:
                raise ValueError(f"only one {kind} feature is supported")
            names[kind] = options.get("name", f"{written}0")
            if kind in FILES:
                paths[kind] = _model_file(path, options.get("path", ""))
            if "table-limit" in options:
                table_limit = _whole_number("table-limit", options["table-limit"], 0, 10**9)
    except ValueError as error:
        raise line_error(path, number, str(error)) from None
    for kind in (TABLE, LANGUAGE_MODEL):
        if kind not in names:
            raise ValueError(f"{path} has no {kind} line in a [feature] section")
    return Config(
        path,
        names,
        paths,
        parse_weights(path, sections),
        MAX_DISTORTION if distortion_limit < 0 else distortion_limit,
        table_limit or 10**9,
        any(text == ESCAPED for _, text in sections.get("#", [])),
    )


def format_config(
    names: Mapping[str, str], weights: Weights, order: int, distortion_limit: int, table_limit: int
) -> str:
    """A moses.ini for models in `FILES` beside it."""
    factors = "input-factor=0 output-factor=0"
    options = {
        REORDERING: f"num-features=6 type=wbe-msd-bidirectional-fe-allff {factors}",
        LANGUAGE_MODEL: f"factor=0 order={order}",
        TABLE: f"num-features={len(weights[names[TABLE]])} table-limit={table_limit} {factors}",
    }
    features = "".join(
        f"{kind} name={name}"
        + (f" {options[kind]} path={FILES[kind]}\n" if kind in FILES else "\n")
        for kind, name in names.items()
    )
    return (
        f"[input-factors]\n0\n\n[mapping]\n0 T 0\n\n[distortion-limit]\n{distortion_limit}\n\n"
        f"[feature]\n{features}\n{format_weights(weights)}"
    )
