"""Phonetic matching of names across scripts: ميكلسون and 米克尔森 with Mickelson.

A word and a name match if they have the same consonants. The score then depends on how well the
vowels between those consonants agree.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import inf

from anyascii import anyascii

from siyaq.text.arabic import normalize

# A score is in log odds. Each sound that 2 words share makes a chance match less probable.
BASE_SCORE, CONSONANT_SCORE, VOWEL_SCORE, MAX_SCORE = -4.7, 1.5, 0.8, 4.0
MIN_SCORE, PINYIN_SCORE = -2.0, 3.0
AFFIX_COST, NATIVE_LETTER_COST = 1.2, 1.2
MIN_CONSONANTS, MAX_VOWEL_RUN = 2, 4
MAX_CANDIDATES = 150  # consonants that more names share are uninformative and slow the search

# `c` is the sound of "sh". Native letters are rare in foreign names, so they have a cost.
_ARABIC_SOUNDS = str.maketrans(
    "ابپتثجچخدذرزسشغفڤكگلمنهويئؤحصضطظقع", "abbttgckdtrsscgffkglmnhuiiuhsdtska"
)
_NATIVE_LETTER = re.compile("[حخصضطظقع]")
_ARABIC_PREFIX = re.compile("و?(?:بال|ال|لل|ب|ل)?")
# The characters that Chinese uses to transcribe foreign sounds, by approximate pronunciation.
_CHINESE_SOUNDS = """a阿艾爱 u奥乌欧沃 an安昂 i伊依耶埃易叶 ia亚雅娅 iu尤约 in因英印 ian扬杨
ba巴拜帕派芭 bi比贝皮佩彼碧毕 bu博波伯鲍普珀保堡勃宝 b布卜 ban班邦潘庞 bin本宾彭蓬奔
da达戴代塔泰大黛 di迪蒂提帝狄 du多杜道托图陶朵 d德特 dan丹坦唐当 din丁登汀廷滕 dun顿敦东通
fa法瓦娃 fi菲费维韦威薇非 fu福沃伍佛富 f弗夫芙 fan范凡万 fin芬文温
ka卡加盖凯嘉伽 ki基奎 ku科戈古库考高柯可哥 k克格 kan坎康甘冈 kin肯根金 kun贡孔昆
la拉莱赖来 li利里雷丽莉蕾列黎理 lu罗洛鲁卢劳露路萝 l尔勒 lan兰朗 lin林琳 lun伦隆龙
ma马玛迈麦 mi米梅美密 mu莫穆摩默 m姆 man曼芒 min明门敏 mun蒙 na纳娜奈那 ni尼内妮涅 nu诺努纽
n恩 nan南 nin宁 sa萨沙扎查赛莎贾夏 si西希齐塞谢杰吉奇切泽锡茜瑟契 su索苏乔朱舒肖佐休
s斯兹茨什施丝士 san桑山詹钱尚 sin森辛申琴 sun逊松琼 ha哈海 hi赫黑 hu霍胡豪 han汉翰 hin亨"""
_SOUND_BY_HAN_CHARACTER = {
    character: sound
    for sound, characters in re.findall(r"([a-z]+)(\S+)", _CHINESE_SOUNDS)
    for character in characters
}

# Rewrite rules that merge the English consonants that the other script does not distinguish.
# A name is indexed under 2 readings, because its spelling does not determine its sound.
_COMMON_RULES = {
    "ph|v": "f", "c(?=[eiy])|z": "s", "th": "t", "kh|ck|q|c(?!h)": "k", "x": "ks", "p": "b",
    "gh(?=t|$)": "", "gh": "g", "wh": "w", "t?sh|tch": "c",
}  # fmt: skip
_READINGS = (
    {"ch": "c"},
    {"ch": "k", "(?<=[aeiou])h(?![aeiouy])|^k(?=n)|d(?=[gj])": "", "(?<=[gk])u(?=[aei])": ""},
)
_RULES_BY_LANGUAGE = {
    "ar": ({"j": "g"}, {"j": "g"}),
    "zh": (
        {"r(?![aeiouy])": "", "r": "l", "t": "d", "ng(?![aeiou])|m(?=b)": "n", "g": "k",
         "[cj]": "s", "w(?=[aeiou])": "f"},
        {"r": "l", "t": "d", "m(?=b)": "n", "g(?=[eiy])|[cj]": "s", "g": "k"},
    ),
}  # fmt: skip
# The cost of each way to write an English vowel letter. Arabic omits many short vowels.
_VOWEL_COSTS = {
    "a": {"a": 0, "": 0.4, "i": 1.4},
    "e": {"i": 0, "": 0.2, "a": 1.8, "u": 2.2},
    "i": {"i": 0, "": 0.9, "ai": 0.6},
    "o": {"u": 0, "": 0.9, "a": 1.6, "au": 1.4},
    "u": {"u": 0, "": 0.9, "a": 0.8, "iu": 0.6},
    "w": {"u": 0, "": 1.5},
    "y": {"i": 0, "": 2.0, "ai": 0.6},
}
_CONSONANT = re.compile("([^aeiouwy])")
_REPEATED_CONSONANT = re.compile(r"([^aeiouwy\n])\1+")


class NameIndex:
    """An index of English names by their consonants as Arabic or Chinese (`language`) has them."""

    def __init__(self, names: Sequence[str], language: str) -> None:
        self._language = language
        self._names_by_consonants: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        spellings = [anyascii(name).lower() if name.isalpha() else "" for name in names]
        self._index_by_spelling = {spelling: index for index, spelling in enumerate(spellings)}
        lines = _apply_rewrite_rules("\n".join(spellings), _COMMON_RULES)
        readings = [
            _REPEATED_CONSONANT.sub(r"\1", _apply_rewrite_rules(lines, reading | rules)).split("\n")
            for reading, rules in zip(_READINGS, _RULES_BY_LANGUAGE[language], strict=True)
        ]
        for index, sounds in enumerate(zip(*readings, strict=True)):
            for sound in dict.fromkeys(sounds):
                consonants, vowels = _split_sound(sound)
                if len(consonants) >= MIN_CONSONANTS:
                    self._names_by_consonants[consonants].append((index, vowels))

    def find_matches(self, word: str) -> dict[int, float]:
        """Return the log odds that `word` transliterates a name, by the index of that name."""
        scores: dict[int, float] = {}
        if self._language == "zh" and len(word) > 1:
            index = self._index_by_spelling.get(anyascii(word).lower())
            scores = {} if index is None else {index: PINYIN_SCORE}
        for sound, cost in _generate_sounds(word, self._language):
            consonants, vowels = _split_sound(sound)
            candidates = self._names_by_consonants.get(consonants, ())
            if not 0 < len(candidates) <= MAX_CANDIDATES:
                continue
            vowel_count = len(sound) - len(consonants)
            best_score = BASE_SCORE + CONSONANT_SCORE * len(consonants) + VOWEL_SCORE * vowel_count
            for index, name_vowels in candidates:
                score = best_score - cost - _compute_vowel_cost(vowels, name_vowels)
                if score > scores.get(index, MIN_SCORE):
                    scores[index] = min(score, MAX_SCORE)
        return scores


def is_chinese_transcription(word: str) -> bool:
    """Return whether `word` has only characters that transcribe foreign sounds."""
    return all(map(_SOUND_BY_HAN_CHARACTER.__contains__, word))


def _generate_sounds(word: str, language: str) -> Iterator[tuple[str, float]]:
    """Yield each possible pronunciation of `word` with its cost."""
    if language == "zh":
        if len(word) > 1 and is_chinese_transcription(word):
            sound = "".join(map(_SOUND_BY_HAN_CHARACTER.__getitem__, word))
            sound = sound.replace("nm", "m")  # 汉姆 is "ham"
            yield _REPEATED_CONSONANT.sub(r"\1", sound), 0
        return
    word = normalize(word).replace("تش", "ش").replace("ء", "")
    letters = word.translate(_ARABIC_SOUNDS)
    if word.isascii() or not letters.isascii():
        return
    native_cost = NATIVE_LETTER_COST * len(_NATIVE_LETTER.findall(word))
    prefix_length = prefix.end() if (prefix := _ARABIC_PREFIX.match(word)) else 0
    for start in dict.fromkeys([0, int(word.startswith("و")), prefix_length]):
        sound = letters[start:]
        cost = AFFIX_COST * (start > 0) + native_cost
        yield sound, cost
        if word.endswith("ه"):  # a final heh may write a vowel, or be silent after one
            yield sound[:-1] + ("" if word.endswith("يه") else "a"), cost + AFFIX_COST / 2


def _split_sound(sound: str) -> tuple[str, list[str]]:
    """Return the consonants, and the possibly empty runs of vowels around them."""
    parts = _CONSONANT.split(sound)
    return "".join(parts[1::2]), parts[::2]


def _compute_vowel_cost(vowels: list[str], name_vowels: list[str]) -> float:
    first, name_first = vowels[0], name_vowels[0]
    # An initial vowel is always written, a final one unless it is a silent e.
    if (name_first and not first) or (name_vowels[-1] not in ("", "e") and not vowels[-1]):
        return inf
    # An initial alef may only carry the vowel.
    cost = min(
        _compute_run_cost(first, name_first),
        _compute_run_cost(first.removeprefix("a"), name_first) + (0 if name_first else 2.5),
    )
    return cost + sum(map(_compute_run_cost, vowels[1:], name_vowels[1:], strict=True))


@cache
def _compute_run_cost(vowels: str, name_vowels: str) -> float:
    """Return the lowest cost of writing the English `name_vowels` as `vowels`."""
    return _compute_spelling_costs(name_vowels).get(vowels, inf)


@cache
def _compute_spelling_costs(name_vowels: str) -> dict[str, float]:
    costs: dict[str, float] = {}
    if len(name_vowels) <= MAX_VOWEL_RUN:
        letters = name_vowels.replace("oo", "o").replace("ou", "o").replace("aa", "a")
        for choices in product(*(_VOWEL_COSTS[letter].items() for letter in letters)):
            spelling = "".join(vowels for vowels, _ in choices)
            costs[spelling] = min(costs.get(spelling, inf), sum(cost for _, cost in choices))
    return costs


def _apply_rewrite_rules(lines: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        lines = re.sub(pattern, replacement, lines, flags=re.MULTILINE)
    return lines
