import pytest

from tests.examples import ROOT, blocks


def test_the_recipe_gives_the_links_of_one_process(cipher, aligner, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.chdir(tmp_path)
    aligner.save("aligner.npz")
    lines = (f"{' '.join(source)} ||| {' '.join(target)}\n" for source, target in cipher[0])
    (tmp_path / "corpus.txt").write_text("".join(lines))
    page = ROOT / "book" / "reference" / "commands" / "aligning.md"
    (recipe,) = (code for _, code in blocks(page) if "import dask" in code)
    expected, names = [str(found) for found in aligner.align(cipher[0])], {}

    cluster = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(**cluster, timeout=600):
        exec(recipe.replace("16MB", "10kB"), names)
        assert names["bag"].npartitions > 3
        assert names["bag"].compute() == names["frame"].compute()["links"].tolist() == expected
    assert names["link"]([], aligner) == []  # A partition may be empty.
