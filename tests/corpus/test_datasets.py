import gzip
import os
import re

import pytest

from alignlib._support.files import cache_folder
from alignlib.corpus import check_links, load_corpus, load_translation_corpus, own_corpus


def sources(text):
    return {tuple(sentence) for sentence in text.source}


def assert_disjoint(corpus):
    train, dev, test = map(sources, (corpus.train, corpus.dev, corpus.test))
    assert dev and test and train
    assert not (train & dev or train & test or dev & test)


@pytest.mark.parametrize("load", [load_corpus, load_translation_corpus])
def test_samples_are_clean_and_hold_the_papers_lengths(load):
    corpus = load()
    assert corpus.is_sample and corpus.links is None and len(corpus.train) > 2000
    assert_disjoint(corpus)
    for split in (corpus.dev, corpus.test):
        for length in (10, 20):
            assert (abs(split.source.lengths - length) <= 1).sum() >= 10
    for source, target in [*corpus.train, *corpus.dev, *corpus.test]:
        both = " ".join(source + target)
        assert source and target and source != target
        assert both == both.lower() and not re.search("[<>{}$_]", both)
    assert len(sources(corpus.train)) == len(corpus.train)


def test_the_translation_sample_has_another_domain():
    corpus = load_translation_corpus()
    assert corpus.languages == ("French", "English")
    assert len(corpus.out_of_domain) >= 300
    assert not sources(corpus.out_of_domain) & sources(corpus.train)
    assert "notebook" in corpus.out_of_domain.target.words


@pytest.fixture
def files(write):
    """Thirty raw pairs whose one link depends on the row, and their links."""
    english = "".join(f"The cat{n} sleeps, {'well ' * (n % 3)}now.\n" for n in range(30))
    german = "".join(f"Die Katze{n} schläft {'gut ' * (n % 3)}jetzt.\n" for n in range(30))
    links = "".join(f"0-0 {3 + n % 3}-{3 + n % 3}\n" for n in range(30))
    return write("my.en", english), write("my.de", german), write("my.align", links)


def test_the_setting_points_the_book_at_raw_text(files, monkeypatch):
    monkeypatch.setenv("ALIGNLIB_CORPUS", f"{files[0]},{files[1]}")
    corpus = load_corpus()
    assert (corpus.name, corpus.languages) == ("my.en and my.de", ("English", "German"))
    assert not corpus.is_sample and corpus.links is None
    assert len(corpus.train) + len(corpus.dev) + len(corpus.test) == 30
    assert corpus.train.source[0][2:4] == ["sleeps", ","]
    assert_disjoint(corpus)
    assert load_translation_corpus().is_sample


def test_links_follow_their_sentences(files):
    corpus = load_corpus(",".join(map(str, files)))
    check_links(corpus.links, corpus.train)
    assert "my.align" in corpus.links_origin
    for (source, target), links in zip(corpus.train, corpus.links, strict=True):
        assert [(source[i], target[j]) for i, j in links] == [("the", "die"), ("now.", "jetzt.")]


def test_options_in_the_setting(write):
    rows = "".join(f"{n};maison{n} l'été;house{n}\n" for n in range(12))
    path = write("a b.txt", f"key;a;b\n{rows}".encode("cp1252"))
    corpus = load_corpus(f"{path}, format=csv, columns=b:a, languages=en:fr, encoding=cp1252")
    assert corpus.languages == ("English", "French")
    assert corpus.train.target[0][1:] == ["l'", "été"]


def test_paths_are_found_from_the_shells_folder(files, monkeypatch):
    monkeypatch.setenv("PWD", str(files[0].parent))
    assert load_corpus("my.en,my.de").fingerprint == own_corpus(*files[:2]).fingerprint


def test_repeated_empty_and_long_pairs(write):
    rows = [f"a{n} b ||| c{n}" for n in range(10)] * 5 + ["||| c", "w " * 2000 + "||| v"]
    corpus = load_corpus(write("pairs.txt", "\n".join(rows)))
    assert_disjoint(corpus)
    assert (len(corpus.train), len(corpus.dev), len(corpus.test)) == (30, 2, 2)
    assert "over 200 tokens (pair 51-52)" in corpus.description


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("{0},{1},{2},tokenize=yes", "tokenize cannot be used with links"),
        ("{0},{1},colour=red", "corpus option must be one of"),
        ("{0},{1},{2},{2}", "one to three files"),
        ("{0},{1},header=maybe", "header must be one of"),
        ("encoding=utf-8", "one to three files"),
        ("{0},{1},{2},count-from=1", "uses position 0"),
        ("{0},nowhere.de", "nowhere.de"),
        ("europarl-fr-en", "alignlib data europarl-fr-en"),
    ],
)
def test_bad_settings(files, setting, message):
    with pytest.raises((ValueError, OSError), match=message):
        load_corpus(setting.format(*files))


def test_too_small_a_corpus(write):
    with pytest.raises(ValueError, match="at least 10 different pairs"):
        load_corpus(write("pairs.txt", "a ||| b\n" * 50))


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Lists the corpora in a cache of this test's own."""
    monkeypatch.setenv("ALIGNLIB_CACHE", str(tmp_path / "cache"))
    return lambda: list(cache_folder().glob("corpora/*"))


def test_the_cache_is_used_and_gives_the_same_corpus(files, stored, monkeypatch):
    built = own_corpus(*files)
    monkeypatch.setattr("alignlib.corpus.own.PairReader", None)
    assert own_corpus(*files).fingerprint == built.fingerprint


def test_an_edit_that_keeps_size_and_time_is_seen(files, stored):
    before, status = own_corpus(*files), files[0].stat()
    files[0].write_bytes(files[0].read_bytes().replace(b"cat", b"dog"))
    os.utime(files[0], ns=(status.st_atime_ns, status.st_mtime_ns))
    after = own_corpus(*files)
    assert after.fingerprint != before.fingerprint
    assert after.train.source[0][1].startswith("dog")
    assert len(stored()) == 1


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_off_cache_file_is_not_trusted(files, stored, kept):
    built = own_corpus(*files)
    (path,) = stored()
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    assert own_corpus(*files).fingerprint == built.fingerprint


def test_no_cache_can_be_written(files, monkeypatch):
    monkeypatch.setenv("ALIGNLIB_CACHE", str(files[0] / "not a folder"))
    assert len(own_corpus(*files).train) == 25


def test_a_named_corpus_is_preferred_and_its_folder_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("ALIGNLIB_DATA", str(tmp_path))
    (folder := tmp_path / "news-de-en").mkdir()
    for name in (f"{split}.{code}" for split in ("train", "dev", "test") for code in ("en", "de")):
        (folder / f"{name}.gz").write_bytes(gzip.compress(f"{name} x\n".encode()))
    (folder / "train.en-de.align.gz").write_bytes(gzip.compress(b"0-1\n"))
    corpus = load_corpus()
    assert corpus.test[0] == (["test.en", "x"], ["test.de", "x"])
    assert (list(corpus.links), corpus.links_origin) == ([[(0, 1)]], "GIZA++")
    assert len(list(tmp_path.rglob("*"))) == 8


def test_real_news_corpus(real_data, monkeypatch):
    monkeypatch.setenv("ALIGNLIB_DATA", str(real_data))
    corpus = load_corpus()
    assert (len(corpus.dev), len(corpus.test)) == (2051, 2525)
    assert len(corpus.links) == len(corpus.train) > 70_000


def test_a_flipped_bit_in_the_cache_is_not_trusted(files, stored):
    built = own_corpus(*files)
    (path,) = stored()
    path.write_bytes(path.read_bytes().replace(b"cat", b"bat"))
    assert own_corpus(*files).fingerprint == built.fingerprint


def test_a_change_to_the_readers_empties_the_cache(files, stored, monkeypatch):
    own_corpus(*files)
    before = stored()
    monkeypatch.setattr("alignlib.corpus.cache._CODE", "edited")
    own_corpus(*files)
    assert len(stored()) == 1 and stored() != before
