"""A system's models as the files that Moses reads.

The files are escaped, but translations are spelled as the language model's training text was.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from alignlib._support.files import FilePath, Outputs
from alignlib.phrases.escaping import escape, is_raw, unescape
from alignlib.phrases.files import read_phrase_table, write_phrase_table, write_reordering_table
from alignlib.phrases.table import PhraseTable
from alignlib.text.sentences import Sentence, Text
from alignlib.translation.arpa import read_arpa, write_arpa
from alignlib.translation.config import ESCAPED, FILES, LANGUAGE_MODEL, REORDERING, TABLE, Config
from alignlib.translation.ngram_model import MARKERS, LanguageModel


def read_models(
    config: Config, only: Iterable[Sentence] | Text | None, encoding: str
) -> tuple[PhraseTable, LanguageModel]:
    """The phrase table and the language model that a moses.ini names."""
    paths = config.paths
    table = read_phrase_table(paths[TABLE], paths.get(REORDERING), only=only, encoding=encoding)
    model = read_arpa(paths[LANGUAGE_MODEL], encoding)
    if config.escaped:
        model = replace(model, words=[*map(unescape, model.words)])
    words = set(model.words) - set(MARKERS)
    if is_raw(words) or not any("&" in word for word in words):
        targets = table.target_phrases.respelled(lambda w: w if w in words else unescape(w))
        table = replace(table, target_phrases=targets)
    return table, model


def write_models(
    folder: FilePath, ini: str, table: PhraseTable, model: LanguageModel, reordering: bool
) -> None:
    """Write a moses.ini and the `FILES` that it names."""
    words = model.words[len(MARKERS) :]
    Path(folder).mkdir(parents=True, exist_ok=True)
    with Outputs() as outputs:
        write_phrase_table(table, outputs.path(Path(folder, FILES[TABLE])))
        if reordering:
            write_reordering_table(table, outputs.path(Path(folder, FILES[REORDERING])))
        model = replace(model, words=[*MARKERS, *map(escape, words)])
        write_arpa(model, outputs.path(Path(folder, FILES[LANGUAGE_MODEL])))
        outputs.text(Path(folder, "moses.ini")).write(ini + f"\n{ESCAPED}\n" * is_raw(words))
