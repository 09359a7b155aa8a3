"""`alignlib data`, against a loopback server with archives laid out like the real ones."""

import hashlib
import io
import socket
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from alignlib.cli import main
from alignlib.corpus import data_folder, download, load_corpus, load_translation_corpus


def content(member):
    if member.endswith(".sgm"):
        segments = "".join(f'<seg id="{n}"> Test {n}, "quoted". </seg>\n' for n in (1, 2, 3))
        return f'<srcset>\n<doc docid="d">\n<p>\n{segments}</p>\n</doc>\n</srcset>\n'
    first = "" if member.endswith(".en") else "No partner."
    return f"{first}\n" + "".join(f"Line {n},\rin {member[-2:].upper()}!\n" for n in range(9))


def archive_of(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for member in ["training/other.es", *sorted(members)]:
            entry, data = tarfile.TarInfo(member), content(member).encode()
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


@pytest.fixture(autouse=True)
def origin(tmp_path, monkeypatch):
    """Serve every archive from loopback, and point the recipes there."""
    monkeypatch.setenv("ALIGNLIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    recipes = {name: download.origins(name) for name in ("news-de-en", "europarl-fr-en")}
    members = {}
    for part in (part for parts in recipes.values() for part in parts):
        members.setdefault(urlsplit(part.url).path, set()).update(part.members)
    archives = {path: archive_of(held) for path, held in members.items()}
    state = SimpleNamespace(requests=[], fault=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            body = archives[self.path]
            self.send_response(404 if state.fault == "gone" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write({"cut": body[:50], "changed": body[::-1]}.get(state.fault, body))

        def log_message(self, *_):
            pass

    def local(part):
        path = urlsplit(part.url).path
        algorithm = part.checksum.partition(":")[0]
        return replace(
            part,
            url=f"http://127.0.0.1:{state.port}{path}",
            checksum=f"{algorithm}:{hashlib.new(algorithm, archives[path]).hexdigest()}",
            rows=part.rows and ((7, 9) if part.rows[0] else (0, 5)),
        )

    monkeypatch.setattr(download, "origins", lambda name: list(map(local, recipes[name])))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        state.port = server.server_port
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield state
        server.shutdown()


def corpora():
    return sorted(path.name for path in data_folder().iterdir() if path.name != "downloads")


def test_both_corpora_are_built_once(origin, capsys):
    assert main(["data"]) == 0
    assert "100%" in capsys.readouterr().err
    news, europarl = load_corpus(), load_translation_corpus()
    assert news.train[0] == (
        ["line", "0", ",", "in", "en", "!"],
        ["line", "0", ",", "in", "de", "!"],
    )
    assert news.test.source[2] == ["test", "3", ",", '"', "quoted", '"', "."]
    assert (news.name, len(news.train), news.links) == ("news-de-en", 5, None)
    assert europarl.dev[0] == (
        ["line", "7", ",", "in", "fr", "!"],
        ["line", "7", ",", "in", "en", "!"],
    )
    assert len(europarl.out_of_domain) == 3
    assert main(["data"]) == 0
    assert len(origin.requests) == len(set(origin.requests)) == 4


def test_one_corpus_at_a_time(origin, capsys):
    assert main(["data", "news-de-en"]) == 0
    assert corpora() == ["news-de-en"]
    assert main(["data", "--list"]) == 0
    assert "europarl-fr-en\tabsent" in capsys.readouterr().out
    assert not any("europarl" in path for path in origin.requests)


def test_unknown_name(origin, capsys):
    assert main(["data", "news-de-en", "klingon"]) == 1
    assert "'europarl-fr-en'" in capsys.readouterr().err
    assert not origin.requests


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "it broke"), ("changed", "checksum"), ("gone", "HTTP 404")]
)
def test_a_failed_download_leaves_nothing(origin, capsys, fault, message):
    origin.fault = fault
    assert main(["data", "news-de-en"]) == 1
    assert message in capsys.readouterr().err
    assert not [path for path in data_folder().rglob("*") if path.is_file()]
    origin.fault = None
    assert main(["data", "news-de-en"]) == 0


def test_offline(origin, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        origin.port = closed.getsockname()[1]
        assert main(["data"]) == 1
    assert "try again when you are online" in capsys.readouterr().err
    assert corpora() == []


def test_an_interrupted_build_leaves_nothing(monkeypatch):
    def interrupt(lines, language):
        if language == "de":
            raise KeyboardInterrupt
        return tokenize(lines, language)

    tokenize = download.tokenize
    monkeypatch.setattr(download, "tokenize", interrupt)
    assert main(["data", "news-de-en"]) == 130
    assert corpora() == []


def test_a_damaged_archive_on_disk_is_fetched_again(origin):
    (downloads := data_folder() / "downloads").mkdir(parents=True)
    (downloads / "wmt09-test.tgz").write_bytes(b"half")
    assert main(["data", "news-de-en"]) == 0
    assert "/wmt09/test.tgz" in origin.requests


def test_train_holds_no_dev_or_test_sentence(origin, monkeypatch):
    def pairs(part, paths):
        copies = [("TEST one.", "a"), ("b", "Prüfung  eins"), ("Train.", "c"), ("Train.", "d")]
        return iter(copies if part.rows else [("Test one .", "Prüfung eins.")])

    monkeypatch.setattr(download, "_pairs", pairs)
    assert main(["data", "news-de-en"]) == 0
    assert list(load_corpus().train.target) == [["c"], ["d"]]
