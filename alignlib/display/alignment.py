"""The picture of an alignment, as an output with a caption of one's own."""

from alignlib.alignment.picture import picture_html
from alignlib.alignment.results import Alignment
from alignlib.display.outputs import Output


def picture(alignment: Alignment, caption: str | None = None) -> Output:
    """Draw one sentence pair's links, smaller and fainter where weaker, over any gold links.

    Parameters
    ----------
    alignment : Alignment
    caption : str, optional
        Shown under the picture. The default says how to read it.
    """
    return Output(picture_html(alignment, caption))
