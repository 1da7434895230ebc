import pytest

from siyaq import SiyaqError
from siyaq.annotation.sentences.punkt import PunktModel
from siyaq.annotation.sentences.splitter import split_sentences


def get_sentence_texts(text, punkt=None):
    return [text[start:end] for start, end in split_sentences(text, punkt)]


@pytest.mark.parametrize(
    "delimited_text",
    [
        "وصل د. أحمد أمس.| هل عاد؟| نعم!",
        "وصل د . أحمد أمس .|وقال إن النمو بلغ 3.5 في المئة .",
        "تأسست عام 300 ق.م. على يد الإغريق.| ثم سقطت.",
        "ولد عام 1950 م.| وتوفي في دمشق.",
        "نقلت بي. بي. سي الخبر.| انتهى.",
        "انتظرت... ثم مضيت.",
        "عنوان بلا نقطة|\nنص الخبر هنا.",
        "Mr. Smith paid $3.50 in the U.S. on Jan. 5.| He left.",
        "J. K. Rowling joined Acme Inc.| The firm grew.",
        '"Stop!" he said.| "Why?"| Nobody knew.',
        "See https://example.org/a.The?b=1 or example.com now.| It works.",
        "prices fell.| nobody cared",
        "It was late.|The shop shut.",
        "1. Buy oil.|\n2. Sell gas.",
        "油价上涨了3.5%。|他问：“为什么？”|没有人知道！",
        "“我们会赢！”教练说。|比赛开始了。",
        "OIL PRICES RISE AFTER MINISTERS MEET|\nCrude rose on Monday after ministers of\n"
        "Saudi Arabia and its neighbours agreed with\nRussia to cut output from the start of\n"
        "May.|\n    Traders were surprised.",
    ],
)
def test_split_sentences_finds_marked_boundaries(delimited_text):
    assert get_sentence_texts(delimited_text.replace("|", "")) == [
        part.strip() for part in delimited_text.split("|")
    ]


def test_split_sentences_returns_nothing_for_blank_text():
    assert get_sentence_texts("") == get_sentence_texts(" \n\u200f\r\n") == []


def test_punkt_abbreviation_survives_save_and_load(tmp_path):
    lines = [
        f"زار مهن. خالد الموقع رقم {index} ثم عاد الفريق الى مكتبه صباحا" for index in range(40)
    ]
    PunktModel.train(lines).save(tmp_path / "model")
    text = "حضر مهن. سعيد الاجتماع. ثم غادر."
    assert len(get_sentence_texts(text)) == 3
    assert get_sentence_texts(text, PunktModel.load(tmp_path / "model")) == [
        "حضر مهن. سعيد الاجتماع.",
        "ثم غادر.",
    ]


def test_punkt_train_rejects_text_without_full_stop():
    with pytest.raises(SiyaqError, match="no full stop"):
        PunktModel.train(["", "no stops here"])
