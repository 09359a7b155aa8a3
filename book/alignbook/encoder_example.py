"""The sentence pair of the chapter on encoders: computed if an encoder is at hand, or recorded."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alignlib._support.progress import building_book
from alignlib.alignment import Alignment
from alignlib.display import Output, picture, recorded


class Pair(NamedTuple):
    """Two sentences, the cosines among all their words, and the whole aligner's links."""

    cosines: np.ndarray
    alignment: Alignment
    origin: str

    def shaded(self, values: np.ndarray, caption: str, least: float = 0.005) -> Output:
        """Draw the entries above ``least`` of a matrix of source words by target words."""
        cells = [(i, j) for i, j in np.argwhere(values > least).tolist()]
        strengths = [min(float(values[cell]), 1) for cell in cells]
        shown = Alignment(self.alignment.source, self.alignment.target, cells, strengths)
        return picture(shown, f"{caption} {self.origin}")


def available_encoder(name: str) -> str | None:
    """The name if the extra is installed. A build downloads nothing, so it gets a cached folder."""
    if not (find_spec("torch") and find_spec("transformers")):
        return None
    if not building_book():
        return name
    from huggingface_hub import try_to_load_from_cache

    files = [try_to_load_from_cache(name, file) for file in ("tokenizer.json", "model.safetensors")]
    return str(Path(str(files[0])).parent) if all(isinstance(f, str) for f in files) else None


def recorded_pair(source: Sequence[str], target: Sequence[str]) -> Pair:
    """What LaBSE gave for the chapter's own sentences."""
    words, links = recorded("encoder-example"), recorded("encoder-example-links")
    if [*words.word[words.side == "source"]] != source or [*words.word] != [*source, *target]:
        raise ValueError('other sentences need the encoder extra: run pip install ".[encoder]"')
    links = links[links.probability > 0.5]
    cells = [*zip(links.i, links.j, strict=True)]
    return Pair(
        words.drop(columns=["side", "word"]).to_numpy(),
        Alignment(source, target, cells, [*links.probability]),
        "LaBSE's output is recorded.",
    )
