import pytest

import siyaq


def extract_quotes(text):
    return [
        (quote.text, quote.marked, quote.depth, quote.speaker)
        for quote in siyaq.annotate(text).quotes
    ]


@pytest.mark.parametrize("marks", ["«»", "“”", "”“", '""', "„“", "””", ["&quot;", "&quot;"]])
@pytest.mark.parametrize("space", ["", " "])
def test_marked_quote_supports_every_mark_style(marks, space):
    text = f"قال أحمد منصور: {marks[0]}{space}الأسعار ترتفع{space}{marks[1]} ثم غادر."
    assert extract_quotes(text) == [("الأسعار ترتفع", True, 0, "أحمد منصور")]


@pytest.mark.parametrize(
    ("text", "inner"),
    [
        ('قال: «سمعته يقول "لن نعود" مرتين».', "لن نعود"),
        ("قال: «سمعته يقول «لن نعود» مرتين».", "لن نعود"),
        ("She said, \"It's what he called 'a fair deal' today.\"", "a fair deal"),
        ('She said, "He shouted "go home" at us."', "go home"),
        ("他說：「老師說『明天考試』，我很緊張。」", "明天考試"),
        ("他说：“老师说‘明天考试’，我很紧张。”", "明天考试"),
    ],
)
def test_nested_quote_has_depth_1(text, inner):
    outer, nested = siyaq.annotate(text).quotes
    assert (outer.depth, nested.depth, nested.text) == (0, 1, inner)
    assert outer.start < nested.start < nested.end < outer.end


def test_marked_quote_spans_sentences_with_trailing_speaker():
    text = '"Prices rose. Nobody expected it," said Jane Miller, an analyst. "We were all wrong."'
    assert extract_quotes(text) == [
        ("Prices rose. Nobody expected it,", True, 0, "Jane Miller"),
        ("We were all wrong.", True, 0, "Jane Miller"),
    ]


@pytest.mark.parametrize("marks", ["«»", '""'])
def test_unclosed_quote_ends_with_sentence(marks):
    text = "قال: {0}الوضع صعب. وعاد الفريق أمس. وقال: {0}سنفوز غدا{1}. انتهى.".format(*marks)
    assert [quote[:3] for quote in extract_quotes(text)] == [
        ("الوضع صعب.", True, 0),
        ("سنفوز غدا", True, 0),
    ]


def test_multi_paragraph_quote_splits_by_paragraph():
    text = 'Jane Miller said: "We lost. It hurts.\n"We will be back."'
    assert [quote[0] for quote in extract_quotes(text)] == [
        "We lost. It hurts.",
        "We will be back.",
    ]


@pytest.mark.parametrize(
    ("text", "content", "speaker"),
    [
        ("قال وزير النفط خالد الفالح أمس إن الإنتاج سيرتفع.", "الإنتاج سيرتفع", "خالد الفالح"),
        ("وأكّدَتْ الوزارة في بيان أنّ الوضع مستقر.", "الوضع مستقر", "الوزارة"),
        ("وقال المدرب: لعبنا مباراة جيدة.", "لعبنا مباراة جيدة", "المدرب"),
        ("وقال إن الوضع مستقر.", "الوضع مستقر", None),
        (
            "Jane Miller told reporters on Monday that output would rise.",
            "output would rise",
            "Jane Miller",
        ),
        ("Output will rise, the ministry said.", "Output will rise", "the ministry"),
        ("According to the police, nobody was hurt.", "nobody was hurt", "the police"),
        ("外交部发言人王文斌周一表示，双方将继续合作。", "双方将继续合作", "王文斌"),
        ("据新华社报道，油价继续上涨。", "油价继续上涨", "新华社"),
    ],
)
def test_unmarked_quote_has_content_and_speaker(text, content, speaker):
    assert extract_quotes(text) == [(content, False, 0, speaker)]


def test_surname_or_omitted_subject_resolves_to_full_name():
    text = "وصل الوزير خالد الفالح إلى فيينا. وقال الفالح إن السوق مستقرة، مضيفاً أن الطلب قوي."
    quotes = siyaq.annotate(text).quotes
    assert [quote.text for quote in quotes] == ["السوق مستقرة", "الطلب قوي"]
    assert {text[quote.speaker_start : quote.speaker_end] for quote in quotes} == {"خالد الفالح"}


def test_quoted_title_has_no_speaker():
    assert extract_quotes("وقال المدير لـ«الخليج» إن العمل مستمر.") == [
        ("الخليج", True, 0, None),
        ("العمل مستمر", False, 0, "المدير"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The players' coach doesn't own a 32\" screen from the '90s.",
        "The firm announced the merger. It is said to be large.",
        "يذكر أن المعرض يستمر أسبوعا، مما يؤكد أن الإقبال كبير.",
        "这本小说很好看，一般来说大家都喜欢。",
    ],
)
def test_text_without_speech_has_no_quote(text):
    assert extract_quotes(text) == []


@pytest.mark.parametrize(
    ("subject", "speaker"),
    [
        ("医生刘敏", "刘敏"),
        ("醫生劉敏賽後", "劉敏"),
        ("叙利亚外长穆阿利姆", "穆阿利姆"),
        ("该机构发言人 Sutopo 先生", "Sutopo"),
        ("叙利亚外长", "叙利亚外长"),
        ("国家林业局", "国家林业局"),
    ],
)
def test_chinese_speaker_excludes_title(subject, speaker):
    assert [quote[3] for quote in extract_quotes(f"{subject}表示，情况正在好转。")] == [speaker]


def test_speaker_is_not_a_conjunction():
    text = "Jane Miller gave no figures, but said that output would rise."
    assert extract_quotes(text) == [("output would rise", False, 0, "Jane Miller")]


@pytest.mark.parametrize(
    ("subject", "speaker"),
    [
        ("Tory leader Michael Howard", "Michael Howard"),
        ("Liberal Democrat health spokesman Paul Burstow", "Paul Burstow"),
        ("Jane Miller the chairman", "Jane Miller"),
        ("<Acme Foods Ltd>", "Acme Foods Ltd"),
    ],
)
def test_english_speaker_excludes_party_and_brackets(subject, speaker):
    assert [quote[3] for quote in extract_quotes(f"{subject} said that output would rise.")] == [
        speaker
    ]


def get_speakers(text):
    return [quote.speaker for quote in siyaq.annotate(text).quotes]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # "It" is never a name in an object, or a person.
        ("Jane Miller opposed the deal. It said that output would rise.", [None]),
        ("The company said that sales fell. It said that output would rise.", ["The company"] * 2),
        # The antecedent is the latest subject, even if that is a description.
        (
            "Jane Miller spoke. The chancellor left early, and he said it was over.",
            ["The chancellor"],
        ),
        ("Peter Jones praised Mark Brown. He said that output would rise.", [None]),
        ('Mr Peter Jones said that it was over. "We lost," she said.', ["Peter Jones", None]),
        ("وصل خالد الفالح إلى فيينا. وقالت إن السوق مستقرة.", [None]),
        ("قال خالد الفالح: السوق مستقرة فقال: لا أوافقك الرأي.", ["خالد الفالح", None]),
        ("王文斌表示，双方将继续合作。一名女子哭了。她说，情况非常糟糕。", ["王文斌", None]),
    ],
)
def test_pronoun_needs_clear_antecedent(text, expected):
    assert get_speakers(text) == expected


@pytest.mark.parametrize(
    ("text", "speaker"),
    [
        ("However, Jane Miller, who sued Mark Brown, said Peter Jones was wrong.", "Jane Miller"),
        ("Jane Miller, MP for Leeds, Yorkshire, said she was sorry.", "Jane Miller"),
        ("Its director, Jane Miller, said that output would rise.", "Jane Miller"),
        ("A lawyer for Jane Miller said that she would appeal.", "A lawyer for Jane Miller"),
        ("قالت وزارة الصناعة في حكومة خالد الفالح إن الإنتاج سيرتفع.", "وزارة الصناعة"),
    ],
)
def test_speaker_is_head_of_subject(text, speaker):
    assert get_speakers(text) == [speaker]


@pytest.mark.parametrize(
    "text",
    [
        "Someone should have told Jane Miller that the shop was shut.",
        "I asked Jane Miller and I said we would win.",
        "If Jane Miller said it was over, she lied.",
        "@jane_miller says who else would win",
        "خالد الفالح يؤكد أهمية السوقhttps://t.co/aB3xY9 #النفط #السعودية",
        "كتب خالد الفالح: ارتفعت الأسعار أمس.",
        "#今日话题#我觉得有必要反复说，大家都要戴口罩。",
    ],
)
def test_post_without_clear_speaker_has_none(text):
    assert not any(get_speakers(text))


def test_url_ends_reported_speech():
    text = "Jane Miller says output will rise https://t.co/aB3xY9 via @news"
    assert extract_quotes(text) == [("output will rise", False, 0, "Jane Miller")]


def test_headline_label_is_speaker():
    assert get_speakers('Jane Miller: "We will win this" https://t.co/aB3xY9') == ["Jane Miller"]


def test_doubled_marks_count_as_one():
    text = 'Jane Miller said ""we will win this"" today'
    assert extract_quotes(text) == [("we will win this", True, 0, "Jane Miller")]


def test_unclosed_mark_at_end_of_text_is_no_quote():
    assert extract_quotes("Jane Miller said «") == []
