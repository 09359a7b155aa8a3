import pytest

from alignlib.display import downloads


@pytest.fixture(autouse=True)
def fresh_page(monkeypatch):
    """Forget the corpus that an earlier test named."""
    monkeypatch.setattr(downloads.PAGE, "corpus", "")
