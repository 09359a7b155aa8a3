"""The form of the chapter "Your own data": files or a path, and a typed sentence."""

import tempfile
from collections.abc import Callable
from html import escape
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import quote

from alignlib._support.progress import building_book
from alignlib.corpus import Corpus, load_corpus, own_corpus, tokenize
from alignlib.corpus.own import MAX_TOKENS, parse_options
from alignlib.display.outputs import Output, html_of, say, styled
from alignlib.display.tables import Table

Report = Callable[[Corpus, list[str], list[str]], Any]

_UPLOADS = {"source": "Source or pairs", "target": "Target", "links": "Links"}
_FIELDS = {
    "path": "corpus.tmx, or corpus.en,corpus.de",
    "options": "languages=en:de, encoding=cp1252",
    "sentence": "in the source language; blank for a test sentence",
    "translation": "optional, for the alignment picture",
}


def download(table: Table, name: str, label: str) -> Output:
    """A link that saves a table as CSV, without showing it."""
    address = "data:text/csv;charset=utf-8," + quote("\ufeff" + table.csv, ",.")
    link = f'<a download="{escape(name)}" href="{address}">{escape(label)}</a>'
    return Output(f'<p class="downloads">{link}</p>')


def _typed(text: str, language: str) -> list[str]:
    tokens = tokenize([text], language).lowercased()[0]
    if len(tokens) > MAX_TOKENS:
        raise ValueError(f"a sentence may have {MAX_TOKENS} tokens, and this has {len(tokens):,}")
    return tokens


class OwnDataForm:
    """Shows ``report(corpus, sentence, translation)`` for what the reader uploads and types."""

    def __init__(self, report: Report) -> None:
        import ipywidgets

        self._report = report
        self.uploads = {
            name: ipywidgets.FileUpload(description=label, layout={"width": "13em"})
            for name, label in _UPLOADS.items()
        }
        self.fields = {
            name: ipywidgets.Text(description=name, placeholder=hint, layout={"width": "95%"})
            for name, hint in _FIELDS.items()
        }
        self.button = ipywidgets.Button(description="Learn", button_style="primary")
        self.result = ipywidgets.HTML().add_class("own-data-result")
        self.button.on_click(self._learn)
        for field in self.fields.values():
            field.on_msg(self._learn_on_enter)
        self._uploaded = ipywidgets.Label()
        forget = ipywidgets.Button(description="Clear uploads")
        forget.on_click(self._forget_uploads)
        # A path and an upload each replace the other, so that it is plain which one is read.
        self.fields["path"].observe(self._prefer_path, "value")
        for upload in self.uploads.values():
            upload.observe(self._prefer_upload, "value")
        row = [*self.uploads.values(), forget, self._uploaded]
        files = ipywidgets.Box(row, layout={"flex_flow": "row wrap"})
        self._box = ipywidgets.VBox([files, *self.fields.values(), self.button, self.result])
        self._box.add_class("own-data-form")

    def _forget_uploads(self, _button: Any = None) -> None:
        for upload in self.uploads.values():
            upload.value = ()

    def _prefer_path(self, path: Any) -> None:
        if path.new:
            self._forget_uploads()

    def _prefer_upload(self, upload: Any) -> None:
        if upload.new:
            self.fields["path"].value = ""
        self._uploaded.value = ", ".join(file["name"] for file in self._files().values())

    def _files(self) -> dict[str, Any]:
        return {role: upload.value[0] for role, upload in self.uploads.items() if upload.value}

    def _corpus(self) -> Corpus:
        path, options = (self.fields[name].value.strip() for name in ("path", "options"))
        files = self._files()
        if not files:
            return load_corpus(f"{path},{options}" if path and options else path)
        if "source" not in files:
            raise ValueError("upload the source file too, or one file that holds both sides")
        with tempfile.TemporaryDirectory() as scratch:
            paths: dict[str, Any] = {}
            for role, file in files.items():
                paths[role] = Path(scratch, role, PureWindowsPath(file["name"]).name)
                paths[role].parent.mkdir()
                paths[role].write_bytes(file["content"])
            try:
                return own_corpus(**parse_options(options) | paths)
            except ValueError as error:  # Name each file as the reader does.
                cause = str(error)
                for saved in paths.values():
                    cause = cause.replace(str(saved), saved.name)
                raise ValueError(cause) from None

    def _learn_on_enter(self, _field: Any, message: dict[str, Any], _buffers: Any) -> None:
        if message.get("event") == "submit":
            self._learn()

    def _learn(self, _button: Any = None) -> None:
        self.result.value = styled(html_of("Learning…"))
        shown: Any = "Stopped."
        try:
            corpus = self._corpus()
            texts = (self.fields[name].value for name in ("sentence", "translation"))
            sentence, translation = map(_typed, texts, corpus.language_codes, strict=False)
            if not sentence:
                sentence, translation = corpus.test[0]
            shown = self._report(corpus, sentence, translation)
        except (ValueError, OSError) as error:
            shown = say(Problem=str(error))
        finally:
            self.result.value = styled(html_of(shown))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._box._repr_mimebundle_(**options)


def own_data_form(report: Report) -> OwnDataForm | Output:
    """The form or, in the built book, where no kernel would answer it, a note on how to get it."""
    if building_book():
        note = "The form appears here when you open this chapter with <code>make lab</code>."
        return Output(f"<p><em>{note}</em></p>")
    return OwnDataForm(report)
