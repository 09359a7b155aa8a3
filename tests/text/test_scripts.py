"""Scripts without spaces, and where tokens stand in their line."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignlib.corpus import ParallelText, read_parallel, tokenize, tokens_of
from alignlib.text.offsets import token_spans
from alignlib.text.scripts import check_segmented

UNSEGMENTED = [
    ("I love you", "我爱你"),
    ("open the file", "ファイルを開く"),
    ("I like green tea", "ฉันชอบชาเขียว"),
    ("use Python 3 to open the file", "使用 Python 3 打开这个文件夹里的文件"),
    ("新しいファイルを保存してから閉じてください", "保存新文件"),
]
SEGMENTED = [
    ("I love you", "我 爱 你"),
    ("computer", "コンピューター"),
    ("I like green tea", "ฉัน ชอบ ชา เขียว"),
    ("Beijing is in the People 's Republic of China", "北京 在 中华人民共和国"),
]


@pytest.mark.parametrize("pair", UNSEGMENTED)
def test_unsegmented_text_is_refused_until_tokenised(pair):
    text = ParallelText.from_pairs([pair] * 3)
    for refused in (text, text.swapped()):
        with pytest.raises(ValueError, match="no spaces between its words.*--tokenize"):
            check_segmented(refused)
    check_segmented(ParallelText(tokenize(text.source), tokenize(text.target)))


@pytest.mark.parametrize("pair", SEGMENTED)
def test_segmented_text_and_a_few_stray_lines_pass(pair):
    check_segmented(ParallelText.from_pairs([pair] * 20 + UNSEGMENTED))


def test_real_segmented_chinese_passes(real_data):
    folder = real_data / "gold" / "zh-en-tsinghua"
    text = read_parallel(folder / "text.zh", folder / "text.en")
    check_segmented(text)
    with pytest.raises(ValueError, match="source text has no spaces"):
        check_segmented(ParallelText.from_sentences(map("".join, text.source), text.target))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("用Python 3.5打开，好。", "用 Python 3.5 打 开 ， 好 。"),
        ("データを開く", "デ ー タ を 開 く"),
        ("ที่นี่\u200bดี", "ที่ นี่ \u200b ดี"),
        ("한국어 문장.", "한국어 문장 ."),
        ("м'яч, it is 12'", "мʼяч , it is 12 '"),
    ],
)
def test_what_tokenize_splits(line, expected):
    assert tokenize([line], "zh")[0] == expected.split(" ")


@given(st.text("aeé\u0301\u0323 \xa0\t.,'’\"猫がか\u3099ที่가\u1100\u1161м\xad\x01", max_size=25))
def test_each_token_is_the_text_of_its_span(line):
    def plain(text):
        return unicodedata.normalize("NFD", text).translate({0x2019: "'", 0x2BC: "'", 1: None})

    for tokens in (tokens_of(line), tokenize([line])[0]):
        spans = token_spans(line, tokens)
        assert [plain(line[start:end]) for start, end in spans] == list(map(plain, tokens))
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(edges)
