"""The rules of TMX and PO, and the formats that are not read."""

import pytest

from alignlib.corpus import read_parallel
from alignlib.formats.parallel import PairReader

ARABIC = "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5"
CAR = {"en": "car", "de": "Auto"}


def tmx(*units, source="en", unit="", encoding="UTF-8"):
    body = "".join(
        f"\n<tu{unit}>"
        + "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in sides.items())
        + "</tu>"
        for sides in units
    )
    head = f'<?xml version="1.0" encoding="{encoding}"?>\n<tmx><header srclang="{source}"/>'
    return f"{head}<body>{body}\n</body></tmx>\n"


def po(body, language="de", charset="UTF-8", more=""):
    fields = f"Content-Type: text/plain; charset={charset}\\nLanguage: {language}\\n{more}"
    return f'msgid ""\nmsgstr "{fields}"\n\n{body}'


@pytest.fixture
def read(write):
    def pairs(name, content, **options):
        text = read_parallel(write(name, content), **options)
        return [(" ".join(source), " ".join(target)) for source, target in text]

    return pairs


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        *((c, "a b") for c in ('<ph type="lb"/>', "<ph>&lt;br/&gt;</ph>", r"<ph>\tab </ph>")),
        *((c, "a b") for c in ("<ut>&amp;nbsp;</ut>", '<ph x="1"/>', "<ept>&lt;/li&gt;</ept>")),
        *((c, "ab") for c in ("<bpt>&lt;b&gt;</bpt>", "<ph>&amp;shy;</ph>", '<ept i="1"/>')),
    ],
)
def test_codes_for_white_space_part_words(read, code, expected):
    assert read("a.tmx", tmx({"en": f"a{code}b", "de": "c"})) == [(expected, "c")]


def test_a_units_srclang_beats_the_headers(read):
    for source in ("*all*", "en"):
        assert read("a.tmx", tmx(CAR, source=source, unit=' srclang="DE"')) == [("Auto", "car")]
    both = tmx(CAR, CAR, source="*all*", unit=' srclang="en"').replace('"en">', '"de">', 1)
    with pytest.raises(ValueError, match="--languages"):
        read("a.tmx", both)


def test_varieties_are_never_mixed(read, write):
    content = tmx({"en": "bus", "pt-BR": "ônibus"}, {"EN": "train", "pt_PT": "comboio"})
    for languages in (None, ("en", "pt"), ("en", "fr")):
        with pytest.raises(ValueError, match="--languages"):
            read("a.tmx", content, languages=languages)
    assert read("a.tmx", content, languages=("pt-PT", "en")) == [("", "bus"), ("comboio", "train")]
    notes = PairReader(write("a.tmx", content), languages=("en", "pt-BR")).notes
    assert notes[1].endswith("a side is empty in the units at line 4")


@pytest.mark.parametrize(
    ("declared", "saved", "given"),
    [
        ("Shift_JIS", "shift_jis", None),
        ("GB18030", "gb18030", None),
        ("UTF-16", "utf-16-be", None),
        ("UTF-8", "utf-8-sig", None),
        ("UTF-8", "utf-8", "cp1252"),
        ("UTF-8", "euc-jp", "euc-jp"),
        ("utf-16", "utf-8", "utf-8"),
    ],
)
def test_tmx_encodings(read, declared, saved, given):
    content = tmx({"en": "car", "ja": "車"}, encoding=declared).encode(saved)
    assert read("a.tmx", content, encoding=given) == [("car", "車")]


def test_a_memory_on_one_long_line(read):
    assert read("a.tmx", tmx(*[CAR] * 12_000).replace("\n", "")) == [("car", "Auto")] * 12_000


@pytest.mark.parametrize(
    ("charset", "word"), [("CP1251", "файл"), ("ISO-8859-15", "cœur"), ("Shift_JIS", "表")]
)
def test_po_declares_its_charset(read, charset, word):
    content = po(f'msgid "a"\nmsgstr "{word}"\n', charset=charset).encode(charset)
    assert read("a.po", content) == [("a", word)]


@pytest.mark.parametrize(
    "body",
    [
        '#checked\nmsgid "car"\nmsgstr "Auto"\n',
        'msgid\n"car"\nmsgstr\n\n"Au"\n"to"\n',
        'msgid "car" # ours\nmsgstr "Auto" # "fine"\n',
        'msgid"car" msgstr\t"Au" "to"\n',
        '#, fuzzy\n#~| msgid "a"\n#~ msgid "b"\n#~ msgstr "c"\n\nmsgid "car"\nmsgstr "Auto"\n',
        '#,fuzzy\nmsgid "a"\nmsgstr "b"\n#| msgid "x"\nmsgctxt "#1"\nmsgid "car"\nmsgstr "Auto"\n#',
    ],
)
def test_all_that_msgfmt_accepts(read, body):
    assert read("a.po", po(body)) == [("car", "Auto")]


@pytest.mark.parametrize(
    ("language", "rule", "count", "expected"),
    [("ar", ARABIC, 6, "13"), ("ar", "", 6, "13"), ("ja", "0", 1, "00"), ("xx", "n==1", 2, "10")],
)
def test_plural_forms(read, language, rule, count, expected):
    forms = "".join(f'msgstr[{form}] "{form}"\n' for form in range(count))
    more = rule and f"Plural-Forms: nplurals={count}; plural={rule};"
    content = po(f'msgid "file"\nmsgid_plural "files"\n{forms}', language, more=more)
    assert read("a.po", content) == list(zip(("file", "files"), expected, strict=True))


def test_languages_in_a_catalogue(read):
    content = po('msgid "bus"\nmsgstr "ônibus"\n', "pt_BR")
    assert read("a.po", content, languages=("pt", "en")) == [("ônibus", "bus")]
    for languages in (("en", "pt-PT"), ("fr", "en")):
        with pytest.raises(ValueError, match="into pt-BR, which is not --languages"):
            read("a.po", content, languages=languages)


def test_skipped_messages_are_named(write):
    body = 'msgid "a"\nmsgstr ""\n\nmsgid "b"\nmsgstr "c"\n\n#, fuzzy\nmsgid "d"\nmsgstr "e"\n'
    assert PairReader(write("a.po", po(body))).notes[0].endswith("at line 4, 10")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.xlsm", "", "a workbook"),
        ("a.csv", b"PK\x03\x04\x14\x00", "a workbook"),
        ("a.sdlxliff", "", "XLIFF"),
        ("a.xml", '\ufeff<?xml version="1.0"?>\n<xliff version="1.2">', "XLIFF"),
        ("a.jsonl.gz", "", "JSON"),
        ("a.txt", '[\n\t{\n\t\t"en": "a",\n', "JSON"),
    ],
)
def test_formats_that_are_not_read_are_named(write, name, content, kind):
    path = write(name, content)
    for paths in ([path], [path, path]):
        with pytest.raises(ValueError, match=f"{name} is {kind}.*not read"):
            read_parallel(*paths)
