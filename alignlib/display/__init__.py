"""Tables, figures and sliders that look the same in JupyterLab and in the built book."""

from alignlib.display.alignment import picture
from alignlib.display.explorer import Explorer, explore
from alignlib.display.outputs import Output, provenance, say
from alignlib.display.plots import COLOURS, INK, PALETTE, Plot, figure, subplots
from alignlib.display.tables import Table, recorded, table

__all__ = [
    "COLOURS",
    "INK",
    "PALETTE",
    "Explorer",
    "Output",
    "Plot",
    "Table",
    "explore",
    "figure",
    "picture",
    "provenance",
    "recorded",
    "say",
    "subplots",
    "table",
]
