"""A vector for each word, from a pretrained multilingual encoder. Needs the ``encoder`` extra."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from alignlib._support.extras import require
from alignlib._support.kernels import thread_count

_EXTRA = "encoder", "aligning with an encoder"
_WEIGHTS = "model.safetensors"
# The layers that are read, as shares of the encoder's depth. Those above the last are not run.
_DEPTHS = (0, 4 / 12, 7 / 12)
_WINDOW = 512  # Subwords read at once, unless the encoder takes fewer.
_BATCH_SUBWORDS = 2048
_LETTERS = 100  # Of each word, so that a pasted blob costs no more than a sentence.
# Each sentence is centred as if it also held this many words of _PROBE's mean. On its own mean
# alone, a sentence of one word would vanish.
_PROBE_WEIGHT = 10
_PROBE = (
    "The children walked to the river , and they did not come back before it was dark .",
    "Die Regierung hat gestern ein neues Gesetz über den Schutz der Wälder beschlossen .",
    "Il faut ouvrir le fichier avant de pouvoir modifier son nom ou sa taille .",
    "Цены на хлеб и молоко в этом году выросли почти на десять процентов .",
    "我们 明天 早上 在 火车站 见面 , 然后 一起 去 医院 看 他 。",
)


class Encoder:
    """The lower layers of an encoder, given as a Hugging Face name or a folder.

    Only safetensors weights are read, and no code that comes with a model is run.
    """

    def __init__(self, name: str) -> None:
        # torch keeps compiled code for each shape of batch, which would grow by a gigabyte.
        for cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "16")
        self._torch = torch = require("torch", *_EXTRA)
        try:
            self._load(name)
        except (OSError, ValueError, require("safetensors", *_EXTRA).SafetensorError) as error:
            raise ValueError(
                f"cannot load the encoder {name}, which must be a Hugging Face name or a folder, "
                f"with config.json, {_WEIGHTS} and a tokenizer: {error}"
            ) from error
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        # bfloat16 is several times as quick where the processor has it, and far slower elsewhere.
        self._halved = self._device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        for part in self._network.to(self._device).modules():
            if self._halved and isinstance(part, torch.nn.Linear):
                part.bfloat16()
        probe = self._means([sentence.split() for sentence in _PROBE])
        self._centre = np.concatenate(probe, axis=1).mean(axis=1, keepdims=True)

    def _load(self, name: str) -> None:
        transformers = require("transformers", *_EXTRA)
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise ValueError("it has a decoder too, where one like BERT is needed")
        self._layers = [round(depth * config.num_hidden_layers) for depth in _DEPTHS]
        config.num_hidden_layers = self._layers[-1]
        self._file = transformers.utils.cached_file(name, _WEIGHTS)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, trust_remote_code=False, add_prefix_space=True
        )
        with _quiet(transformers.logging):  # It would list the upper layers as unexpected.
            self._network, report = transformers.AutoModel.from_pretrained(
                name,
                config=config,
                dtype="float32",
                trust_remote_code=False,
                use_safetensors=True,
                output_loading_info=True,
            )
        # transformers makes up whatever is missing, and the links would be noise.
        if any("pooler" not in key for key in report["missing_keys"]):
            raise ValueError("some of its weights are missing")
        if len(self._tokenizer) < config.vocab_size / 2:
            raise ValueError("its tokenizer is missing, or is another model's")
        # Some encoders spend two of their positions on padding.
        positions = getattr(config, "max_position_embeddings", _WINDOW) - 2
        self._window = min(self._tokenizer.model_max_length, positions, _WINDOW)
        table = self._network.get_input_embeddings().weight
        self._table = next(key for key, p in self._network.named_parameters() if p is table)
        self._network.set_input_embeddings(None)

    def vectors(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each sentence, an array of (layers, words, dimensions), centred and of length 1.

        The layers are the input, a middle one and the last one run. A word that has no subwords
        gets zeros.
        """
        found = self._means(sentences)
        for words in found:
            known = words.any(axis=2, keepdims=True)
            total = words.sum(axis=1, keepdims=True) + _PROBE_WEIGHT * self._centre
            words -= known * total / (known.sum(axis=1, keepdims=True) + _PROBE_WEIGHT)
            words /= np.maximum(np.linalg.norm(words, axis=2, keepdims=True), 1e-9)
        return found

    def _means(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """The mean of each word's subwords. A long sentence is read in overlapping windows."""
        windows = self._tokenizer(
            [[word[:_LETTERS] for word in sentence] for sentence in sentences],
            is_split_into_words=True,
            truncation=True,
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
        )
        layers, dimensions = len(self._layers), self._network.config.hidden_size
        sums = [np.zeros((layers, len(words), dimensions), np.float32) for words in sentences]
        counts = [np.zeros((len(words), 1), np.float32) for words in sentences]
        for window, states in self._states(windows["input_ids"]):
            row = windows["overflow_to_sample_mapping"][window]
            owners = np.array(windows.word_ids(window), float)  # NaN for a special token.
            # SentencePiece often makes a subword of the space before a word, as in Chinese.
            owners[np.equal(windows.tokens(window), "▁")] = np.nan
            members = (np.arange(len(sentences[row]))[:, None] == owners).astype(np.float32)
            sums[row] += members @ states
            counts[row] += members.sum(axis=1, keepdims=True)
        for total, count in zip(sums, counts, strict=True):
            total /= np.maximum(count, 1)
        return sums

    def _states(self, windows: list[list[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """Run windows of equal length together: with no padding, none can affect another."""
        torch, by_length = self._torch, defaultdict(list)
        for window, subwords in enumerate(windows):
            by_length[len(subwords)].append(window)
        with (
            _threads(torch),
            torch.no_grad(),
            torch.autocast("cpu", torch.bfloat16, enabled=bool(self._halved)),
        ):
            for length, group in by_length.items():
                for batch in np.array_split(group, -(-len(group) * length // _BATCH_SUBWORDS)):
                    inputs = self._embedded([windows[n] for n in batch])
                    hidden = self._network(inputs_embeds=inputs, output_hidden_states=True)
                    states = torch.stack([hidden.hidden_states[n] for n in self._layers], dim=1)
                    yield from zip(batch.tolist(), states.float().cpu().numpy(), strict=True)

    def _embedded(self, subwords: list[list[int]]) -> Any:
        """Look subwords up in the file. LaBSE's table would take 1.5 GB if it stayed open."""
        with require("safetensors", *_EXTRA).safe_open(self._file, "pt") as weights:
            key = next(key for key in weights.offset_keys() if key.endswith(self._table))
            return weights.get_tensor(key)[self._torch.tensor(subwords)].float().to(self._device)


@lru_cache(maxsize=1)
def load_encoder(name: str) -> Encoder:
    """The encoder of this name. The last one stays loaded, and all aligners share it."""
    return Encoder(name)


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def _threads(torch: Any) -> Iterator[None]:
    """Hold torch to the library's limit on threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(min(before, thread_count()))
    try:
        yield
    finally:
        torch.set_num_threads(before)
