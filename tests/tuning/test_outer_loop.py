import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from alignlib.tuning import NBestList, TuningSet, mira, tune_system

INITIAL = {"LM0": [0.3], "TM0": [-0.2, 0.5, 0.3], "UnknownWordPenalty0": [1.0]}


class Decoder:
    """Gives the three best of a fixed search space, and can be interrupted."""

    def __init__(self, make_list, fail_at=None):
        self.space, self.references = make_list(size=40)
        self.calls, self.fail_at = 0, fail_at

    def __call__(self, weights):
        self.calls += 1
        if self.calls == self.fail_at:
            raise KeyboardInterrupt
        space = self.space
        scores = (space.dense @ space.vector(weights)).reshape(len(space), -1)
        rows = (np.argsort(-scores)[:, :3] + space.offsets[:-1, None]).ravel()
        return space.build(
            space.row_ids[rows], space.hypotheses[rows], space.dense[rows], space.labels
        )

    def tune(self, *args, **options):
        return tune_system(self, [self.references], INITIAL, *args, **options)


def test_the_loop_improves_the_decoder_and_stops_when_nothing_is_new(make_list):
    decoder = Decoder(make_list)
    rounds = decoder.tune(mira, iterations=50)
    assert 1 < len(rounds) < 50
    assert (np.diff([one.hypotheses for one in rounds]) > 0).all()
    space = TuningSet.build(decoder.space, decoder.references)
    assert rounds[0].decoded_bleu == space.bleu(decoder.space.vector(INITIAL))
    assert space.bleu(decoder.space.vector(rounds[-1].weights)) > rounds[0].decoded_bleu + 15
    assert rounds[-1].weights["UnknownWordPenalty0"] == [1.0]


def test_an_interrupted_run_resumes_to_the_same_result(make_list, tmp_path):
    whole = Decoder(make_list).tune(iterations=3, folder=tmp_path / "whole", restarts=1)
    options = {"iterations": 3, "folder": tmp_path / "cut", "restarts": 1}
    with pytest.raises(KeyboardInterrupt):
        Decoder(make_list, fail_at=3).tune(**options)
    decoder = Decoder(make_list)
    assert decoder.tune(**options) == whole
    assert decoder.tune(**options) == whole
    assert decoder.calls == 1


@pytest.mark.parametrize(
    ("change", "seed", "message"),
    [
        (lambda text: text, 1, "other references"),
        (lambda text: text[:30], 0, "cannot resume"),
        (lambda text: text.replace('"version": 1', '"version": 2'), 0, "version 2"),
    ],
)
def test_a_foreign_or_damaged_run_is_not_resumed(change, seed, message, make_list, tmp_path):
    Decoder(make_list).tune(mira, iterations=1, folder=tmp_path, seed=0)
    state = tmp_path / "rounds.json"
    state.write_text(change(state.read_text()))
    with pytest.raises(ValueError, match=message):
        Decoder(make_list).tune(mira, iterations=2, folder=tmp_path, seed=seed)


def test_lists_without_their_record_are_not_reused(make_list, tmp_path):
    Decoder(make_list).tune(mira, iterations=1, folder=tmp_path)
    (tmp_path / "rounds.json").unlink()
    with pytest.raises(ValueError, match=r"no rounds\.json"):
        Decoder(make_list).tune(mira, iterations=1, folder=tmp_path)
    assert not (tmp_path / "rounds.json").exists()


def test_a_version_1_folder_resumes(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("data") / "version-1", tmp_path / "run")
    saved = json.loads((folder / "rounds.json").read_text())["rounds"]
    third = NBestList.build([0], ["a b"], [[5, -5]], {"F": 2})
    options = {"iterations": 3, "folder": folder, "restarts": 1}
    rounds = tune_system(lambda _: third, [["a b c é e"]], {"F": [1, 0.5]}, **options)
    assert [*map(asdict, rounds[:2])] == saved
    assert [one.hypotheses for one in rounds] == [2, 3, 4]
