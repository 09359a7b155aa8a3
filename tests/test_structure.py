"""Imports run one way, and use only what other libraries promise to keep."""

import ast
import graphlib
import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "alignlib"
# From the bottom up. A part may import only those in earlier rows.
LAYERS = [
    ["_support"],
    ["_cache", "text"],
    ["formats", "features", "regression"],
    ["alignment", "phrases", "selection"],
    ["corpus", "problem", "projection"],
    ["metrics", "translation"],
    ["experiments", "tuning"],
    ["display"],
    ["cli"],
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path.parent != PACKAGE or not path.name.startswith("__")
}


def imported_by(module):
    """Our modules that one imports anywhere: at the top, in a function, or only for types."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{module} has a relative import"
            for alias in node.names:
                name = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")
                if name.startswith("alignlib.") and not name.endswith("__version__"):
                    name = name.removeprefix("alignlib.")
                    yield name if name in MODULES else name.rpartition(".")[0]


def test_each_part_imports_only_the_layers_below_it():
    parts = {
        (module.partition(".")[0], other.partition(".")[0])
        for module in MODULES
        for other in imported_by(module)
    }
    assert len(parts) > len(LEVELS)
    assert not [(a, b) for a, b in parts if a != b and LEVELS[a] <= LEVELS[b]]


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: set(imported_by(module)) for module in MODULES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(MODULES)


def test_no_private_part_of_numba_is_used():
    private = re.compile(
        r"\b_nrt\b|_index_key|(?<!alignlib)\._cache\b|numba\.(core(?!.event| import event)|np)\b"
    )
    assert not [name for name, path in MODULES.items() if private.search(path.read_text("utf-8"))]
