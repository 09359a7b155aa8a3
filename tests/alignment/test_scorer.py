"""The link scorer and gold links, with a stand-in for the encoder."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Lasso, LogisticRegression

from alignlib.alignment import Aligner, score_links
from alignlib.alignment.evidence import word_lasso
from alignlib.alignment.gold import logistic_lasso
from alignlib.alignment.scorer import link_features, shipped_passes
from alignlib.cli import main
from alignlib.corpus import Links, ParallelText, format_links

pytestmark = pytest.mark.filterwarnings("error")


class Dictionary:
    """Gives the cipher's words and their translations nearly the same vector."""

    def __init__(self, text, links):
        rng, self.table = np.random.default_rng(0), {}
        for (source, target), row in zip(text, links, strict=True):
            for i, j in row:
                if source[i] not in self.table:
                    meaning = rng.normal(size=(3, 200))
                    for word in (source[i], target[j]):
                        vector = meaning + 0.6 * rng.normal(size=meaning.shape)
                        self.table[word] = vector / np.linalg.norm(vector, axis=1, keepdims=True)

    def vectors(self, sentences):
        unknown = np.zeros((3, 200))
        return [np.stack([self.table.get(w, unknown) for w in s], 1, dtype="f") for s in sentences]


@pytest.fixture
def encoder(cipher, monkeypatch):
    stand_in = Dictionary(*cipher)
    monkeypatch.setattr("alignlib.alignment.aligner.load_encoder", lambda name: stand_in)
    return "dictionary"


@pytest.fixture(scope="module")
def particles(cipher):
    """The cipher with a particle after two source words, which the gold links with them."""
    rng, pairs, gold = np.random.default_rng(1), [], []
    for (source, target), links in zip(*cipher, strict=True):
        for host in sorted(rng.choice(len(source), 2, replace=False), reverse=True):
            source.insert(host + 1, "ga")
            links = [(i + (i > host), j) for i, j in links]
            links += [(i + 1, j) for i, j in links if i == host]
        pairs.append((source, target))
        gold.append(links)
    return ParallelText.from_pairs(pairs), Links.from_lists(gold)


def test_the_word_lasso_is_scikit_learns():
    rng = np.random.default_rng(0)
    other = rng.normal(size=(9, 50)) / 7
    own = rng.random((6, 9)) ** 4 @ other
    peer = Lasso(0.1 / (2 * 50), positive=True, fit_intercept=False, tol=1e-10).fit(other.T, own.T)
    assert 0 < np.count_nonzero(peer.coef_) < peer.coef_.size
    np.testing.assert_allclose(word_lasso(own, other, 0.1), peer.coef_, atol=1e-3)


def test_the_logistic_lasso_is_scikit_learns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 12)) * (rng.random((300, 12)) < 0.5)
    y, counts = X[:, 0] - X[:, 1] + rng.logistic(size=300) > 0, rng.random(300) + 0.5
    peer = LogisticRegression(alpha=8, l1_ratio=1, solver="newton-cd", fit_intercept=False)
    expected = peer.fit(X, y, counts).coef_[0]
    found = logistic_lasso(sparse.csr_array(X), y, counts, np.zeros(300), 8)
    np.testing.assert_allclose(found, expected, atol=5e-3)
    assert 0 < np.count_nonzero(found) == np.count_nonzero(expected) < 12


def test_the_shipped_weights_are_few_and_all_name_features(cipher, encoder):
    aligner, text = Aligner(encoder=encoder), cipher[0][:3]
    found = aligner._candidates(text, aligner._runs(text)[0][1])
    names = [name for weights in shipped_passes() for name in weights]
    assert 0 < len(names) <= 60
    assert set(names) <= set(link_features(found, found.evidence["start"][0]))


def test_an_encoder_needs_no_corpus(cipher, encoder):
    text, links = (part[:5] for part in cipher)
    for aligner in (Aligner(encoder=encoder), Aligner(encoder=encoder).fit(text)):
        found = aligner.align(text)
        assert list(found.links) == list(links)
        assert ((found.probabilities > 0.5) & (found.probabilities <= 1)).all()
        shifted = aligner.align(text.source[1:], text.target[:-1])
        assert shifted.scores.max() < found.scores.min()


def test_a_pair_does_not_depend_on_its_company_or_its_direction(particles, encoder):
    aligner, text = Aligner(encoder=encoder), particles[0][:30]
    together = aligner.align(text, threshold=0)
    assert [aligner.align(text[[n]], threshold=0)[0] for n in range(30)] == list(together)
    assert list(aligner.align(text.swapped()).links.swapped()) == list(aligner.align(text).links)


def test_empty_pairs_and_words_with_no_vector_keep_their_places(cipher, encoder):
    (source, target), links = (part[0] for part in cipher)
    aligner = Aligner(encoder=encoder)
    found = aligner.align(["", ["\u200b", *source], "a"], ["b", target, ""]).links
    assert found[0] == found[2] == []
    assert [(i - 1, j) for i, j in found[1] if i] == links
    assert list(aligner.align([""], [""]).links) == [[]]
    assert len(aligner.align([], [])) == 0


@pytest.mark.parametrize("has_encoder", [False, True])
def test_gold_teaches_a_convention_that_a_saved_model_keeps(
    particles, encoder, has_encoder, tmp_path
):
    (text, gold), name = particles, encoder if has_encoder else None
    before = Aligner(encoder=name).fit(text).align(text)
    aligner = Aligner(encoder=name).fit(text, gold=gold[:40])
    after = aligner.align(text)
    errors = [score_links(found.links[40:], gold[40:]).aer for found in (before, after)]
    assert errors[1] < 0.02 and errors[0] > 0.08
    aligner.save(tmp_path / "model")
    assert list(Aligner.load(tmp_path / "model").align(text)) == list(after)
    assert list(aligner.fit(text).align(text)) == list(before)


def test_a_pair_with_no_gold_link_teaches_nothing(particles):
    text, gold = particles
    plain, padded = (
        Aligner().fit(text, gold=links).align(text[:50])
        for links in ((gold[:20], gold[:20]), [*gold[:20], [], []])
    )
    assert list(plain) == list(padded)


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ([[(0, 0)], [(0, 99)]], "gold, line 2: link 0-99"),
        ([[(0, 0)]] * 401, "401 lines but the text has 400"),
        ([[], []], "no sure link"),
        ("gold.align", "read_gold"),
    ],
)
def test_gold_that_does_not_fit_is_refused(cipher, gold, cause):
    with pytest.raises(ValueError, match=cause):
        Aligner().fit(cipher[0], gold=gold)


def test_an_encoder_joins_a_saved_model_unless_gold_was_learned_without(cipher, encoder, tmp_path):
    (text, links), path = cipher, tmp_path / "model"
    Aligner().fit(text).save(path)
    expected = Aligner(encoder=encoder).fit(text).align(text[:20])
    assert list(Aligner.load(path, encoder).align(text[:20])) == list(expected)
    Aligner(encoder=encoder).save(path)
    assert list(Aligner.load(path).align(text[:5]).links) == list(links[:5])
    Aligner().fit(text, gold=links[:5]).save(path)
    with pytest.raises(ValueError, match="without an encoder"):
        Aligner.load(path, encoder)


def test_the_command_streams_what_it_does_not_train_on(
    particles, encoder, tmp_path, monkeypatch, capsys
):
    text, gold = particles
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("alignlib.cli.align.STREAMED_PAIRS", 70)
    monkeypatch.setattr("alignlib.alignment.aligner.ENCODER_TRAINING_PAIRS", 210)
    Path("text").write_text("".join(f"{' '.join(s)} ||| {' '.join(t)}\n" for s, t in text))
    Path("gold").write_text(format_links(gold[:30]))
    for name, option in [(None, []), (encoder, ["--encoder", encoder])]:
        expected = format_links(Aligner(encoder=name).fit(text, gold=gold[:30]).align(text).links)
        assert main(["align", "text", "--gold", "gold", "--save", "model", *option]) == 0
        assert capsys.readouterr().out == expected
        assert main(["align", "text", "--model", "model"]) == 0
        assert capsys.readouterr().out == expected
    assert main(["align", "text", "--gold", "gold", "--model", "model"]) != 0


def test_without_the_extra_its_name_is_given(write):
    script = "import sys; sys.modules['torch'] = None; from alignlib.cli import main; exit(main())"
    command = [sys.executable, "-c", script, "align", write("a", "a ||| b\n"), "--encoder", "any"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and '".[encoder]"' in done.stderr and "Traceback" not in done.stderr
