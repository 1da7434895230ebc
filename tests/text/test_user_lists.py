import pytest

from siyaq.text import preprocess
from siyaq.text.stopwords import StopWords
from siyaq.text.user_lists import read_entries


@pytest.fixture
def read_list(tmp_path):
    def write_and_read(content):
        (tmp_path / "list.txt").write_text(content, encoding="utf-8")
        return list(read_entries(tmp_path / "list.txt"))

    return write_and_read


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("# mine\n#\n####\n#MeToo\n#رؤية_السعودية, #BLM", ["#MeToo", "#رؤية_السعودية", "#BLM"]),
        (
            "仿制药 3 n\n云计算 5\n创新办 nz\n台中\neasy_install 3 eng",
            ["仿制药", "云计算", "创新办", "台中", "easy_install"],
        ),
        ("仿制药\t3\n云计算\t5", ["仿制药", "云计算"]),
        ("愿景 2030\n人民银行\nVision 2030", ["愿景 2030", "人民银行", "Vision 2030"]),
        ("word,count\noil,3\ngas,2\nTotal,5\n", ["oil", "gas"]),
        ("count,word\n3,oil\n2,gas\n5,Total\n", ["oil", "gas"]),
        ("نفط\nغاز\nالمجموع: 2", ["نفط", "غاز"]),
        ("oil\ngas\nTotal", ["oil", "gas"]),
        ("word,count\noil,3\ntotal,2", ["oil", "total"]),
        ("Shell\nTotal", ["Shell", "Total"]),
    ],
)
def test_read_entries_returns_only_entries(read_list, content, expected):
    assert read_list(content) == expected


def test_hashtag_in_stop_list_is_removed(read_list):
    stopwords = StopWords(words=read_list("#MeToo\n#ClimateChange"))
    corpus, _ = preprocess(["#MeToo march #metoo #ClimateChange"], stopwords=stopwords)
    assert corpus.vocabulary.forms == ["march"]


def test_jieba_dictionary_joins_its_words(read_list):
    corpus, _ = preprocess(["仿制药价格"], phrases=read_list("仿制药 3 n\n"))
    assert sorted(corpus.vocabulary.forms) == ["价格", "仿制药"]
