"""Chinese reporting clauses: subject, verb and content, and sources of the form 据 X 报道."""

import re
from collections.abc import Iterator

from siyaq.annotation.quotes.clauses import (
    ANY_AGREEMENT,
    FEMININE,
    IMPERSONAL,
    MASCULINE,
    MASK,
    MAX_SUBJECT_DISTANCE,
    PERSONAL,
    PLURAL,
    UNKNOWN_SUBJECT,
    MaskedSentence,
    ReportingClause,
    Subject,
)
from siyaq.lexicon.romanization import is_chinese_name
from siyaq.lexicon.transliteration import is_chinese_transcription
from siyaq.text.chinese import to_simplified

MAX_DESCRIPTION_LENGTH = 30  # characters

VERB = re.compile(
    r"(?:(?<![数數证證占佔依])根?[据據](?P<source>[^，。：]{2,30}?)的?(?:报道|報道|報導|介绍|介紹|透露|消息|称|稱|[说說](?!法))[称稱]?"
    r"|(?:告诉|告訴)[^，。：]{1,20}(?=[，：])(?!，[他她]?[还還]?[补補]充)"
    r"|(?:补充|補充|解释|解釋|警告|回应|回應|强调|強調|评论|評論|报道|報道)[说說道称稱]"
    r"|表示(?![强強]烈|很?高[兴興]|反[对對]|[感欢歡怀懷担擔支歉祝哀满滿不关關赞贊同遗遺][谢謝迎疑忧憂心持意贺賀悼满滿注同情憾成])"
    r"|指出|强调|強調|认为|認為|宣布|宣佈|透露|声称|聲稱|宣称|宣稱|坦言|承认|承認|写道|寫道|[说說问問]道"
    r"|(?<![来來小传傳虽雖是如以再听聽据據演学學话話不者所能想要别別敢怎么麼实實解劝勸乱亂胡])[说說]"
    r"(?![明法服话話是了过過到出起啥得说說完着好呢吧啊实實真不]|什[么麼]|一[下句声])"
    r"|(?<![名简簡被号號俗堪职職人统統之昵自谎謊堪])[称稱](?![为為之号號赞讚作呼雄霸王]))(?![的了])"
)
# The patterns below match simplified characters.
_SPACE = r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])"  # separates the clauses of a headline
_CLAUSE_START = re.compile(rf"(?s).*(?:[，,：:；;！!？?#\]】…~\n]|\s[-–—]\s|{_SPACE}|{MASK}{{9}})")
_SEGMENT = re.compile(r"[^，,：:；;]+")
_TIME = (
    r"[上本这]?(?:周|星期)[一二三四五六日天]|[今昨近当前][天日晚]|日前|\d+\s*[年月日]|[今去]年|此前"
    r"|[随之]后|[赛会][前后]|最近|当时|目前|[上下]午"
)
_TIME_WORD = re.compile(_TIME)
_OPENING_WORDS = re.compile(
    rf"(?:[\s（(【]|但是?|而且?|不过|同时|所以|因此|然而|此外|另外|对此|尽管|虽然|因为|其中|{_TIME})*"
)
# The first word after a subject: a preposition, an adverb or another verb.
_SUBJECT_END = re.compile(
    r"[在于对向还也则曾又并却就都跟给和与已亦均]|接[受着]|继续|回答|补充|进一步|一直|一再|多次|再次"
    r"|通过|发[表文布推]|明确|公开|正式|坚[持称]|最后|后来|甚至|同时|总是|经常|刚刚?|[笑哭]着"
    rf"|{_TIME}"
)
_NOT_ASSERTED = re.compile(r"(?:没有?|[未不被会]|如果|可以|应该|是否|不[能敢要许会]\w{0,3})$")
_AGREEMENT_BY_PRONOUN = {"他": MASCULINE, "她": FEMININE, "他们": PLURAL, "她们": PLURAL}
_PRONOUN = re.compile("[他她]们?+(?![的人爸妈父母])")
_PERSON_NOUNS = (
    "[^成增延生]长|主席|总统|总理|首相|大臣|大使|经理|总裁|总监|主任|主管|教授|发言人|负责人|创始人|.师"
    "|专家|学家|记者|学者|教练|主帅|.员|院士|医生|护士|.官|居民|书记|领袖|领导人?|作者|冠军|人士|先生|女士"
    "|博士|顾问|代表|网友|患者|同事|同学|朋友|老板|[爸妈]|[父母]亲|[爷奶]|.者|CEO"
)
_BODY_NOUNS = (
    "公司|集团|银行|大学|政府|[警官军院校中美俄]方|当局|法院|医院|机构|组织|部门|委员会|协会|中心|媒体"
    "|[外美英日港台]媒|报告|声明|研究|消息|报道|新闻|电视台|[部局委厅署社报网党]"
)
_PERSON_NOUN = re.compile(f"(?:{_PERSON_NOUNS})$")
_ADVERBIAL = re.compile(
    rf"(?s)[\s{MASK}]*(?:(?:在|谈到|对于|作为|关于).*|.*[后时前]|{_OPENING_WORDS.pattern})"
)
_BODY_NOUN = re.compile(f"(?:{_BODY_NOUNS})$")
_TITLE_AND_NAME = re.compile(
    rf"(?s)(?:.*(?:{_PERSON_NOUNS}))?\s?(?P<name>.{{2,}}?)\s?(?:先生|女士)?"
)
_LATIN_NAME = re.compile(r"[A-Z][A-Za-z .'-]*[a-z]")
_DOTTED_NAME = re.compile(r"\w{1,7}(?:[·•]\w{1,7}){1,3}")
_NAME_SUFFIX = re.compile(rf"\s*(?:[（(][^()（）]*[)）])?\s*(?:{_PERSON_NOUNS}|本人|方面)?\s*")
# Words that show that a phrase is a clause, and not a noun phrase.
_CLAUSE_WORD = re.compile(
    r"[你是了吗呢吧啊被把让说听看想@]|我(?![们的爸妈国])|觉得|质疑|自己|建议|如果|没有|^的|不"
)
_CONTENT_END = re.compile(
    r"[】…]|； ?\d+、"
    r"|[，；](?:同时|此外|另外)?(?:但?[他她][还又]?|[还并又])(?:补充|表示|强调|指出|提到|透露|称|说)"
)
_PUNCTUATION = re.compile("[，。,]")
_HEADLINE_BREAK = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\d\u3400-\u9fff])")
_HASHTAG_END = re.compile("[#】]")
_BRACKETS = re.compile(r"\s*[（(][^()（）]*[)）]\s*$")


def find_clauses(sentence: MaskedSentence) -> Iterator[ReportingClause]:
    """Yield the sentence's clauses."""
    text, previous = sentence.text, None
    if not VERB.search(text):
        return
    simplified = _simplify_sentence(sentence)
    for verb in VERB.finditer(text):
        start, end = verb.span()
        content_end = _find_content_end(simplified.text, start, end)
        if verb["source"]:
            subject = _parse_noun_phrase(simplified, *verb.span("source"))
            yield ReportingClause(start, subject, (end, content_end), is_source=True)
            continue
        if _NOT_ASSERTED.search(simplified.text, max(0, start - 5), start):
            continue
        window_start = max(0, start - MAX_SUBJECT_DISTANCE)
        boundary = _CLAUSE_START.match(text, window_start, start)
        clause_start = boundary.end() if boundary else window_start
        subject = _parse_clause_subject(simplified, clause_start, start) or (
            previous.subject if previous else _find_shared_subject(simplified, clause_start)
        )
        is_final = not text[end:].strip(" \n。.，,")
        previous = ReportingClause(
            start, subject, (0, clause_start) if is_final else (end, content_end)
        )
        yield previous


def find_topic(sentence: MaskedSentence, end: int) -> Subject:
    """Return the subject of the main clause of `sentence.text[:end]`, as a pronoun's antecedent."""
    if end < len(sentence.text):  # exclude the clause of the pronoun that is being resolved
        end = max(0, *(sentence.text.rfind(mark, 0, end) for mark in "，,：；"))
    subject = _find_main_subject(_simplify_sentence(sentence), end)
    is_ambiguous = not subject.is_pronoun and sentence.has_other_person(subject, 0, end)
    return UNKNOWN_SUBJECT if is_ambiguous else subject


def _simplify_sentence(sentence: MaskedSentence) -> MaskedSentence:
    """Convert to simplified characters, and drop names that are or run into a time, as 周一 is."""
    text = to_simplified(sentence.text)
    names = [
        name
        for name in sentence.names
        if not _OPENING_WORDS.fullmatch(text, name.start, name.end)
        and not _TIME_WORD.fullmatch(text, name.end - 1, name.end + 1)
    ]
    return MaskedSentence(text, names)


def _find_content_end(text: str, verb_start: int, verb_end: int) -> int:
    """Return the end of the hashtag or headline that has the verb, or the speaker's next clause."""
    is_in_hashtag = text.count("#", 0, verb_start) % 2
    match = (_HASHTAG_END if is_in_hashtag else _CONTENT_END).search(text, verb_end)
    is_headline = not (match or _PUNCTUATION.search(text))
    match = _HEADLINE_BREAK.search(text, verb_end + 1) if is_headline else match
    return match.start() if match else len(text)


def _find_shared_subject(sentence: MaskedSentence, end: int) -> Subject:
    """Return the subject of an earlier clause, for a verb that has none of its own."""
    subject = _find_main_subject(sentence, end)
    return UNKNOWN_SUBJECT if subject.agreement == ANY_AGREEMENT else subject


def _find_main_subject(sentence: MaskedSentence, end: int) -> Subject:
    """Return the last pronoun or person that opens a clause of `sentence.text[:end]`."""
    text = sentence.text
    for segment in reversed(list(_SEGMENT.finditer(text, 0, end))):
        start = _skip_opening_words(text, *segment.span())
        if text.startswith(("我", "你"), start):
            return UNKNOWN_SUBJECT
        if pronoun := _PRONOUN.match(text, start, end):
            return Subject(None, _AGREEMENT_BY_PRONOUN[pronoun[0]], is_pronoun=True)
        for name in sentence.find_names(start, segment.end()):
            is_subject = name.start == start or _PERSON_NOUN.search(text, start, name.start)
            has_verb = _SUBJECT_END.search(text, start, name.start)
            if name.is_person and is_subject and not has_verb and text[name.end :][:1] != "的":
                return name.to_subject()
    # Any other clause may have a subject that the recognizer missed.
    segments = _SEGMENT.findall(text, 0, end)
    return Subject(None, ANY_AGREEMENT, is_pronoun=all(map(_ADVERBIAL.fullmatch, segments)))


def _parse_clause_subject(sentence: MaskedSentence, start: int, end: int) -> Subject | None:
    """Return the subject of the clause whose verb is at `end`, or None if it is omitted."""
    text = sentence.text
    start = _skip_opening_words(text, start, end)
    if pronoun := _PRONOUN.match(text, start, end):
        return Subject(None, _AGREEMENT_BY_PRONOUN[pronoun[0]], is_pronoun=True)
    ends = [
        match.start() for match in sentence.iter_matches_outside_names(_SUBJECT_END, start, end)
    ]
    if start == end or (ends[:1] == [start] and not is_chinese_name(text[start:end])):
        return None
    # A character such as 对 or 和 can also be part of the subject, as in 反对党 and 共和党.
    for phrase_end in [*ends, end]:
        subject = _parse_noun_phrase(sentence, start, phrase_end)
        if subject != UNKNOWN_SUBJECT:
            return subject
        if text[phrase_end : phrase_end + 1] in "在向跟给接" or text[start] in "我你":
            break
    return UNKNOWN_SUBJECT


def _parse_noun_phrase(sentence: MaskedSentence, start: int, end: int) -> Subject:
    text = sentence.text
    phrase = _BRACKETS.sub("", text[start:end]).rstrip()
    end = start + len(phrase)
    for name in sentence.find_names(start, end)[-1:]:
        suffix = _NAME_SUFFIX.fullmatch(text, name.end, end)
        is_head = suffix and (name.is_person or (name.start, name.end) == (start, end))
        is_object = _CLAUSE_WORD.search(text, max(start, name.start - 2), name.start)
        before = text[max(start, name.start - 1) : name.start]
        is_partial = before and (before in "·•" or is_chinese_transcription(before))
        if is_head and not (is_object or is_partial):
            return name.to_subject()
    if not phrase or _CLAUSE_WORD.search(phrase) or len(phrase) > MAX_DESCRIPTION_LENGTH:
        return UNKNOWN_SUBJECT
    if _BODY_NOUN.search(phrase) or phrase.endswith("》") or not phrase.strip(MASK):
        return Subject((start, end), IMPERSONAL)
    if (titled := _TITLE_AND_NAME.fullmatch(phrase)) and _is_name(titled["name"]):
        return Subject((start + titled.start("name"), start + titled.end("name")), PERSONAL)
    if _PERSON_NOUN.search(phrase.removesuffix("们")):
        return Subject((start, end), PERSONAL | PLURAL)
    return UNKNOWN_SUBJECT


def _is_name(word: str) -> bool:
    if _OPENING_WORDS.fullmatch(word):
        return False  # 周六, Saturday, starts with a surname
    return bool(
        is_chinese_name(word) or _LATIN_NAME.fullmatch(word) or _DOTTED_NAME.fullmatch(word)
    )


def _skip_opening_words(text: str, start: int, end: int) -> int:
    opening = _OPENING_WORDS.match(text, start, end)
    return opening.end() if opening else start
