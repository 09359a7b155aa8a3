import csv
import gzip
import io
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.corpus import read_parallel

PAIRS = [
    ("the house , small", "das Haus ; klein"),
    ('" yes " he said', '" ja " sagte er'),
    ("NA", "null"),
    ("=SUM(A1) <script> $x$ 007", "schön & 猫 1.50"),
]
EXPECTED = [(source.split(), target.split()) for source, target in PAIRS]


def table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


def tmx(units, header='srclang="en"'):
    body = "\n".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in unit.items())
        + "</tu>"
        for unit in units
    )
    return f'<?xml version="1.0"?>\n<tmx><header {header}/><body>\n{body}\n</body></tmx>\n'


def po(pairs):
    quoted = [[side.replace('"', r"\"") for side in pair] for pair in pairs]
    return "".join(f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in quoted)


FILES = {
    "pairs.txt": "".join(f"{s} ||| {t}\n" for s, t in PAIRS),
    "tight.de-en": "".join(f"{s}|||{t}\n" for s, t in PAIRS),
    "plain.tsv": "".join(f"{s}\t{t}\n" for s, t in PAIRS),
    "tabs.txt": "".join(f"{s}\t{t}\n" for s, t in PAIRS),
    "spreadsheet.tsv": table([("English", "Deutsch"), *PAIRS], delimiter="\t"),
    "plain.csv": table(PAIRS),
    "header.CSV": table([("source", "target"), *PAIRS]),
    "codes.csv": table([("en-US", "de_DE"), *PAIRS], quoting=csv.QUOTE_ALL),
    "semicolons.csv": table([("Source text", "Target text"), *PAIRS], delimiter=";"),
    "titled.csv": table([("My glossary", ""), ("", ""), ("English (UK)", "de"), *PAIRS]),
    "hint.csv": "sep=;\n" + table(PAIRS, delimiter=";"),
    "padded.csv": table([(*pair, "", "") for pair in PAIRS]) + "\n\n",
    "keyed.csv": table([("id", "target", "source"), *((7, t, s) for s, t in PAIRS)]),
    "indexed.csv": table([("", "src_text", "tgt_text"), *((0, *pair) for pair in PAIRS)]),
    "memory.tmx": tmx([{"de-DE": escape(t), "EN-us": escape(s)} for s, t in PAIRS]),
    "messages.po": po(PAIRS),
}
SAVES = {
    "clean": lambda name, text: (name, text),
    "windows": lambda name, text: (name, "\ufeff" + text.replace("\n", "\r\n")),
    "no final newline": lambda name, text: (name, text.rstrip("\n")),
    "gzip": lambda name, text: (name + ".gz", gzip.compress(text.encode())),
    "odd spaces": lambda name, text: (name, text.replace("the house", "the \xa0\u2028\x85house")),
    "lone cr": lambda name, text: (name, text.replace("the house", "the\rhouse")),
    "decomposed": lambda name, text: (name, text.replace("ö", "o\u0308")),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", FILES)
def test_one_file_reads_as_two(write, name, save):
    assert list(read_parallel(write(*SAVES[save](name, FILES[name])))) == EXPECTED


@pytest.mark.parametrize("save", SAVES)
def test_two_files(write, save):
    sides = ["".join(f"{line}\n" for line in side) for side in zip(*PAIRS, strict=True)]
    paths = [write(*SAVES[save](name, side)) for name, side in zip("ab", sides, strict=True)]
    assert list(read_parallel(*paths)) == EXPECTED


def test_unequal_line_counts(write):
    with pytest.raises(ValueError, match=r"a\.en has 2 lines but .*a\.de has 3"):
        read_parallel(write("a.en", "a\nb\n"), write("a.de", "a\nb\nc\n"))


def test_separator_is_a_word_in_two_files(write):
    assert read_parallel(write("a", "x ||| y"), write("b", "|||"))[0] == (
        ["x", "|||", "y"],
        ["|||"],
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "a |||\n\n||| b\n"), ("a.tsv", "a\t\n\n\tb\n"), ("a.csv", "a,\n,\n,b\n")],
)
def test_empty_sides_keep_their_rows(write, name, content):
    assert list(read_parallel(write(name, content))) == [(["a"], []), ([], []), ([], ["b"])]


@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "a.csv", "a.po"])
def test_empty_file(write, name):
    assert len(read_parallel(write(name, ""))) == 0


def test_a_long_sentence_is_read_whole(write):
    text = read_parallel(write("a.txt", "a ||| b\n" + "w " * 2000 + "||| v\nc ||| d\n"))
    assert text.source.lengths.tolist() == [1, 2000, 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a ||| b\nc d\n", r"a.txt, line 2: expected one \|\|\| separator, found 0"),
        ("a.txt", "a ||| b\nc ||| d ||| e\n", "line 2: .*found 2"),
        ("a.tsv", "a\tb\nc\n", "line 2: expected 2 columns, found 1"),
        ("a.csv", 'a,"b\nb"\nc,d\ne, f,g\n', "line 4: expected 2 columns, found 3"),
        ("a.csv", 'a,b\nc,"d\ne,f\n', "line 2: a cell is badly quoted"),
        ("a.csv", "1,a,b\n2,c,d\n", "line 1: found 3 columns; choose two with --columns"),
        ("a.csv", "en,de,fr\na,b,c\n", "--columns"),
        ("a.tmx", "<tmx>\n<body>\n</tmx>", "a.tmx, line 3: not well-formed"),
        ("a.tmx", "<html/>", "no TMX translation units"),
        ("a.tmx", tmx([{"en": "a", "de": "b", "fr": "c"}]), "en, de, fr.*--languages"),
        ("a.po", 'msgid "a"\nmsgstr "b"\n\nnonsense here\n', "a.po, line 4: not valid PO"),
        ("a.po", 'msgid "a"\nmsgstr "b"\n\nmsgid "c"\nmsgstr "cut of', "line 5: not valid PO"),
        ("a.xlsx", b"PK\x03\x04\x14\x00\x00\x00", "a.xlsx is a workbook; save it as CSV"),
    ],
)
def test_refusals(write, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_parallel(write(name, content))


def test_columns_and_header_can_be_chosen(write):
    path = write("a.csv", "key,ours,theirs\n1,a,b\n")
    assert list(read_parallel(path, columns=("Theirs", "ours"))) == [(["b"], ["a"])]
    assert list(read_parallel(path, columns=(2, 3), header=True)) == [(["a"], ["b"])]
    assert len(read_parallel(write("b.csv", "en,de\na,b\n"), header=False)) == 2
    with pytest.raises(ValueError, match="no column 'mine'"):
        read_parallel(path, columns=("mine", "ours"))


def test_languages_choose_the_columns_that_they_name(write):
    path = write("a.csv", "English,German,fr\na,b,c\n")
    assert list(read_parallel(path, languages=("fr", "en"))) == [(["c"], ["a"])]


@pytest.mark.parametrize(
    "first", ["English,Englisch", "Hi.,No.", "yes,ja", "no,non", "it is,es ist"]
)
def test_a_first_pair_is_not_taken_for_a_header(write, first):
    assert len(read_parallel(write("a.csv", f"{first}\ncat,Katze\n"))) == 2


def test_tokenised_quotes_in_plain_tsv_are_text(write):
    assert read_parallel(write("a.tsv", '" yes "\t" ja "\n'))[0][0] == ['"', "yes", '"']


def test_any_spreadsheet_cells_survive(write):
    cell = st.text('xy ,;"\n\t', max_size=6).map(lambda text: f"q{text}")

    @given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t"))
    def check(pairs, delimiter):
        name = "a.tsv" if delimiter == "\t" else "a.csv"
        path = write(name, table([("source", "target"), *pairs], delimiter=delimiter))
        assert list(read_parallel(path)) == [(s.split(), t.split()) for s, t in pairs]

    check()


def test_tmx_markup_languages_and_gaps(write):
    marked = (
        "a <bpt i='1'>&lt;b&gt;</bpt>big<ept i='1'>&lt;/b&gt;</ept> <hi>red</hi><ph>{1}</ph> car"
    )
    content = tmx([{"en": marked, "de": "Auto", "fr": "voiture"}, {"en": "alone"}])
    path = write("a.tmx", content.replace('"1.0"', '"1.0" encoding="UTF-16"').encode("utf-16"))
    assert list(read_parallel(path, languages=("fr", "en"))) == [
        (["voiture"], ["a", "big", "red", "car"]),
        ([], ["alone"]),
    ]


def test_tmx_does_not_read_other_files(write):
    other = write("other.txt", "private")
    doctype = f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{other.as_uri()}">]><tmx>'
    with pytest.raises(ValueError, match="not well-formed"):
        read_parallel(write("a.tmx", tmx([{"en": "&e;", "de": "b"}]).replace("<tmx>", doctype)))


def test_po_keeps_only_finished_translations(write):
    content = r"""msgid ""
msgstr "Language: fr\n"

#, fuzzy
msgid "guess"
msgstr "devine"

msgid "untranslated"
msgstr ""

#. Default: "The \"state\""
msgid "label_state"
msgstr "L'"
"état"

msgid "file"
msgid_plural "files"
msgstr[0] "fichier"
msgstr[1] "fichiers"

#~ msgid "old"
#~ msgstr "vieux"
"""
    assert list(read_parallel(write("a.po", content), tokenize=True, lowercase=True)) == [
        (["the", '"', "state", '"'], ["l'", "état"]),
        (["file"], ["fichier"]),
        (["files"], ["fichiers"]),
    ]


def test_po_in_a_legacy_encoding(write):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1\\n"\n\n'
    path = write("a.po", (header + po([("summer", "été")])).encode("latin-1"))
    assert list(read_parallel(path)) == [(["summer"], ["été"])]
    assert list(read_parallel(path, encoding="latin-1")) == [(["summer"], ["été"])]


@pytest.mark.parametrize(
    "names", [("a.en", "a.fr"), ("my_text.txt", "a.fr.txt"), ("fr-en.src", "French.txt")]
)
def test_names_give_the_tokeniser_its_languages_or_else_english(write, names):
    text = read_parallel(write(names[0], "It's."), write(names[1], "C'est."), tokenize=True)
    assert text[0] == (["It", "'s", "."], ["C'", "est", "."])


@pytest.mark.parametrize("bad", [{"format": "xls"}, {"languages": "en"}, {"columns": (1, 2, 3)}])
def test_bad_arguments_are_named(write, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        read_parallel(write("a.csv", "a,b\n"), **bad)
