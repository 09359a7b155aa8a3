"""The form of the chapter "Your own data": files, how to read them, and a typed sentence."""

import os
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from alignlib._support.progress import building_book
from alignlib.corpus.datasets import load_corpus
from alignlib.corpus.own import MAX_TOKENS, locate, own_corpus
from alignlib.corpus.splits import Corpus
from alignlib.display.downloads import Origin, drawing, link
from alignlib.display.outputs import Output, html_of, say, styled
from alignlib.display.tables import Table, table
from alignlib.formats.cells import row_reader
from alignlib.formats.lines import TextFile
from alignlib.formats.parallel import FORMATS, PairReader, format_of
from alignlib.text.languages import language_code, language_name
from alignlib.text.tokenizer import tokenize

type Report = Callable[[Corpus, list[str], list[str]], Any]

_FILES = {
    "source": ("Source or pairs", "or type the path of the source, or of a file with both sides"),
    "target": ("Target", "or type the path of the translations, if they are a second file"),
    "links": ("Links", "or type the path of reference links, if you have any"),
}
_ENCODINGS = (
    *("utf-8", "utf-16", *(f"cp{page}" for page in (874, *range(1250, 1259))), "mac-roman"),
    *("iso-8859-2", "iso-8859-15", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
_YES_NO = {"yes": True, "no": False}
# Each menu's label and choices, under the name of its argument of `own_corpus`.
_MENUS: dict[str, tuple[str, dict[str, Any]]] = {
    "encoding": ("Encoding", {name: name for name in _ENCODINGS}),
    "format": ("Format", {name: name for name in FORMATS}),
    "source_column": ("Source column", {}),
    "target_column": ("Target column", {}),
    "header": ("Header", _YES_NO),
    "tokenize": ("Tokenise", _YES_NO),
    "count_from": ("Links count from", {"0": 0, "1": 1}),
    "swap_links": ("Links swapped", _YES_NO),
    "links_encoding": ("Links encoding", {name: name for name in _ENCODINGS}),
}
_LINK_MENUS = ("count_from", "swap_links", "links_encoding")
# Messages name the command's options, for which the form has controls.
_CONTROLS = {
    "--header or --no-header": "“Header”",
    "--columns": "“Source column” and “Target column”",
    "--languages": "“Source language” and “Target language”",
    **{f"--{name.replace('_', '-')}": f"“{label}”" for name, (label, _) in _MENUS.items()},
}
_PREVIEW = 5  # pairs


def download(table: Table, name: str, label: str) -> Output:
    """A link that saves a table as CSV, without showing it."""
    return Output(f'<p class="downloads">{link(name, table.csv.encode("utf-8-sig"), label)}</p>')


def preview(reader: PairReader, name: str = "first-pairs") -> Output:
    """The first pairs of a file as they are read, and what the reader chose or skipped."""
    batch = next(reader.batches(_PREVIEW), None)
    if batch is None:
        raise ValueError(f"{reader.name} holds no sentence pairs")
    names = (language_name(language_code(tag or ""), "") for tag in reader.languages)
    columns = [f"{a}: {b}" if b else a for a, b in zip(("source", "target"), names, strict=True)]
    rows = [[side[:300] for side in record[1:3]] for record in batch.records]
    lines = pd.Index([record.line for record in batch.records], name="line")
    shown = table(
        pd.DataFrame(rows, lines, columns),
        "The first pairs, as they are read.",
        name=name,
        corpus="",
    )
    return shown + say(*(f"{note[0].upper()}{note[1:]}." for note in reader.notes))


def _typed(text: str, language: str) -> list[str]:
    tokens = tokenize([text], language).lowercased()[0]
    if len(tokens) > MAX_TOKENS:
        raise ValueError(f"a sentence may have {MAX_TOKENS} tokens, and this has {len(tokens):,}")
    return tokens


class OwnDataForm:
    """Previews the reader's files, and shows ``report(corpus, sentence, translation)`` for them."""

    def __init__(self, report: Report) -> None:
        import ipywidgets as widgets

        from alignlib.display.upload import Upload

        def text(label: str, hint: str, width: str = "auto") -> Any:
            style = {"description_width": "8em" if label else "0"}
            layout = {"width": width, "flex": "1 1 16em" if width == "auto" else "none"}
            return widgets.Text(description=label, placeholder=hint, style=style, layout=layout)

        def row(*children: Any) -> Any:
            return widgets.Box(children, layout={"flex_flow": "row wrap"})

        self._report, self._is_quiet, self._had_source = report, False, False
        self._uploaded: dict[str, Path] = {}
        self._unfinished: set[str] = set()
        self.uploads = {
            role: Upload(
                label, partial(self._start, role), partial(self._finish, role), self._refuse
            )
            for role, (label, _) in _FILES.items()
        }
        self.paths = {role: text("", hint) for role, (_, hint) in _FILES.items()}
        self.menus = {
            name: widgets.Dropdown(
                options=[("automatic", None), *choices.items()],
                description=label,
                style={"description_width": "8em"},
                layout={"width": "20em"},
            )
            for name, (label, choices) in _MENUS.items()
        }
        self.languages = [
            text(f"{side} language", "such as pt-BR", "20em") for side in ("Source", "Target")
        ]
        self.sentence = text("Sentence", "in the source language; blank for a test sentence")
        self.translation = text("Translation", "optional, for the alignment picture")
        self.button = widgets.Button(description="Learn", button_style="primary")
        clear = widgets.Button(description="Clear")
        self.preview = widgets.HTML().add_class("own-data-preview")
        self.result = widgets.HTML().add_class("own-data-result")

        for role, field in self.paths.items():
            field.observe(partial(self._file_changed, role), "value")
        for control in (*self.menus.values(), *self.languages):
            control.observe(self._refresh, "value")
        for field in (*self.paths.values(), *self.languages):
            field.continuous_update = False
        for field in (self.sentence, self.translation):
            field.on_msg(self._learn_on_enter)
        self.button.on_click(self._learn)
        clear.on_click(lambda _: self._reset(*_FILES))
        menus = list(self.menus.values())
        self._box = widgets.VBox(
            [
                *(row(self.uploads[role], self.paths[role]) for role in _FILES),
                *(row(*menus[:2]), row(*menus[2:4]), row(*self.languages), row(*menus[4:6])),
                *(row(*menus[6:]), self.preview, row(self.sentence), row(self.translation)),
                *(row(self.button, clear), self.result),
            ]
        ).add_class("own-data-form")
        self._box.add_class("explorer")  # For the notice that the kernel has stopped.
        self._refresh()

    def _start(self, role: str) -> None:
        self.paths[role].value = ""
        self._unfinished.add(role)
        self._refresh()

    def _finish(self, role: str, path: Path) -> None:
        self._uploaded[role] = path
        self.paths[role].value = path.name

    def _refuse(self, cause: str) -> None:
        self.preview.value = styled(html_of(say(Problem=cause)))

    def _file_changed(self, role: str, change: Any) -> None:
        self._unfinished.discard(role)
        if role in self._uploaded and self._uploaded[role].name != change.new:
            del self._uploaded[role]
        if role != "source" or self._is_quiet:
            self._refresh()
            return
        had_source, self._had_source = self._had_source, self._files().get(role, Path()).is_file()
        if had_source:  # What went with the last corpus would corrupt this one.
            self._reset("target", "links")
        else:
            self._refresh()

    def _reset(self, *roles: str) -> None:
        self._is_quiet = True
        self._had_source &= "source" not in roles
        self._unfinished -= {*roles}
        for field in (*(self.paths[role] for role in roles), *self.languages):
            field.value = ""
        for menu in self.menus.values():
            menu.index = 0
        self._is_quiet = False
        self._refresh()

    def _files(self) -> dict[str, Path]:
        typed = {role: field.value for role, field in self.paths.items() if field.value.strip()}
        return {role: locate(path.strip()) for role, path in typed.items()} | self._uploaded

    def _options(self) -> dict[str, Any]:
        """The arguments of `own_corpus`."""
        files = self._files()
        if self._unfinished:
            raise ValueError("an upload has not finished; wait for it, or choose another file")
        if files and "source" not in files:
            raise ValueError("give the source file too, or one file that holds both sides")
        options = {name: menu.value for name, menu in self.menus.items() if not menu.disabled}
        columns = [options.pop(f"{side}_column", None) for side in ("source", "target")]
        languages = [field.value.strip() for field in self.languages]
        for name, both in (("columns", columns), ("languages", languages)):
            if any(both) and not all(both):
                raise ValueError(f"give both --{name}, or neither")
            options[name] = both if all(both) else None
        return files and {**files, **{k: v for k, v in options.items() if v is not None}}

    def _offer_controls(self) -> None:
        """List a table's columns, and dim the menus that do not apply to these files."""
        files, cells = self._files(), []
        is_single = "source" in files and "target" not in files
        with suppress(ValueError, OSError):  # The preview names the cause.
            if is_single:
                file = TextFile(files["source"], self.menus["encoding"].value)
                if (format := self.menus["format"].value or format_of(file)) in ("tsv", "csv"):
                    rows = islice(row_reader(file, format)[0](), 20)
                    cells = max((row.cells for row in rows), key=len, default=[])
        columns = [(f"{number}: {cell[:30]}", number) for number, cell in enumerate(cells, 1)]
        for name, menu in self.menus.items():
            if name.endswith("column") and list(menu.options[1:]) != columns:
                menu.options, menu.index = [("automatic", None), *columns], 0
            if name.endswith(("column", "header")):
                menu.disabled = not cells
            elif name in _LINK_MENUS:
                menu.layout.display, menu.disabled = (
                    (None, False) if "links" in files else ("none", True)
                )
        self.menus["format"].disabled = not is_single

    def _refresh(self, _change: Any = None) -> None:
        """Show the first pairs under the present controls. An earlier result no longer holds."""
        if self._is_quiet:
            return
        self._is_quiet, self.result.value = True, ""
        try:
            self._offer_controls()
            self._show(self.preview, "Reading…", self._first_pairs)
        finally:
            self._is_quiet = False

    def _first_pairs(self) -> Output:
        if self._unfinished:
            return say("Uploading…")
        if not (options := self._options()):
            return say("With no file, the form uses this chapter's corpus.")
        for name in ("links", *_LINK_MENUS):
            options.pop(name, None)
        return preview(PairReader(**options, check=False))

    def _learn_on_enter(self, _field: Any, message: dict[str, Any], _buffers: Any) -> None:
        if message.get("event") == "submit":
            self._learn()

    def _learn(self, _button: Any = None) -> None:
        def learned() -> Any:
            corpus = own_corpus(**options) if (options := self._options()) else load_corpus()
            texts = self.sentence.value, self.translation.value
            sentence, translation = map(_typed, texts, corpus.language_codes, strict=True)
            return self._report(corpus, *((sentence, translation) if sentence else corpus.test[0]))

        self._show(self.result, "Learning…", learned)

    def _show(self, place: Any, meanwhile: str, work: Callable[[], Any]) -> None:
        place.value = styled(html_of(meanwhile))
        shown: Any = "Stopped."
        try:
            # The rest of the page keeps its own corpus's name in its downloads.
            with (
                drawing(Origin()),
                warnings.catch_warnings(record=True, action="always", category=UserWarning) as said,
            ):
                shown = work()
            cautions = [str(w.message) for w in said if issubclass(w.category, UserWarning)]
            # A warning's later sentences advise options that the form lacks.
            shown = [*(caution.partition(". ")[0].rstrip(".") + "." for caution in cautions), shown]
        except (ValueError, OSError) as error:
            named = isinstance(error, OSError) and error.filename
            cause = f"{named}: {getattr(error, 'strerror', '')}" if named else str(error)
            for upload in self.uploads.values():  # Name each file as the reader does.
                cause = cause.replace(f"{upload.folder}{os.sep}", "")
            shown = say(Problem=re.sub("|".join(_CONTROLS), lambda m: _CONTROLS[m[0]], cause))
        finally:
            place.value = styled(html_of(shown))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._box._repr_mimebundle_(**options)


def own_data_form(report: Report) -> OwnDataForm | Output:
    """The form or, in the built book, where no kernel would answer it, a note on how to get it."""
    if building_book():
        note = "The form appears here when you open this chapter with <code>make lab</code>."
        return Output(f"<p><em>{note}</em></p>")
    return OwnDataForm(report)
