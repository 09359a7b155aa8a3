"""Headers, columns and quotation marks in TSV and CSV, and the tables that we write."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.corpus import read_parallel
from alignlib.formats.parallel import PairReader
from alignlib.formats.spreadsheets import csv_text, start_table, write_rows

BODY = "the house,das Haus\nthe small book,das kleine Buch\n"
PAIRS = [("the house", "das Haus"), ("the small book", "das kleine Buch")]


@pytest.fixture
def read(write):
    def pairs(content, name="a.csv", **options):
        text = read_parallel(write(name, content), **options)
        return [(" ".join(source), " ".join(target)) for source, target in text]

    return pairs


@pytest.mark.parametrize(
    "header",
    [
        *("English (United States),German (Germany)", "English,Chinese (Simplified)"),
        *("English,Русский", "English,中文", "english,filipino", "Anglais,Allemand", "de,fr"),
        *("eng,deu", "eng_Latn,swh_Latn", "en-US,en-GB", "sr-Latn,sr_Cyrl", "EN,es-419"),
        *("msgid,msgstr", "Source (en),Target (de)", "text_en,text_de", "English,Translation"),
        *("source_text,target_text", "Source: English,Target: German", "sentence.en,sentence.de"),
    ],
)
def test_a_header_names_two_languages_or_the_two_sides(read, header):
    assert read(f"{header}\n{BODY}") == PAIRS


@pytest.mark.parametrize(
    "content",
    [
        "English,Chinese (Simplified),Source\nthe house,das Haus,europarl\n",
        "Reference,English,Deutsch (Schweiz)\nR-1,the house,das Haus\n",
        "Nr;English;German\n1;the house;das Haus\n",
        "ID,en,de\nkey_a,the house,das Haus\n",
        "Source language,Target language,Source,Target\nen,de,the house,das Haus\n",
        "Source,Target,Notes\nthe house,das Haus,English\n",
    ],
)
def test_other_columns_are_passed_over(read, content):
    assert read(content) == PAIRS[:1]


@pytest.mark.parametrize(
    "content",
    [
        "Nr;Text;Übersetzung\n1;the house;das Haus\n",
        "ID,Text\n1,the house\n",
        "ID,English\nkey_a,the house\n",
        "1,the house\n2,the book\n",
        "eng,deu,The house.,Das Haus.\neng,deu,The book.,Das Buch.\n",
        "English,Elvish,Source\nthe house,i mar,news\n",
        "Source,English,Translation\nnews,the house,das Haus\n",
        "English,Source\nthe house,news\n",
        "en,de,de\nthe house,das Haus,das Heim\n",
        "Glossary,2024-05-01\nEnglish,German\n" + BODY,
        *(f"{row}\n{BODY}" for row in ("Text,Übersetzung", "input,output", "Column 1,Column 2")),
        *(f"{row}\n{BODY}" for row in ("col_a,col_b", "en,Übersetzung", "原文,译文", "0,1")),
        *(f"{row}\nhouse,Haus\nbook,Buch\n" for row in ("Term,Begriff", "it,es", "to,zu")),
        "source,Quelle\nhouse,Haus\n",
    ],
)
def test_what_is_ambiguous_is_refused(read, content):
    with pytest.raises(ValueError, match="--header|--columns|--languages"):
        read(content)


@pytest.mark.parametrize(
    "first",
    [
        "house,Haus",
        "cat,gat",
        "the,der",
        "no,non",
        "in,en",
        "original,Original",
        "German,Deutsch",
        "Go.,Geh.",
    ],
)
def test_a_word_list_keeps_its_first_pair(read, first):
    assert read(f"{first}\nbook,Buch\nit,es\n")[0] == tuple(first.split(","))


def test_options_settle_what_is_ambiguous(read):
    assert read("Text,Übersetzung\n" + BODY, header=True) == PAIRS
    assert read("Glossary,2024\nEnglish,German\n" + BODY, header=True) == PAIRS
    assert read("Glossary,2024\nours,theirs\n" + BODY, columns=("ours", "theirs")) == PAIRS
    assert read("it,es\nhouse,Haus\n", header=False)[0] == ("it", "es")
    assert read("it,es\ncane,perro\n", languages=("es", "it")) == [("perro", "cane")]
    assert read("en,id\nhouse,rumah\n", languages=("en", "id")) == [("house", "rumah")]


@pytest.mark.parametrize("header", ["", "en,de\n", "en,de,note\n"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("noted", PAIRS)
def test_a_further_column_on_some_rows(read, header, delimiter, noted):
    content = header + BODY.replace(f"{noted[1]}\n", f"{noted[1]},check this\n")
    assert read(content.replace(",", delimiter), "a.tsv" if delimiter == "\t" else "a.csv") == PAIRS


@pytest.mark.parametrize(
    "row", ["yes, thanks,ja danke", "yes thanks,ja, danke", "it costs 1,000,es kostet 1000"]
)
@pytest.mark.parametrize("header", ["", "en,de\n", "en,de,note\n"])
def test_an_unquoted_comma_is_refused(read, header, row):
    with pytest.raises(ValueError, match="quote text that holds ','"):
        read(f"{header}{BODY}{row}\n")


@pytest.mark.parametrize("delimiter", ";\t")
def test_commas_in_every_row_are_not_the_delimiter(read, delimiter):
    pairs = [("I think that", "Ich denke, dass"), ("Yes thanks", "Ja, danke")]
    assert read("".join(f"{a}{delimiter}{b}\n" for a, b in pairs)) == pairs


@pytest.mark.parametrize(
    "rows",
    [
        [('"I came.', "„Ich kam."), ("It was open.", "Es war offen."), ('Late."', "Spät.“")],
        [("I came.", '"Ich kam.'), ('Late."', "Spät."), ("He left.", "Er ging."), ("Go.", "Geh.")],
        [("I came.", '"Ich kam.'), ("Late.", 'Spät."')],
        [('"I came.', 'Ich kam."'), ("Late.", "Spät.")],
        [('"I came."', "„Ich kam.“"), ("Late.", "Spät.")],
    ],
)
@pytest.mark.parametrize("note", ["", "\tnote"])
def test_quotations_in_plain_tsv_are_text(read, rows, note):
    assert read("\n".join(map("\t".join, rows)) + note, "a.tsv") == rows


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        (("en", "zh-CN"), ("a", "b")),
        (("zh_TW", "English"), ("c", "a")),
        (("eng", "zh-Hant"), ("a", "c")),
        (("en-GB", "Portuguese"), ("a", "d")),
    ],
)
def test_languages_choose_direction_and_variety(read, languages, expected):
    assert read("en,Chinese (Simplified),zh-TW,pt-BR\na,b,c,d\n", languages=languages) == [expected]


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        (("en", "fr"), "has no fr"),
        (("en", "pt-PT"), "has no pt-PT"),
        (("en", "zh"), "more than one kind of zh"),
        (("en", "English"), "names en twice"),
    ],
)
def test_languages_that_are_absent_or_unclear(read, languages, message):
    with pytest.raises(ValueError, match=message):
        read("en,zh-CN,zh-TW,pt-BR\na,b,c,d\n", languages=languages)


def test_the_choice_is_said_in_one_line(write):
    (note,) = PairReader(write("a.csv", 'Terms\nNr,"Target\ntext",Source\n1,b,a\n')).notes
    assert note.endswith(
        "the header is line 2, under a title (line 1); "
        "source is column 3 (Source), target is column 2 (Target text)"
    )


@given(st.lists(st.tuples(st.text('a"\t\n,; ', min_size=1).map("x{}".format), st.integers(-9, 9))))
def test_written_tables_read_back(rows):
    for name in ("a.tsv", "a.csv"):
        stream = io.StringIO()
        delimiter = start_table(stream, name, ["word", "count"])
        write_rows(stream, rows, delimiter)
        back = pd.read_csv(io.BytesIO(stream.getvalue().encode()), sep=delimiter)
        assert list(back.itertuples(index=False)) == rows
        _, *cells = csv.reader(io.StringIO(stream.getvalue()), delimiter=delimiter)
        assert cells == [[word, str(count)] for word, count in rows]


def test_formulas_stay_text_and_numbers_stay_numbers():
    row = ["=1+1", " @a", "+49", "-x", "-", -0.5, float("nan"), None]
    assert csv_text([row]) == "'=1+1,' @a,'+49,'-x,-,-0.5,,\n"
