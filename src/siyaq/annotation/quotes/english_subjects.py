"""Parsing of English noun phrases into speakers. A phrase that does not parse has no speaker."""

import re

from siyaq.annotation.quotes.clauses import (
    ANY_AGREEMENT,
    FEMININE,
    IMPERSONAL,
    MASCULINE,
    MASK,
    NEUTER,
    PERSONAL,
    PLURAL,
    UNKNOWN_SUBJECT,
    MaskedSentence,
    Name,
    Subject,
)
from siyaq.annotation.sentences.splitter import make_word_set

MAX_DESCRIPTION_WORDS = 12

TIME_PHRASE = (
    r"(?:(?:on|last|this|late|earlier)\s+)*(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun|yester|to)day"
    r"(?:\s+(?:morning|afternoon|evening|night))?|the\s+other\s+day"
    r"|(?<=[tsr]\s)(?:week|month|night|year))\b"
)
_PREPOSITIONS = "of|for|at|from|in|with|to|on|by|about|against|like|near|over|under|behind|among"
_DETERMINERS = "the|an?|my|his|her|its|their|our|your|one|another|some|many|most|several|both"
_CONJUNCTIONS = (
    "and|but|or|so|while|when|after|before|although|though|because|as|if|that|since|where|until"
    "|how|why|what|whether|then|yet|who|which"
)
_CLAUSE_WORDS = (
    "is|was|are|were|am|be|been|has|have|had|will|would|can|could|may|might|should|must|do|does|did"
    r"|not|i|we|you|u|me|he|she|it|they|him|them|this|there|just|\w+n['’]t|\w+['’](?:m|re|ll|ve|d)"
)
_AGREEMENT_BY_PRONOUN = {"he": MASCULINE, "she": FEMININE, "it": NEUTER, "they": PLURAL}
_AGREEMENT_BY_TITLE = dict.fromkeys(("mr", "sir", "lord"), MASCULINE) | dict.fromkeys(
    ("mrs", "ms", "miss", "lady", "dame", "baroness"), FEMININE
)
# Nouns for those who speak on behalf of the person in a following prepositional phrase.
_PROXY_NOUNS = make_word_set(
    "spokesman spokeswoman spokesperson lawyer attorney solicitor aide adviser advisor friend ally "
    "source agent publicist representative supporter critic mother father wife husband son daughter"
)
_PERSON_NOUNS = _PROXY_NOUNS | make_word_set(
    "president minister secretary chancellor chairman chairwoman chair chief executive director "
    "leader head boss manager coach captain officer official analyst economist expert professor "
    "researcher scientist doctor judge prosecutor senator governor mayor mp lawmaker diplomat "
    "envoy ambassador editor reporter journalist correspondent author writer star actor actress "
    "singer player striker champion dealer trader broker banker investor witness resident "
    "campaigner activist organiser organizer teacher student mom mum dad guy girl boy brother "
    "sister man woman king queen prince pope commissioner founder owner opponent backer member "
    "observer worker candidate"
)
_BODY_NOUNS = make_word_set(
    "company firm group bank government ministry department agency commission committee council "
    "court union party club police army military authority office board association organisation "
    "organization charity watchdog regulator report statement study survey poll newspaper paper "
    "media radio television data figure research document"
)
_INDEFINITE_WORDS = make_word_set(
    "someone somebody something everyone everybody everything anyone anybody nobody nothing no one "
    "people ppl all lol rt"
)
_WORD = re.compile(r"[@#]?\w+(?:[-&./]\w+)*(?:['’]s?(?!\w))?\.?")
_PHRASE_BOUNDARY = re.compile(
    rf"[;:!?()\[\]|\"“”…{MASK}]|,(?!\d)|\.\.|\s[-–—]+\s|[—–]|[^\x00-\u2fff]"
    rf"|(?<![\w'’@#-])(?!US|IT|WHO|May|Will)(?i:{_CONJUNCTIONS}|{_CLAUSE_WORDS})(?![\w-])(?:['’]s)?"
)
_PREPOSITION = re.compile(rf"(?<=\s)(?:{_PREPOSITIONS})\s")
_PHRASE_START = re.compile(rf"(?<=\s)(?:{_DETERMINERS}|The|Mrs?|Ms|Dr)\.?\s")
_ENDS_WITH_PREPOSITION = re.compile(rf"\b(?:{_PREPOSITIONS})\s+$")
_LEADING_ADVERBS = re.compile(
    rf"(?i)(?:[\s<]+|(?:however|meanwhile|later|earlier|now|also|even|well|recently|{TIME_PHRASE})\b"
    r"|(?:in|on|last)\s+(?:\d+\s+)?\w+(?=\s+(?:the|an?)\s))*"
)
_ADVERBIAL = re.compile(
    rf"(?i)\s*(?:(?:but|and)\s+)?(?:(?:{_PREPOSITIONS}|after|before|while|when|although|though|as"
    r"|if|since|despite|during|asked|last|earlier|later|according|[a-z]{3,}ing(?=\s+(?-i:[a-z])))\b"
    rf"|(?:however|meanwhile|instead|now|\w+ly|{TIME_PHRASE})?\s*$)"
)
_DETERMINER = re.compile(rf"(?i)(?:{_DETERMINERS})\s")
_NAME_SUFFIX = re.compile(r"(?:\s+(?:MP|MEP|QC|Jr|Sr|Inc|Corp|Ltd|Co|the\s+[a-z]+)\.?)?[\s>]*")
_CAPITALIZED_TAIL = re.compile(r"(?<![\w@#'’-])[A-Z][\w&.-]*(?:\s+[A-Z][\w&.-]*){0,4}$")
_CONJUNCTION = re.compile(r"(?i)\s*(?:(?:but|and|yet)\s+)?")
_RELATIVE_CLAUSE = re.compile(r"\s*(?:who|whose|which|where|including|such as)\b")
_POSSESSIVE = re.compile(r"['’]")
_SEGMENT_END = re.compile(r",(?!\d)")
_LEADING_HANDLES = re.compile(r"\W*(?:@\w+\s+)*@\w+")


def parse_subject_before(sentence: MaskedSentence, end: int) -> tuple[int, Subject]:
    """Return the start and the referent of the noun phrase that ends at `end`."""
    text = sentence.text
    last_word = text[max(0, end - 6) : end].rsplit(None, 1)[-1:] or [""]
    if agreement := _AGREEMENT_BY_PRONOUN.get(last_word[0].lstrip(f"(,{MASK}").lower()):
        return end - len(last_word[0]), Subject(None, agreement, is_pronoun=True)
    start = window_start = max(0, end - 120, text.rfind(MASK, 0, end))
    for boundary in sentence.iter_matches_outside_names(_PHRASE_BOUNDARY, window_start, end):
        if not (boundary[0] == "and" and _joins_capitalized_words(text, boundary)):
            start = boundary.end()
    return start, parse_noun_phrase(sentence, start, end)


def parse_subject_with_apposition(sentence: MaskedSentence, start: int, end: int) -> Subject:
    """Parse "Jane Miller, a director," or "However, its director, Jane Miller,"."""
    segments, has_skipped_segment = _split_segments(sentence, start, end), False
    for index, (segment_start, segment_end) in enumerate(segments):
        if _RELATIVE_CLAUSE.match(sentence.text, segment_start):
            break
        if _ADVERBIAL.match(sentence.text, segment_start, segment_end):
            continue
        phrase_start, subject = parse_subject_before(sentence, segment_end)
        if subject.is_pronoun:
            return subject
        if subject.bounds and has_skipped_segment and not subject.agreement & PERSONAL:
            break  # likely part of the skipped phrase, as in "a bank of Durham, N.C.,"
        has_skipped_segment = True
        if subject.bounds:
            if _skip_conjunction(sentence.text, segment_start) < phrase_start - 1 and (
                not sentence.text[:phrase_start].rstrip().endswith(("and", "but", MASK))
            ):
                break  # the phrase is the object of another verb
            return _prefer_appositive_name(sentence, subject, segments[index + 1 : index + 2])
    return UNKNOWN_SUBJECT


def parse_subject_after(sentence: MaskedSentence, start: int, end: int) -> Subject:
    """Parse the subject that follows a verb, as in "said Jane Miller, a director"."""
    first, *others = _split_segments(sentence, start, end)
    boundaries = sentence.iter_matches_outside_names(_PHRASE_BOUNDARY, *first)
    phrase_end = next((boundary.start() for boundary in boundaries), first[1])
    return _prefer_appositive_name(
        sentence, parse_noun_phrase(sentence, start, phrase_end), others[:1]
    )


def parse_noun_phrase(sentence: MaskedSentence, start: int, end: int) -> Subject:
    """Return the name that is the head of the phrase, or else the phrase if it is well formed."""
    text = sentence.text
    start = _skip_pattern(_LEADING_ADVERBS, text, start, end)
    end = start + len(text[start:end].rstrip().rstrip(">"))
    for restart in sentence.iter_matches_outside_names(_PHRASE_START, start, end):
        position = restart.start()
        name = sentence.find_name_ending_at(position - 1)
        is_apposition = name and name.is_person and restart[0].startswith("the")
        if not (is_apposition or _ENDS_WITH_PREPOSITION.search(text, start, position)):
            start = position
    prepositions = list(sentence.iter_matches_outside_names(_PREPOSITION, start, end))
    head_end = prepositions[0].start() - 1 if prepositions else end
    words = _WORD.findall(text, start, head_end)
    if not words:
        return UNKNOWN_SUBJECT
    noun = _to_singular(words[-1])
    names = sentence.find_names(start, end)
    head = next((name for name in names if _NAME_SUFFIX.fullmatch(text, name.end, head_end)), None)
    # A title of the form "Minister for Europe" precedes its holder's name.
    ends_with_person = prepositions and names and names[-1].is_person and names[-1].end == end
    if head and (head.is_person or not ends_with_person):
        return _name_to_subject(text, start, head)
    if ends_with_person:
        last = names[-1]
        modifiers = _WORD.findall(text, prepositions[-1].end(), last.start)
        if modifiers and noun not in _PROXY_NOUNS and noun not in _BODY_NOUNS:
            is_titled = modifiers[-1].lower().rstrip(".") in _AGREEMENT_BY_TITLE
            return UNKNOWN_SUBJECT if is_titled else last.to_subject()
    if words[-1][0] == "@":  # the handles that open a reply are its addressees
        is_addressee = _LEADING_HANDLES.fullmatch(text, 0, head_end)
        bounds = head_end - len(words[-1]), head_end
        return UNKNOWN_SUBJECT if is_addressee else Subject(bounds, ANY_AGREEMENT)
    return _parse_description(text, start, head_end, end, words)


def find_topic(sentence: MaskedSentence, end: int) -> Subject:
    """Return the subject of the main clause of `sentence.text[:end]`, as a pronoun's antecedent."""
    subject = find_main_subject(sentence, end)
    # "Ms Miller wrote to Mr Jones. She said" is the only safe case with 2 people.
    is_safe = subject.is_pronoun or subject.agreement == FEMININE
    return subject if is_safe or not sentence.has_other_person(subject, 0, end) else UNKNOWN_SUBJECT


def find_main_subject(sentence: MaskedSentence, end: int) -> Subject:
    """Return the subject of the main clause of `sentence.text[:end]`."""
    text = sentence.text
    segments = _split_segments(sentence, 0, end)
    while segments and _ADVERBIAL.match(text, *segments[0]):
        del segments[0]
    if not segments:
        return Subject(None, ANY_AGREEMENT, is_pronoun=True)
    start, end = segments[0]
    start = _skip_pattern(_LEADING_ADVERBS, text, _skip_conjunction(text, start), end)
    first_word = _WORD.match(text, start, end)
    if first_word and (agreement := _AGREEMENT_BY_PRONOUN.get(first_word[0].lower())):
        # Unless it is the subject of the reporting verb, "it" rarely refers to a speaker.
        is_pronoun = agreement != NEUTER or len(text[start:end].split()) < 3
        return Subject(None, agreement, is_pronoun)
    for pattern in _PHRASE_BOUNDARY, _PREPOSITION:
        matches = sentence.iter_matches_outside_names(pattern, start, end)
        end = next((match.start() for match in matches), end)
    # A subject without a determiner may be a name that the recognizer missed.
    subject = Subject(None, IMPERSONAL if _DETERMINER.match(text, start) else ANY_AGREEMENT)
    position = start
    for word in _WORD.finditer(text, start, end):
        if word.start() < position:
            continue
        if names := sentence.find_names(*word.span()):
            position = names[0].end
            if not _POSSESSIVE.match(text, position):
                subject = _name_to_subject(text, start, names[0])
                next_word = (text[position:end].split() or [""])[0]
                if names[0].is_person and next_word not in _PERSON_NOUNS:
                    break
        elif (noun := _to_singular(word[0])) in _PERSON_NOUNS or noun in _BODY_NOUNS:
            subject = Subject((start, word.end()), _get_noun_agreement(word[0]))
        elif word[0].islower() and (subject.bounds or word[0].endswith(("ed", "s"))):
            break  # the verb
    return _prefer_appositive_name(
        sentence, subject, segments[1:2] if end == segments[0][1] else []
    )


def _parse_description(text: str, start: int, head_end: int, end: int, words: list[str]) -> Subject:
    if len(words) > 1 and words[-1].endswith(("ed", "ing", "close", "familiar")):
        words = words[:-1]  # as in "analysts polled by Reuters"
    noun = _to_singular(words[-1])
    if noun in _INDEFINITE_WORDS or any(word[0] in "@#" for word in words):
        return UNKNOWN_SUBJECT
    is_known_noun = noun in _PERSON_NOUNS or noun in _BODY_NOUNS
    if (
        not is_known_noun
        and head_end == end
        and (name := _CAPITALIZED_TAIL.search(text, start, head_end))
    ):
        # The recognizer missed the name. A capital at the start of a sentence is no evidence.
        is_name = text[: name.start()].strip() or len(words) > 1 or not words[0].endswith("ing")
        return Subject(name.span(), ANY_AGREEMENT) if is_name else UNKNOWN_SUBJECT
    is_phrase = is_known_noun or (
        _DETERMINER.match(text, start) and len(words) > 1 and head_end == end
    )
    if not is_phrase or len(text[start:end].split()) > MAX_DESCRIPTION_WORDS:
        return UNKNOWN_SUBJECT
    return Subject((start, end), _get_noun_agreement(words[-1]))


def _name_to_subject(text: str, phrase_start: int, name: Name) -> Subject:
    previous_word = (text[phrase_start : name.start].split() or [""])[-1]
    if previous_word.islower() and previous_word.endswith("ing"):
        return UNKNOWN_SUBJECT  # an object, as in "officers questioning Miller"
    if previous_word == "and":
        has_handle = "@" in text[phrase_start : name.start]
        return Subject(None if has_handle else (phrase_start, name.end), PLURAL)
    # The recognizer may include the title in the name.
    titles = (
        word.lower().rstrip(".") for word in (previous_word, text[name.start : name.end].split()[0])
    )
    return name.to_subject(max(_AGREEMENT_BY_TITLE.get(title, 0) for title in titles))


def _prefer_appositive_name(
    sentence: MaskedSentence, subject: Subject, segments: list[tuple[int, int]]
) -> Subject:
    """Return the person that fills the segment after a description, or else `subject`."""
    if not (subject.bounds and segments and subject.agreement & PERSONAL):
        return subject
    name = sentence.find_name_ending_at(subject.bounds[1])
    is_title = sentence.text[: subject.bounds[1]].split()[-1].lower() in _PERSON_NOUNS
    if name and name.is_person and name.start == subject.bounds[0] and not is_title:
        return subject
    start, end = segments[0]
    for name in sentence.find_names(start, end)[:1]:
        title = sentence.text[start : name.start].strip()
        is_whole = not sentence.text[name.end : end].strip(". \n") and (
            not title or title.istitle()
        )
        if name.is_person and is_whole:
            return name.to_subject()
    return subject


def _joins_capitalized_words(text: str, conjunction: re.Match[str]) -> bool:
    before = text[max(0, conjunction.start() - 20) : conjunction.start()].split()
    return bool(before) and before[-1][0].isupper() and text[conjunction.end() + 1 :][:1].isupper()


def _split_segments(sentence: MaskedSentence, start: int, end: int) -> list[tuple[int, int]]:
    commas = [match.start() for match in _SEGMENT_END.finditer(sentence.text, start, end)]
    return list(zip([start, *(comma + 1 for comma in commas)], [*commas, end], strict=True))


def _get_noun_agreement(word: str) -> int:
    noun = _to_singular(word)
    if noun != word.lower().rstrip(".") or noun == "police":
        return PLURAL
    if noun in _BODY_NOUNS:
        return IMPERSONAL
    if noun.endswith("man"):
        return FEMININE if noun.endswith("woman") else MASCULINE
    return PERSONAL if noun in _PERSON_NOUNS else ANY_AGREEMENT


def _to_singular(word: str) -> str:
    word = word.lower().rstrip(".")
    if word.endswith(("ss", "us")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def _skip_conjunction(text: str, start: int) -> int:
    return _skip_pattern(_CONJUNCTION, text, start, len(text))


def _skip_pattern(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    match = pattern.match(text, start, end)
    return match.end() if match else start
