"""Tables, figures and sliders that look the same in JupyterLab and in the built book."""

from alignlib.display.explorer import Explorer, explore
from alignlib.display.outputs import Output, provenance, say
from alignlib.display.plots import COLOURS, INK, PALETTE, figure, subplots
from alignlib.display.tables import Table, recorded, table

__all__ = [
    "COLOURS",
    "INK",
    "PALETTE",
    "Explorer",
    "Output",
    "Table",
    "explore",
    "figure",
    "provenance",
    "recorded",
    "say",
    "subplots",
    "table",
]
