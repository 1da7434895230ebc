import json
import re
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

import siyaq
from siyaq import SiyaqError
from siyaq.annotation.annotator import Annotator
from siyaq.annotation.names import training
from siyaq.annotation.names.adapting import train_names
from siyaq.annotation.names.examples import make_examples, retokenize_sentences
from siyaq.annotation.names.labelled import LabelledSentence, read_labelled_sentences
from siyaq.annotation.names.model import decode_entities
from siyaq.annotation.names.storage import NameModels
from siyaq.io.archive import write_archive
from siyaq.kernels.annotation import name_network

SMALL_SIZE = training.NetworkSize(vector_size=8, width=32, dilations=[1, 2])


def find_entities(text, language=None):
    return [(entity.name, entity.type) for entity in siyaq.annotate(text, language).entities]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "سافر الرئيس محمود عباس إلى دمشق وبغداد، ثم قدم تقريرا للأمم المتحدة.",
            [("محمود عباس", "PER"), ("دمشق", "LOC"), ("بغداد", "LOC"), ("الأمم المتحدة", "ORG")],
        ),
        ("وَصَلَ مُحَمَّدٌ إِلَى الْقَاهِـــرَةِ.", [("محمد", "PER"), ("القاهرة", "LOC")]),
        ("عاد إلى ﻣﺼﺮ ثم إلى ترکیا.", [("مصر", "LOC"), ("تركيا", "LOC")]),
        (
            "On Monday President Jane Miller met Acme Holdings in Saudi Arabia. Miller left.",
            [
                ("Jane Miller", "PER"),
                ("Acme Holdings", "ORG"),
                ("Saudi Arabia", "LOC"),
                ("Miller", "PER"),
            ],
        ),
        (
            "唐纳德·特朗普在北京訪問了中國人民銀行。",
            [("唐纳德·特朗普", "PER"), ("北京", "LOC"), ("中國人民銀行", "ORG")],
        ),
        ("I can't believe Trump's speech in Ohio", [("Trump", "PER"), ("Ohio", "LOC")]),
        ("i think obama was in chicago today", [("obama", "PER"), ("chicago", "LOC")]),
        ("WHY IS OBAMA GOING TO CUBA", [("OBAMA", "PER"), ("CUBA", "LOC")]),
        ("Tonight #DonaldTrump spoke in #Texas", [("Donald Trump", "PER"), ("Texas", "LOC")]),
        ("التقى #باراك_أوباما بالوفد في #مصر", [("باراك أوباما", "PER"), ("مصر", "LOC")]),
        ("#奥巴马#今天访问上海，谢谢大家", [("奥巴马", "PER"), ("上海", "LOC")]),
        ("我在北京见到了Barack Obama。", [("北京", "LOC"), ("Barack Obama", "PER")]),
        ("وصل Barack Obama إلى مصر", [("Barack Obama", "PER"), ("مصر", "LOC")]),
        ("@BarackObama @王小明 https://example.org/London", []),
        ("Prices rose. Nobody knows why. ارتفعت الأسعار كثيرا. 高峰已经过去。", []),
    ],
)
def test_annotate_finds_entities(text, expected):
    assert find_entities(text) == expected


def test_annotate_finds_no_entities_in_unsupported_language():
    assert find_entities("Der Hund von Peter Schmidt frisst Wurst.", "de") == []


def test_annotate_identifies_undeclared_language():
    text = "Nous avons acheté du pain avec Pierre Dupont, et il est sale dans la cuisine, terrible."
    assert find_entities(text) == []


@pytest.mark.parametrize("language", ["ar", "AR", "ar-SA", "Arabic"])
def test_annotate_accepts_language_aliases(language):
    assert find_entities("سافر الرئيس إلى دمشق.", language) == [("دمشق", "LOC")]


def enumerate_valid_paths(length, type_count):
    """Return every BIOES sequence of tag ids, of shape (paths, length)."""
    names = ["O", *(position + kind for kind in "xy"[:type_count] for position in "BIES")]
    is_valid = re.compile(r"(O|S.|B(.)(I\2)*E\2)*").fullmatch
    paths = product(range(len(names)), repeat=length)
    return np.array([path for path in paths if is_valid("".join(names[tag] for tag in path))])


def test_decode_viterbi_matches_exhaustive_search():
    paths = enumerate_valid_paths(4, 2)
    for scores in np.random.default_rng(0).normal(size=(20, 4, 9)).astype(np.float32):
        best = paths[scores[range(4), paths].sum(1).argmax()]
        assert name_network.decode_viterbi(scores, np.array([0, 4])).tolist() == best.tolist()


def test_compute_tag_probabilities_matches_exhaustive_sum():
    paths, scores = enumerate_valid_paths(4, 2), np.random.default_rng(0).normal(size=(4, 9))
    expected = np.tensordot(softmax(scores[range(4), paths].sum(1)), np.eye(9)[paths], 1)
    two_sentences = np.vstack([scores, scores], dtype=np.float32)
    marginals = training.compute_tag_probabilities(two_sentences, np.array([0, 4, 8]))
    assert marginals == pytest.approx(np.vstack([expected, expected]), abs=1e-6)


@pytest.mark.parametrize(
    ("language", "tokens", "tags", "expected"),
    [
        ("en", "#JaneDoe Ohio's", "B-PER B-LOC", [("Jane Doe", 1), ("Ohio ' s", 0)]),
        ("zh", "北 京 人 李 明", "B-LOC I-LOC O B-PER I-PER", [("北 京", 0), ("李 明", 1)]),
        ("zh", "在 New York 北京", "O B-LOC I-LOC B-LOC", [("New York", 0), ("北 京", 0)]),
    ],
)
def test_make_examples_preserves_entities(language, tokens, tags, expected):
    sentences = retokenize_sentences([LabelledSentence(tokens.split(), tags.split())], language)
    ((forms, probabilities),) = make_examples(sentences, ["LOC", "PER"])
    words = [form if form.isascii() else form[0] for form in forms]
    entities = zip(*decode_entities(probabilities, np.array([0, len(forms)])), strict=True)
    assert [(" ".join(words[first : last + 1]), kind) for first, last, kind in entities] == expected


def test_compute_gradients_matches_finite_differences_of_kernel():
    rng = np.random.default_rng(0)
    model = training.initialize_model("ar", ["PER"], [], SMALL_SIZE)
    weights = model.get_dense_weights()
    weights["output_weights"] = rng.normal(0, 0.1, model.output_weights.shape).astype(np.float32)
    inputs = rng.normal(size=(9, len(model.input_weights))).astype(np.float32)
    words = np.array([0, 1, 2, 5, 6], np.int32)  # 2 sentences, each followed by padding
    probabilities = np.zeros((9, 5), np.float32)
    probabilities[words] = rng.dirichlet(np.ones(5), 5)

    def compute_loss(input_weights, conv_weights, conv_biases, output_weights, inputs):
        offsets = np.array([0, 3, 5])
        scores = name_network.compute_tag_scores(
            inputs @ input_weights,
            words,
            offsets,
            conv_weights,
            conv_biases,
            np.array(model.dilations),
            output_weights,
        )
        log_partition = sum(
            logsumexp(part[range(len(part)), enumerate_valid_paths(len(part), 1)].sum(1))
            for part in np.split(scores.astype(float), [3])
        )
        return log_partition - (scores * probabilities[words]).sum(dtype=float)

    gradients, input_gradient = training.compute_gradients(
        weights, model.dilations, inputs, probabilities
    )
    values = weights | {"inputs": inputs}
    for name, gradient in (gradients | {"inputs": input_gradient}).items():
        norm = np.linalg.norm(gradient)
        increased, decreased = (
            values | {name: values[name] + step * gradient / norm} for step in (1e-3, -1e-3)
        )
        assert (compute_loss(**increased) - compute_loss(**decreased)) / 2e-3 == pytest.approx(
            norm, rel=0.02
        )


SENTENCES = [
    LabelledSentence(["زار", "أحمد", "علي", "مصر", ","], ["O", "B-PER", "I-PER", "B-LOC", "O"]),
    LabelledSentence(["عاد"], ["O"]),
]
BIO = "زار O\nأحمد B-PER\nعلي I-PER\nمصر B-LOC\n, O\n\nعاد O\n"


@pytest.mark.parametrize(
    "content",
    [
        BIO,
        "\ufeff" + BIO.replace(" ", "\t").replace("\n", "\r\n"),
        "-DOCSTART- -X- O\n\n# news\n" + BIO.replace(" ", " NN ").replace("PER", "pers"),
        "زار <START:person> أحمد علي <END> <START:location>مصر<END> ,\n\nعاد\n",
        "\n".join(json.dumps(sentence._asdict()) for sentence in SENTENCES),
    ],
)
def test_read_labelled_sentences_agrees_across_formats(tmp_path, content):
    (tmp_path / "names").write_bytes(content.encode())
    assert read_labelled_sentences(tmp_path / "names") == SENTENCES


def test_read_labelled_sentences_handles_csv_title_and_header(tmp_path):
    rows = "My names;\nTag;Word\nO;زار\nB-PER;أحمد\nI-PER;علي\nB-LOC;مصر\nO;,\n;\nO;عاد\n"
    (tmp_path / "names.CSV").write_text(rows, encoding="utf-8-sig")
    assert read_labelled_sentences(tmp_path / "names.CSV") == SENTENCES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("زار O\nأحمد\n", "line 2: expected a word and then its tag"),
        ("زار O\n\nأحمد X-PER\n", "line 3: 'X-PER' is not a tag"),
        ("عاد\nزار <START:person> أحمد\n", "line 2: <START> has no <END>"),
        ("زار أحمد <END>\n", "line 1: <END> has no <START>"),
        ("<START:a> زار <START:b> أحمد <END> <END>\n", "line 1: a name starts inside another"),
        ('{"tokens": ["a"], "tags": []}', "line 1: expected lists"),
        ("زار O\n", "marks no names"),
        ("", "marks no names"),
    ],
)
def test_read_labelled_sentences_rejects_malformed_file(tmp_path, content, message):
    (tmp_path / "names").write_text(content, encoding="utf-8")
    with pytest.raises(SiyaqError, match=message):
        read_labelled_sentences(tmp_path / "names")


def test_train_names_learns_new_entity_type(tmp_path):
    lines = [
        f"{verb} <START:person> {person} <END> دواء <START:drug> {drug} <END> في المساء ."
        for verb in ("تناول", "اشترى")
        for person in ("أحمد", "خالد سعيد")
        for drug in ("بنادول", "أسبرين", "فولتارين")
    ]
    (tmp_path / "train").write_text("\n".join(lines), encoding="utf-8")
    train_names([tmp_path / "train"]).save(tmp_path / "model")
    annotations = Annotator(names=tmp_path / "model").annotate("طلب يوسف دواء بروفين في الصباح.")
    assert [(entity.text, entity.type) for entity in annotations.entities] == [
        ("يوسف", "PER"),
        ("بروفين", "DRUG"),
    ]


def test_train_names_replaces_only_languages_in_files(tmp_path):
    drugs = {
        "<START:person> Jane Miller <END> took <START:drug> {} <END> at night .": "aspirin codeine",
        "<START:person> 王小明 <END> 晚上 服用 了 <START:drug> {} <END> 。": "阿司匹林 青霉素",
    }
    lines = [line.format(drug) for line, names in drugs.items() for drug in names.split() * 10]
    (tmp_path / "train").write_text("\n".join([*lines, "عاد <START:drug> س <END>"]), "utf-8")
    train_names([tmp_path / "train"]).save(tmp_path / "model")
    text = "Peter Jones took codeine. 李华服用了青霉素。سافر الرئيس إلى دمشق."
    entities = Annotator(names=tmp_path / "model").annotate(text, "en").entities
    assert [(entity.text, entity.type) for entity in entities] == [
        ("Peter Jones", "PER"),
        ("codeine", "DRUG"),
        ("李华", "PER"),
        ("青霉素", "DRUG"),
        ("دمشق", "LOC"),
    ]


def test_train_names_rejects_unsupported_language(tmp_path):
    (tmp_path / "train").write_text("Это <START:location> Москва <END>", encoding="utf-8")
    with pytest.raises(SiyaqError, match="no names in English, Arabic or Chinese"):
        train_names([tmp_path / "train"])


def test_fit_weights_projects_pretrained_vectors_of_unseen_words():
    words = ["aa", "bb", "cc", "dd"]
    vectors = np.eye(3, dtype=np.float32)[[0, 1, 2, 1, 2], 1:]  # cc is like aa, and dd like bb
    model = training.initialize_model("en", ["LOC"], words, SMALL_SIZE)
    sentences = [LabelledSentence(["aa"], ["B-LOC"]), LabelledSentence(["bb"], ["O"])]
    examples = make_examples(sentences * 20, ["LOC"])
    model = training.train_model(model, examples, epochs=100, pretrained_vectors=vectors)
    assert model.find_entities(*model.encode_sentences([["dd"], ["cc"]]))[0].tolist() == [1]


def test_version_1_model_finds_best_bio_sequence(tmp_path):
    rng, words = np.random.default_rng(0), ["زار", "مصر", "عاد", "علي"]
    vectors, output = rng.integers(-99, 99, (5, 32), np.int8), rng.normal(size=(5, 33))
    vectors[0] = 0
    arrays = {"vectors": vectors, "table": np.zeros((1, 0), np.int8), "entry": np.eye(32)}
    arrays |= {"layers": np.zeros((3, 3, 32, 32)), "biases": np.zeros((3, 32)), "output": output}
    header = {"types": ["LOC", "PER"], "words": words, "feature_names": []}
    write_archive(tmp_path / "model", "names", 1, header, arrays)
    (model,) = NameModels.load(tmp_path / "model").models
    scores = np.column_stack([vectors[1:] / 16, np.ones(4)]) @ output.T
    tags = "OAaBb"  # a capital letter begins an entity
    paths = [
        path
        for path in product(range(5), repeat=4)
        if re.fullmatch("(O|Aa*|Bb*)*", "".join(tags[tag] for tag in path))
    ]
    for order in permutations(range(4)):
        best = max(paths, key=lambda path: scores[order, path].sum())
        matches = re.finditer("Aa*|Bb*", "".join(tags[tag] for tag in best))
        expected = [(match.start(), match.end() - 1, "AB".index(match[0][0])) for match in matches]
        entities = model.find_entities(*model.encode_sentences([[words[i] for i in order]]))
        assert list(zip(*entities, strict=True)) == expected


def test_version_2_models_reproduce_predictions():
    annotator = Annotator(names=Path(__file__).parents[1] / "faults" / "stored_v2" / "names")
    entities = annotator.annotate("To Egypt. زار مصر. 去北京。", "en").entities
    assert [entity.text for entity in entities] == ["Egypt", "مصر", "京"]


@pytest.mark.parametrize(
    "attribute",
    [
        "dilations",
        "word_vectors",
        "feature_table",
        "input_weights",
        "conv_weights",
        "conv_biases",
        "output_weights",
    ],
)
def test_name_models_load_rejects_mismatched_shapes(tmp_path, attribute):
    model = training.initialize_model("ar", ["PER"], ["مصر"], SMALL_SIZE)
    damaged = replace(model, **{attribute: getattr(model, attribute)[1:]})
    NameModels([damaged]).save(tmp_path / "model")
    with pytest.raises(SiyaqError, match="damaged"):
        NameModels.load(tmp_path / "model")


def test_latin_gloss_in_arabic_text_is_no_second_mention():
    text = "قال ألبرت أينشتاين (Albert Einstein) ذلك في مقابلة مع BBC أمس."
    assert [entity.text for entity in siyaq.annotate(text, "ar").entities] == [
        "ألبرت أينشتاين",
        "BBC",
    ]
