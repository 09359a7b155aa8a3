import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, gold links and other tools' outputs."""
    folder = os.environ.get("ALIGNLIB_TEST_DATA")
    if not folder:
        pytest.skip("set ALIGNLIB_TEST_DATA to run the real-data tests")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def own_folders(request, tmp_path_factory, monkeypatch):
    """Keep tests out of the user's cache and data. Browser tests share the build's."""
    if request.node.get_closest_marker("browser"):
        return
    monkeypatch.setenv("ALIGNLIB_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("ALIGNLIB_DATA", str(tmp_path_factory.getbasetemp() / "data"))
    monkeypatch.delenv("ALIGNLIB_CORPUS", raising=False)


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, exactly as given, and return the path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
