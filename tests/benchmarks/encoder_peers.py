"""SimAlign itself, and the baseline rule of Wang et al. (2022), for the encoder's benchmark."""

import json
import re
import sys
import time
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

LAYERS = (6, 8)  # The baseline's, and SimAlign's default.


def baseline(source, target, states, tokenizer):
    """Links between subwords whose dot product passes 0.1 in a softmax each way."""
    left, right = (
        [n for n, word in enumerate(words) for _ in tokenizer.tokenize(word)]
        for words in (source, target)
    )
    products = states[0, : len(left)] @ states[1, : len(right)].T
    linked = (softmax(products, axis=0) > 0.1) & (softmax(products, axis=1) > 0.1)
    return [(left[i], right[j]) for i, j in np.argwhere(linked)]


def peer_links(encoder, pairs):
    """For the baseline and each setting of SimAlign, a list of links for each pair."""
    import torch
    from simalign import SentenceAligner

    peer = SentenceAligner(encoder, matching_methods="ai")
    loader = peer.embed_loader
    del loader.emb_model.encoder.layer[max(LAYERS) :]  # They change no result.

    @lru_cache(maxsize=1)  # One run of the network serves all settings.
    def states(*pair):
        inputs = loader.tokenizer(
            [*map(list, pair)], is_split_into_words=True, padding=True, return_tensors="pt"
        )
        with torch.no_grad():
            return [layer[:, 1:-1] for layer in loader.emb_model(**inputs).hidden_states]

    loader.get_embed_list = lambda pair: states(*map(tuple, pair))[loader.layer]
    found = defaultdict(list)
    for pair in pairs:
        for loader.layer in LAYERS:
            for method, links in peer.get_word_aligns(*pair).items():
                found[f"SimAlign, {method}, layer {loader.layer}"].append(links)
        vectors = states(*map(tuple, pair))[LAYERS[0]].numpy()
        found["baseline"].append(baseline(*pair, vectors, loader.tokenizer))
    return dict(found)


def timed(name, encoder, *paths):
    """CPU seconds to start and align one pair, pairs a second from then on, and peak memory."""
    started = time.process_time()
    source, target = (Path(path).read_text("utf-8").splitlines() for path in paths)
    if name == "SimAlign":
        from simalign import SentenceAligner

        peer = SentenceAligner(encoder, matching_methods="a")  # Its quickest method.

        def align(source, target):
            return [*map(peer.get_word_aligns, source, target, strict=True)]
    else:
        import torch

        from alignlib.alignment import Aligner

        if "no bfloat16" in name:
            torch.cpu.get_capabilities = dict

        def align(source, target):
            return Aligner(encoder=encoder).fit(source, target).align(source, target)

    align(source[:1], target[:1])
    ready = time.process_time()
    align(source, target)
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return {
        "aligner": name,
        "start-up s": ready - started,
        "pairs a second": len(source) / (time.process_time() - ready),
        "peak MB": int(peak[1]) / 1024,
    }


if __name__ == "__main__":
    print(json.dumps(timed(*sys.argv[1:])))
