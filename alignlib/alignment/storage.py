"""The model file: a NumPy ``.npz`` archive of plain arrays, one of them a JSON header.

From version 2, the archive's comment, which ends the file, is a digest of all that precedes it.
"""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from alignlib._support.digests import digest
from alignlib._support.files import FilePath, atomic_path
from alignlib.alignment.hmm import JUMPS_SHAPE
from alignlib.alignment.model import Model
from alignlib.alignment.scorer import Pass
from alignlib.alignment.vocabulary import VIEWS, Vocabulary

FORMAT, VERSION = "alignlib aligner", 2
_SIDES = ("source", "target")
_SIDE_ARRAYS = ("entries", "counts", "leans")
_MATRIX_ARRAYS = ("data", "indices", "indptr")
_SEAL = len(digest())


def save_model(
    path: FilePath, model: Model, settings: Mapping[str, Any], passes: Sequence[Pass]
) -> None:
    """Write a model, so that the file appears only when whole."""
    header: dict[str, Any] = {"format": FORMAT, "version": VERSION, "settings": settings}
    header |= {"damps_far_jumps": model.damps_far_jumps, "passes": passes}
    arrays: dict[str, Any] = {name: getattr(model.counts, name) for name in _MATRIX_ARRAYS}
    for side in _SIDES:
        vocabulary = getattr(model, side)
        header[side] = vocabulary.forms
        arrays |= {f"{side}_{name}": getattr(vocabulary, name) for name in _SIDE_ARRAYS}
    text, packed = np.frombuffer(json.dumps(header).encode(), np.uint8), io.BytesIO()
    np.savez(packed, header=text, jumps=model.jumps, **arrays)
    with zipfile.ZipFile(packed, "a") as archive:
        archive.comment = bytes(_SEAL)
    body = packed.getbuffer()[:-_SEAL]
    with atomic_path(path) as scratch, scratch.open("ab") as file:
        file.writelines([body, digest(body).encode()])


def load_model(path: FilePath) -> tuple[Model, dict[str, Any], list[Pass]]:
    """Read a model, its settings and its link scorer. Nothing in the file is run."""
    data = Path(path).read_bytes()
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as arrays:
            # NumPy may stop short of an array's end, which is where its checksum is compared.
            _require(arrays.zip and arrays.zip.testzip() is None)
            header = json.loads(arrays["header"].tobytes())
            _require(header["format"] == FORMAT)
            if header["version"] == VERSION:
                _require(digest(memoryview(data)[:-_SEAL]).encode() == data[-_SEAL:])
            if header["version"] in (1, VERSION):
                return _model(header, arrays), dict(header["settings"]), header.get("passes", [])
    except MemoryError:
        raise
    except Exception as error:  # A damaged archive fails in whichever decoder it now names.
        raise ValueError(f"{path} is not an aligner model, or is cut off or damaged") from error
    raise ValueError(
        f"{path} is an aligner model of version {header['version']}, but this alignlib reads "
        f"up to version {VERSION}: upgrade alignlib, or train the model again"
    )


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("the parts of the model do not fit together")


def _model(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Model:
    """Assemble a model, and check every index, because the kernels do not."""
    source, target = (_vocabulary(header, arrays, side) for side in _SIDES)
    matrix = tuple(arrays[name] for name in _MATRIX_ARRAYS)
    counts = sparse.csr_array(matrix, (source.size, target.size), np.float32)
    counts.check_format(full_check=True)
    jumps = arrays["jumps"].astype(np.float32)
    _require(jumps.shape == (2, *JUMPS_SHAPE))
    _require(all(np.isfinite(a).all() and (a > 0).all() for a in (jumps, counts.data)))
    return Model(source, target, counts, jumps, bool(header.get("damps_far_jumps")))


def _vocabulary(
    header: Mapping[str, Any], arrays: Mapping[str, np.ndarray], side: str
) -> Vocabulary:
    entries, counts, leans = (arrays[f"{side}_{name}"] for name in _SIDE_ARRAYS)
    _require(len(header[side]) == VIEWS)
    vocabulary = Vocabulary(header[side], entries.astype(np.int32), counts, leans)
    words = len(vocabulary.words)
    _require(entries.shape == (words, VIEWS) and counts.shape == leans.shape == (words,))
    _require(((entries >= 0) & (entries < vocabulary.size)).all() and (counts > 0).all())
    return vocabulary
