"""The Sphinx extension that finishes the pages: their citations, and the API's signatures.

Chapters cite by a link to ``references.bib#key``, because JupyterLab would show a ``{cite}`` role
as its raw key. Here such a link goes to that entry of the bibliography.
"""

import inspect
import re
from typing import Any

from docutils import nodes
from sphinx import addnodes

_BIBLIOGRAPHY = "book/reference/bibliography"
_MARK = "bibliography-entry-"


def _mark(app: Any, page: str, source: list[str]) -> None:
    """MyST would make a download of the file, and drop the key."""
    source[0] = re.sub(r"\]\([\w./]*references\.bib#", f"]({_MARK}", source[0])


def _link(app: Any, tree: Any) -> None:
    page = app.builder.get_relative_uri(app.env.docname, _BIBLIOGRAPHY)
    for node in list(tree.findall(addnodes.pending_xref)):
        if node["reftarget"].startswith(_MARK):
            address = f"{page}#{node['reftarget'].removeprefix(_MARK)}"
            text = node[0].children
            node.replace_self(nodes.reference("", "", *text, refuri=address, internal=True))


def _drop_annotations(app: Any, documented: Any, is_method: bool) -> None:
    """No page shows them, and Sphinx 7 fails on one that only a type checker can resolve."""
    function = inspect.unwrap(getattr(documented, "__func__", documented))
    if inspect.isfunction(function):
        function.__annotations__ = {}


def setup(app: Any) -> dict[str, Any]:
    """Register the extension."""
    app.connect("source-read", _mark)
    app.connect("doctree-read", _link)
    app.connect("autodoc-before-process-signature", _drop_annotations)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
