import pytest

from siyaq.lexicon import wordnet

DOG_SYNSET = "02084071-n"


@pytest.mark.parametrize(
    ("word", "pos", "expected"),
    [
        ("dog", "n", DOG_SYNSET),
        ("Dogs", "n", DOG_SYNSET),
        ("went", "v", "01835496-v"),
        ("superb", "a", "02342608-a"),
    ],
)
def test_get_senses_returns_most_frequent_first(word, pos, expected):
    assert wordnet.get_senses(word, pos)[0] == expected


def test_get_senses_is_empty_for_unknown_word():
    assert wordnet.get_senses("zorblat", "n") == []


def test_get_lemmas_merges_sources_without_roots_or_particles():
    assert wordnet.get_lemmas(DOG_SYNSET, "zh") == ["犬", "狗"]
    assert "كلب" in wordnet.get_lemmas_by_source(DOG_SYNSET, "ar")["wiktionary"]
    assert wordnet.get_lemmas("00001740-a", "ar", wiktionary=False) == ["قادِر"]
    assert "可以" in wordnet.get_lemmas("00001740-a", "zh")


def test_hypernym_chains_end_at_root():
    def find_root(synset):
        return find_root(parent) if (parent := wordnet.get_hypernym(synset)) else synset

    assert wordnet.get_lemmas(find_root(DOG_SYNSET), "en") == ["entity"]
    verbs = {
        synset
        for word in wordnet.get_english_words("v")
        for synset in wordnet.get_senses(word, "v")
    }
    assert all(find_root(synset).endswith("-v") for synset in verbs)


def test_adjectives_have_similar_and_derived_synsets():
    assert wordnet.get_similar_synsets("02342608-a") == ["02341266-a"]
    happy = wordnet.get_senses("happy", "a")[0]
    assert wordnet.get_senses("happiness", "n")[0] in wordnet.get_derived_synsets(happy)
