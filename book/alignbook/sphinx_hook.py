"""The Sphinx extension that builds the book: it runs the chapters and adds the sliders' script."""

import os
import shutil
import time
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from sphinx.errors import ExtensionError
from traitlets.config import Config

from alignlib import display
from alignlib._support.fingerprints import files_fingerprint, fingerprint, library_fingerprint
from alignlib._support.kernels import thread_count
from alignlib.corpus import data_folder, load_corpus, load_translation_corpus

_DISPLAY = Path(display.__file__).parent
_ASSETS = ("explorer.js", "alignlib.css")
_KERNELS = Config(KernelManager={"transport_encryption": "auto"})
_PATIENCE = 1800  # Seconds.
_MAX_KERNELS = 4  # Each holds a corpus in memory.


def inputs_fingerprint(book: Path) -> str:
    """A digest of all that a chapter's results depend on, apart from its own cells."""
    files = [
        *_DISPLAY.parent.rglob("*.py"),
        *book.glob("book/alignbook/recorded/**/*.*"),
        *book.glob("book/**/*.py"),
    ]
    files += [path for path in data_folder().glob("gold/*/*") if path.is_file()]
    corpora = [load_corpus().fingerprint, load_translation_corpus().fingerprint]
    return fingerprint([library_fingerprint(), files_fingerprint(files), corpora])[:16]


def _configure(app: Any, config: Any) -> None:
    # myst-nb keys its cache on cell sources alone, so each state of the inputs gets its own
    # folder. Sphinx reads every page again when this setting changes.
    caches = Path(app.outdir).parent / ".alignlib-notebooks"
    current = caches / inputs_fingerprint(Path(app.srcdir))
    for outdated in set(caches.glob("*")) - {current}:
        shutil.rmtree(outdated)
    config.nb_execution_cache_path = config.alignlib_inputs = str(current)
    config.html_static_path += [str(_DISPLAY / name) for name in _ASSETS]


def _execute(path: Path) -> CacheBundleIn:
    notebook, started = nbformat.read(path, 4), time.perf_counter()
    folder = {"metadata": {"path": path.parent}}
    # Timings would go into the cells' metadata, which is part of the cache's key.
    client = NotebookClient(notebook, resources=folder, record_timing=False, config=_KERNELS)
    # On a busy machine, the defaults give up on a kernel that is starting, and drop its outputs.
    client.startup_timeout = client.iopub_timeout = _PATIENCE
    try:
        # Chapters run side by side, where waiting BLAS threads would only spin.
        client.execute(env={"OMP_NUM_THREADS": "1", **os.environ, "ALIGNLIB_BUILD": "1"})
    except CellExecutionError as error:
        raise ExtensionError(f"{path} failed:\n{error}") from None
    # myst-nb would refuse these too, but only once they are in the cache, and so in every build.
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    if warned := "".join(output.text for output in outputs if output.get("name") == "stderr"):
        raise ExtensionError(f"{path} wrote to standard error:\n{warned}")
    print(f"Ran {path.name} in {time.perf_counter() - started:.0f} s", flush=True)
    return CacheBundleIn(notebook, str(path))


def _execute_outdated(app: Any, env: Any, names: list[str]) -> None:
    """Fill myst-nb's cache in parallel.

    The chapters of a part share slow steps, so one of them runs before the rest.
    """
    cache = get_cache(app.config.nb_execution_cache_path)
    waiting = defaultdict(list)
    for path in (Path(env.doc2path(name)) for name in sorted(names, reverse=True)):
        if path.suffix == ".ipynb":
            try:
                cache.match_cache_notebook(nbformat.read(path, 4))
            except KeyError:
                waiting[path.parent].append(path)

    # The first import lists the machine's fonts, and says so on standard error if that is slow.
    import_module("matplotlib.font_manager")
    pool = ThreadPoolExecutor(min(thread_count(), _MAX_KERNELS))
    try:
        running = {pool.submit(_execute, paths.pop()) for paths in waiting.values()}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for bundle in (future.result() for future in done):
                cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
                rest = waiting.pop(Path(bundle.uri).parent, [])
                running |= {pool.submit(_execute, path) for path in rest}
    finally:
        pool.shutdown(cancel_futures=True)


def _drop_thebe(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The theme loads Thebe even when it is off, and Thebe then logs an error."""
    scripts = context.get("script_files", [])
    scripts[:] = [s for s in scripts if "thebe" not in f"{s.filename}{s.attributes}".lower()]


def setup(app: Any) -> dict[str, Any]:
    """Register the extension."""
    app.add_config_value("alignlib_inputs", "", "env")
    app.connect("config-inited", _configure)
    app.connect("env-before-read-docs", _execute_outdated)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.add_js_file(_ASSETS[0])
    app.add_css_file(_ASSETS[1])
    return {"parallel_read_safe": True, "parallel_write_safe": True}
