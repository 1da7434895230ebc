"""Arabic reporting clauses: a verb, its subject, أن or a colon, and the content."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from siyaq.annotation.quotes.clauses import (
    ANY_AGREEMENT,
    FEMININE,
    MASCULINE,
    MASK,
    MAX_SUBJECT_DISTANCE,
    PLURAL,
    UNKNOWN_SUBJECT,
    MaskedSentence,
    Name,
    ReportingClause,
    Subject,
)

MAX_DESCRIPTION_LENGTH = 80  # characters
MIN_SPEECH_MASK = MASK * 20  # a shorter marked span after a verb is usually a name

_VOWEL_MARKS = "[\u064b-\u0652\u0640]*"
_WORD_START, _WORD_END = r"(?<![\w\u064b-\u0652])", r"(?![\w\u064b-\u0652])"


def _make_pattern(words: str, marks: str = "") -> str:
    """Return a regex for any of `words`, with optional hamzas, and `marks` after each letter."""
    variants = {"أ": "[أإا]", "إ": "[أإا]", "ى": "[ىي]", "_": r"\s+"}
    alternatives = (
        "".join(variants.get(letter, letter) + marks for letter in word)
        for word in sorted(words.split(), key=len, reverse=True)
    )
    return f"(?:{'|'.join(alternatives)}){_VOWEL_MARKS}"


def _make_vowelled_pattern(words: str) -> str:
    return _make_pattern(words, _VOWEL_MARKS).removesuffix(_VOWEL_MARKS)


VERB = re.compile(
    _WORD_START
    + f"(?P<conjunction>{_make_vowelled_pattern('و ف')})?(?:"
    + _make_vowelled_pattern(
        "قال أكد أضاف أوضح أشار ذكر أعلن صرح أفاد كشف لفت شدد تابع اعتبر أردف استطرد نوه زعم "
        "نفى حذر كتب أجاب علق أقر اعترف أبلغ أخبر ختم اختتم رأى توقع سأل تساءل"
    )
    + f"(?P<suffix>{_make_vowelled_pattern('ت وا')})?|"
    + f"{_make_vowelled_pattern('وبين وبينت بينت رأت نفت روى')}|(?P<present>[يت]){_VOWEL_MARKS}"
    + _make_vowelled_pattern("قول قولون ؤكد ضيف وضح شير رى تابع")
    + "|(?P<participle>"
    + _make_vowelled_pattern("قائل مؤكد مضيف موضح مشير لافت مشدد معتبر مبين منوه معلن محذر كاشف")
    + f"{_make_vowelled_pattern('ا ة ين')}|{_make_vowelled_pattern('بقوله بقولها بالقول')})"
    + f"|(?P<noun>{_make_vowelled_pattern('قوله قولها')}))"
    + _WORD_END
)
_COMPLEMENTIZER = re.compile(
    rf":|{_WORD_START}(?:ب?{_make_vowelled_pattern('أن')}{_WORD_END}(?!\s+شاء)|"
    rf"(?=ب?{_make_vowelled_pattern('أنه أنها أنهم أننا أنني أنكم لقد نحن')}{_WORD_END}))"
)
# After these words, or in a later clause, أن belongs to another construction: بعد أن is "after".
_GOVERNS_COMPLEMENTIZER = re.compile(
    rf"{_WORD_START}و?"
    + _make_pattern(
        "بعد قبل دون منذ يمكن يجب ينبغي إلا ألا لو غير رغم بما كما ضرورة الضروري أهمية المقرر"
    )
    + r"\s+$|،\s*و(?!ه[وي]|زير|كيل|ال)"
)
_ADJUNCT_WORDS = _make_pattern(
    "في خلال أمس اليوم إلى على عن من مع لدى بعد عقب أثناء أيضا كذلك الذي التي له لها لهم لي لنا لك "
    "لوكالة لصحيفة لقناة مساء صباح يوم قائلا بأن أن أنه أنها ما مؤخرا الأحد الاثنين الثلاثاء "
    "الأربعاء الخميس الجمعة السبت فيه فيها خلاله خلالها عبر ردا حول أمام بشأن بمناسبة بهذه "
    "صلى رضي عليه ﷺ"
)
_SUBJECT_END = re.compile(
    rf"[،,:(…]|(?<!\s[دأم])(?<!\s[دأم]\s)\.|(?<!\w)لـ*\s?[{MASK}#(]"
    rf"|{_WORD_START}(?:لل\w|{_ADJUNCT_WORDS}{_WORD_END})"
)
# These words introduce someone other than the subject.
_OTHER_PARTY = re.compile(
    _WORD_START
    + _make_pattern(
        "مع لقائه لقاء استقباله بحضور عقب بعد ردا خلال عن الذي التي حكومة مكتب إدارة_الرئيس عهد_ال "
        "باسم_الرئيس باسم_رئيس للرئيس تصريح تصريحات بيان كلمة مؤتمر حديث مقابلة"
    )
    + _WORD_END
)
_PERSON_NOUN = re.compile(
    "(?:ال)?"
    + _make_pattern(
        "رئيس وزير مدير نائب أمين مسؤول مسئول متحدث ناطق سفير مبعوث مندوب قائد زعيم ملك أمير "
        "شيخ سمو معالي سعادة صاحب دكتور مهندس أستاذ سيد لواء عميد عقيد مقدم رائد فريق_أول مستشار "
        "وكيل عضو مدرب لاعب نجم حارس مهاجم كاتب شاعر فنان ناقد باحث خبير محلل طبيب قاضي محامي "
        "إمام بابا عاهل حاكم محافظ مرشح روائي مخرج إعلامي صحفي صحافي مراسل استشاري أخصائي كابتن "
        "قيادي ناشط داعية مفتي رسول نبي ولي مساعد منسق ممثل كبير مؤسس"
    )
    + rf"ة?{_WORD_END}|[دأم]\s?\."
)
_BODY_NOUN = re.compile(
    "(?:ال)?"
    + _make_pattern(
        "مصدر مصادر بيان تقرير تقارير دراسة "
        "صحيفة صحف مجلة وكالة قناة محطة موقع إذاعة تلفزيون وسائل "
        "وزارة شركة هيئة مؤسسة منظمة حكومة لجنة مجلس مركز بنك مصرف شرطة جيش قيادة حركة حزب اتحاد "
        "نادي جامعة جمعية دائرة بلدية إدارة محكمة نيابة سلطات مجموعة مرصد رئاسة خارجية داخلية "
        "شهود مسؤولون خبراء محللون باحثون علماء أطباء مراقبون ناشطون دبلوماسيون إحصاءات بيانات"
    )
    + _WORD_END
)
_NATIONALITY = re.compile(r"ال\w+ية?\s+")
_DIVINE_NAME = re.compile(rf"(?:الله|تعالى|سبحانه|عز\s+وجل){_WORD_END}")
_RELATIVE_PRONOUN = re.compile(
    rf"{_WORD_START}[ول]?"
    + _make_pattern("الذي التي الذين اللي مين من ما مما لا لم لن أن لو إذا هل")
    + r"\s+$"
)
_PREPOSITION = re.compile(rf"{_WORD_START}{_make_pattern('على في عن إلى')}\s+$")
_IMPERSONAL = re.compile(rf"{_make_pattern('ما')}\s+$")
_OPENING_PHRASE = re.compile(
    r"[\W_]*(?:و?(?:من\s+(?:جانبه|جهته|ناحيته)ا?|بدورها?|كما|قد|لكن|كانت?)[\s،,]+)*"
)
_FRONTED_PHRASE = re.compile(
    rf"\W*و?{_make_pattern('حول عن بشأن ردا في بخصوص بالنسبة فيما على لدى من')}{_WORD_END}"
)
_FIRST_WORD = re.compile(r"(?!و?ال)[\w\u064b-\u0652]+(?<![ةً])\s+")
_DEFINITE_WORDS = re.compile(r"\S+(?:\s+ال\w+)*")
# After any other word, a name may be a possessor or an object.
_PRECEDES_SUBJECT = re.compile(r"(?:^|[:|.]|\b(?:ال\w+|[أا]ن))[\s#]*$")
_BEFORE_VERB = re.compile(r"\s*(?:قد\s+)?")
_COMMA = re.compile(r"[،,]\s*")
_SPACE = re.compile(r"[\s#]*")


def find_clauses(sentence: MaskedSentence, cues: list[int]) -> Iterator[ReportingClause]:
    """Yield the clauses whose verbs start at the positions `cues`."""
    text = sentence.text
    verbs = [verb for cue in cues if (verb := VERB.match(text, cue))]
    candidates = []
    for verb, next_verb in zip(verbs, [*verbs[1:], None], strict=False):
        limit = min(
            next_verb.start() if next_verb else len(text), verb.end() + MAX_SUBJECT_DISTANCE
        )
        if verb["present"] and _IMPERSONAL.search(text, max(0, verb.start() - 6), verb.start()):
            continue  # "which confirms that"
        if _PREPOSITION.search(text, max(0, verb.start() - 6), verb.start()):
            continue  # a noun: في كتب is "in books"
        quotation = text.find(MIN_SPEECH_MASK, verb.end(), limit + len(MIN_SPEECH_MASK))
        complementizer = _COMPLEMENTIZER.search(text, verb.end(), limit)
        if complementizer and _belongs_to_verb(text, verb, complementizer):
            candidates.append((verb, *complementizer.span()))
        elif quotation >= 0 and ("قال" in verb[0] or not text[verb.end() : quotation].strip()):
            candidates.append((verb, quotation, quotation))
    previous = None
    # A coordinated verb ends the content, whereas any other verb is part of it.
    clause_starts = {verb.start() for verb, *_ in candidates}
    content_ends = [
        verb.start()
        for verb in verbs
        if (verb["conjunction"] or verb["participle"] or verb[0][0] == "و")
        and (verb.start() in clause_starts or "،" in text[max(0, verb.start() - 3) : verb.start()])
    ] + [len(text)]
    for verb, subject_limit, content_start in candidates:
        content = content_start, content_ends[bisect_left(content_ends, content_start)]
        subject = _find_subject(sentence, verb, subject_limit, previous)
        # Without a subject, كتب may be "books", ذكر "mention" and توقع "signs".
        is_verb = subject.bounds or subject.is_pronoun or verb["participle"] or "قال" in verb[0]
        is_verb = is_verb or verb["present"] or not text[verb.end() : subject_limit].strip()
        previous = ReportingClause(verb.start(), subject, content if is_verb else None)
        yield previous


def _belongs_to_verb(text: str, verb: re.Match[str], complementizer: re.Match[str]) -> bool:
    if complementizer[0] == ":":
        return True
    # قال takes إن, so a distant أن is inside speech that has no complementizer.
    is_distant = complementizer.start() - verb.end() > 25
    if "قال" in verb[0] and is_distant and complementizer[0].startswith("أن"):
        return False
    return not _GOVERNS_COMPLEMENTIZER.search(text, verb.end(), complementizer.start())


def find_topic(sentence: MaskedSentence, end: int) -> Subject:
    """Return the subject of the main clause of `sentence.text[:end]`, as a pronoun's antecedent."""
    subject = _find_main_subject(sentence, end)
    return UNKNOWN_SUBJECT if sentence.has_other_person(subject, 0, end) else subject


def _find_main_subject(sentence: MaskedSentence, end: int) -> Subject:
    text = sentence.text
    opening = _OPENING_PHRASE.match(text, 0, end)
    assert opening
    start, agreement = opening.end(), ANY_AGREEMENT
    if _FRONTED_PHRASE.match(text, start, end):
        if not (comma := _COMMA.search(text, start, min(end, start + 50))):
            return Subject(None, ANY_AGREEMENT, is_pronoun=True)
        start = comma.end()
    starts_with_name = sentence.find_names(start, start + 1) or _PERSON_NOUN.match(text, start, end)
    if not starts_with_name and (verb := _FIRST_WORD.match(text, start, end)):
        start, word = verb.end(), verb[0].rstrip().removeprefix("و")
        agreement = FEMININE if word.endswith("ت") else MASCULINE | FEMININE * (word[:1] == "ت")
    if person := _find_person(sentence, start, min(end, start + 55)):
        return person.to_subject(agreement)
    if _PERSON_NOUN.match(text, start, end) and (phrase := _DEFINITE_WORDS.match(text, start, end)):
        is_complete = phrase[0].startswith("ال") and not phrase[0].endswith(("،", "."))
        return Subject(phrase.span() if is_complete else None, agreement)
    if _BODY_NOUN.match(text, start, end) or sentence.find_names(start, start + 1):
        return Subject(None, agreement)
    return Subject(None, ANY_AGREEMENT, is_pronoun=True)


def _find_subject(
    sentence: MaskedSentence, verb: re.Match[str], limit: int, previous: ReportingClause | None
) -> Subject:
    text, agreement = sentence.text, _get_agreement(verb[0], verb["present"])
    if verb["noun"] or verb[0] in ("كتب", "كتبت"):  # "X quoted Y as saying", or a byline
        return UNKNOWN_SUBJECT
    space = _SPACE.match(text, verb.end(), limit)
    start = space.end() if space else limit
    if verb["participle"] or start == limit or _SUBJECT_END.match(text, start, limit + 4):
        return _find_omitted_subject(sentence, verb, agreement, previous)
    if person := _find_person(sentence, start, limit):
        return person.to_subject(agreement)
    ends = sentence.iter_matches_outside_names(_SUBJECT_END, start, limit)
    end = start + len(text[start : next((end.start() for end in ends), limit)].rstrip())
    for name in sentence.find_names(start, start + 1):
        return UNKNOWN_SUBJECT if name.has_preposition else name.to_subject(agreement)
    if divine_name := _DIVINE_NAME.match(text, start):
        is_verb = "قال" in verb[0] or verb["present"]
        return Subject(divine_name.span(), 0) if is_verb else UNKNOWN_SUBJECT
    phrase = text[start:end]
    has_head = _PERSON_NOUN.match(phrase) or _BODY_NOUN.match(phrase) or not phrase.strip(MASK)
    # A family name that the recognizer missed, or an unlisted noun.
    is_name = (
        phrase.count(" ") < 2
        and phrase.startswith("ال")
        and verb["conjunction"] == "و"
        and not verb["present"]
    )
    if (has_head or is_name) and len(phrase) <= MAX_DESCRIPTION_LENGTH:
        return Subject((start, end), agreement)
    return UNKNOWN_SUBJECT


def _find_omitted_subject(
    sentence: MaskedSentence, verb: re.Match[str], agreement: int, previous: ReportingClause | None
) -> Subject:
    text, end = sentence.text, verb.start()
    # In a narrative, فقال usually introduces the other party's reply.
    is_reply = verb["conjunction"] == "ف" or (
        previous and not (verb["conjunction"] or verb["participle"])
    )
    if is_reply or _RELATIVE_PRONOUN.search(text, max(0, end - 8), end):
        return UNKNOWN_SUBJECT
    pronoun = Subject(None, agreement, is_pronoun=True)
    if previous:
        return pronoun
    name = sentence.find_name_ending_at(end - 1)
    is_bare_verb = not (verb["conjunction"] or verb["participle"])
    if (
        name
        and is_bare_verb
        and name.is_person
        and not name.has_preposition
        and _PRECEDES_SUBJECT.search(text[: name.start][-30:])
    ):
        return name.to_subject(agreement)
    subject = _find_main_subject(sentence, end)
    if subject.is_pronoun:
        is_fronted = _FRONTED_PHRASE.match(text) and not verb["participle"]
        is_ambiguous = not is_fronted and sentence.has_other_person(subject, 0, end)
        return UNKNOWN_SUBJECT if is_ambiguous else pronoun
    if not (subject.bounds and subject.agreement & agreement):
        return UNKNOWN_SUBJECT
    is_adjacent = _BEFORE_VERB.fullmatch(text, subject.bounds[1], end)
    is_shared = verb["participle"] or verb["conjunction"] or is_adjacent
    return subject._replace(agreement=agreement) if is_shared else UNKNOWN_SUBJECT


def _find_person(sentence: MaskedSentence, start: int, limit: int) -> Name | None:
    """Return the person whose name is at `start`, or follows the title that is at `start`."""
    text = sentence.text
    person = next((name for name in sentence.find_names(start, limit) if name.is_person), None)
    if person is None or person.has_preposition:
        return None
    if person.start == start:
        return person
    is_nationality = _NATIONALITY.fullmatch(text, start, person.start)
    has_title = (is_nationality or _PERSON_NOUN.match(text, start)) and not _OTHER_PARTY.search(
        text, start, person.start
    )
    return person if has_title else None


def _get_agreement(verb: str, present_prefix: str | None) -> int:
    verb = re.sub(_VOWEL_MARKS, "", verb)
    if verb.endswith(("وا", "ون")) or (verb.endswith("ين") and not verb.endswith("وبين")):
        return PLURAL
    if present_prefix:
        return FEMININE if present_prefix == "ت" else MASCULINE
    if verb.endswith("بالقول"):
        return MASCULINE | FEMININE
    is_feminine = verb.endswith(("ت", "ة", "ها")) and not verb.endswith("لفت")
    return FEMININE if is_feminine else MASCULINE
