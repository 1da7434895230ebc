"""English reporting clauses: "X said (that) Y", "Y, X said", "Y, said X" and "according to X"."""

import re
from collections.abc import Iterator

from siyaq.annotation.quotes.clauses import (
    MASK,
    MAX_SUBJECT_DISTANCE,
    PLURAL,
    UNKNOWN_SUBJECT,
    MaskedSentence,
    ReportingClause,
    Subject,
)
from siyaq.annotation.quotes.english_subjects import (
    TIME_PHRASE,
    find_main_subject,
    parse_subject_after,
    parse_subject_before,
    parse_subject_with_apposition,
)
from siyaq.annotation.spans import Bounds

VERB = re.compile(
    r"\b(?:(?P<source>[Aa]ccording(?:\s+to|$))|(?P<told>told|tells|asked(?=\s+(?:me|him|her|us|them)\b))|(?P<plain>said|says|say|saying)|"
    r"added|adds|adding|announced|stated|warned|warns|claimed|argued|argues|insisted|insists|noted|"
    r"explained|explains|admitted|admits|confirmed|confirms|reported|wrote|writes|declared|stressed|"
    r"suggested|suggests|denied|replied|asked|tweeted|predicted|commented|continued|shouted|conceded|"
    r"agreed|revealed|recalled|acknowledged|concluded)\b"
)
_CLAUSE_OPENER = r"(?:that|he|she|it|they|we|I|there|his|her|its|their|the)\b"
_ADJUNCTS = re.compile(
    rf"(?:\s+{TIME_PHRASE}|\s+(?:in|at|during)\s+(?:an?|the|his|her|its)\s+(?:\w+\s+){{0,2}}?"
    r"(?:statement|interview|report|letter|speech|conference|tweet|post)\b|\s+on\s+Twitter\b"
    r"|\s+recently\b|\s+(?:in\s+[A-Z]\w+|(?:on\s+)?[A-Z]\w+\s\d\w*)(?=\s+that\b))*"
    r"(?P<that>\s*:|,?\s+that\b(?!['’]|\s+(?:to|about|in\s+an?)\s))?"
)
_ADDRESSEE = re.compile(
    r"\s+(?:the|an?|his|her|my)(?:\s+[a-z]+){2}(?=\s+(?:that|he|she|they|I)\b)|"
    r"\s+(?:the|an?)\s+(?:[A-Z\d][\w'-]*\s+){1,5}[a-z]+(?=\s+that\b)|"
    r"\s+(?!by\b|to\b|nothing\b)(?:(?:the|an?|his|her|my)\s+)?(?:news\s+|press\s+|prime\s+)?@?[\w']+"
    rf"(?:\s+(?!{_CLAUSE_OPENER})(?:and\s+\w+|[A-Z0-9][\w']*|programme|website|newspaper|magazine"
    r"|agency|conference)){0,6}"
)
_OPENS_CLAUSE = re.compile(rf"\s+(?!the\s|his\s|her\s|its\s|their\s){_CLAUSE_OPENER}")
_NO_CLAUSE = re.compile(
    r"\s*(?:[,.;!?)]|$|(?:to|of|by|about|against|with|on|is|was|and|nothing|something|anything|so|yes"
    r"|which|what|every|no\s+to|all\s+(?:that|this)|exactly|the\s+same|bye|goodbye|hi|hello|sorry|no\W*$|it\s+(?:all|best)|at\s+the\s+time\W*$)\b)"
)
_FINITE_VERB = re.compile(
    r"(?i)\b(?:is|was|are|were|has|have|had|will|would|can|could|may|might|should|must|did|does)\b"
)
_TRAILING_MODIFIERS = re.compile(
    r"(?:(?:\s+|^)(?:has|have|had|also|later|earlier|then|now|just|once|first|ever|already|still|again"
    rf"|always|{TIME_PHRASE}|[a-z]{{4,}}ly(?<!family)(?<!assembly))|\s*\([^()]*\)|\s[-–—]\s[^–—]*\s[-–—]|(?<=\w)\s+<[^<>]*>)$"
)
# Passives, negations and modals, which do not assert that the subject spoke.
_NOT_ASSERTED = re.compile(
    r"(?i:\b(?:is|are|was|were|am|be|been|being|get|got|to|not|never|would|will|could|can|should"
    r"|might|must|do|did|does|the|an?|of|without|gonna|wanna|just(?=$))|\bmay|n['’]?t"
    r"|['’](?:s|m|d|ll|re))$"
)
_OMITTED_SUBJECT = re.compile(r"(?:\b(?:and|but|before|after|by)|,)$")
_HYPOTHETICAL = re.compile(r"(?i)\b(?:if|what|whether|unless|wish|imagine)\s*$")
_CLAUSE_START = re.compile(rf"(?s).*(?:[;:]|{MASK},\s|\s-+\s(?=[^,]*,[^,]*,))")
_SUBJECT_AFTER = re.compile(rf"(?:[^.;:{MASK}]|(?<=[A-Z])\.|(?<=[MD][rs])\.|\.(?=\w))*")
_PRECEDES_CLAUSE = re.compile(rf"[,{MASK}]\s*$")
_OPENING_PHRASE = re.compile(r"\s*(?:[\w'’]+\s+){0,2}\w+,\s*")
_NEXT_CLAUSE = re.compile(
    rf"(?:,?\s(?:and|but)\s(?:(?:s?he|I)\s)?(?:also\s)?|(?<={MASK})\s)(?:said|says|added|adds)\b"
)
_STARTS_QUOTATION = re.compile(rf"[\s,:-]*{MASK}")


def find_clauses(sentence: MaskedSentence, cues: list[int]) -> Iterator[ReportingClause]:
    """Yield the clauses whose verbs start at the positions `cues`."""
    previous = None
    for cue in cues:
        verb = VERB.match(sentence.text, cue)
        if verb and (clause := _parse_clause(sentence, verb, previous)):
            yield (previous := clause)


def _parse_clause(
    sentence: MaskedSentence, verb: re.Match[str], previous: ReportingClause | None
) -> ReportingClause | None:
    text, start = sentence.text, verb.start()
    window_start = max(0, start - MAX_SUBJECT_DISTANCE)
    head = text[window_start:start].rstrip()
    if clause := _parse_inverted_clause(sentence, verb, head):
        return clause
    while modifier := _TRAILING_MODIFIERS.search(head, len(head) - _get_tail_length(head)):
        head = head[: modifier.start()]
    if _NOT_ASSERTED.search(head, max(0, len(head) - 9)):
        return None
    head_end = phrase_start = window_start + len(head)
    is_participle = verb[0].endswith("ing")
    if head.endswith(",") and not is_participle:
        clause_start = _CLAUSE_START.match(text, window_start, head_end - 1)
        phrase_start = clause_start.end() if clause_start else window_start
        subject = parse_subject_with_apposition(sentence, phrase_start, head_end - 1)
    elif _OMITTED_SUBJECT.search(head, max(0, len(head) - 7)):
        subject = previous.subject if previous else _find_shared_subject(sentence, head_end)
    elif is_participle:
        subject = UNKNOWN_SUBJECT
    else:
        phrase_start, subject = parse_subject_before(sentence, head_end)
    if _HYPOTHETICAL.search(text, max(0, phrase_start - 10), phrase_start):
        return None
    if verb[0] == "say" and subject.agreement & PLURAL == 0:
        subject = UNKNOWN_SUBJECT  # an imperative or an infinitive
    precedes = _PRECEDES_CLAUSE.search(text, max(0, phrase_start - 3), phrase_start)
    content = _find_content(text, verb, (0, phrase_start) if precedes else None)
    return ReportingClause(start, subject, content) if content else None


def _get_tail_length(head: str) -> int:
    """Return how many characters to search for a modifier. Only a parenthesis is long."""
    return min(len(head), 22 if head[-1:].isalpha() else 80)


def _parse_inverted_clause(
    sentence: MaskedSentence, verb: re.Match[str], head: str
) -> ReportingClause | None:
    text, (start, end) = sentence.text, verb.span()
    if not verb["source"] and (
        not head.endswith((",", MASK)) or verb["told"] or verb[0].endswith("ing")
    ):
        return None
    phrase = _SUBJECT_AFTER.match(text, end, end + MAX_SUBJECT_DISTANCE)
    assert phrase
    subject = parse_subject_after(sentence, end, phrase.end())
    first_segment = phrase[0].partition(",")[0]
    if verb["source"]:
        is_initial = len(head.split()) < 3
        content = (end + len(first_segment), len(text)) if is_initial else (0, start)
        return ReportingClause(start, subject, content, is_source=True)
    # In "Miller, a director, said Acme would close", the phrase after the verb is a clause.
    is_clause = _FINITE_VERB.search(first_segment) or text.startswith((MASK, ":"), phrase.end())
    if head.rstrip(",").endswith(MASK) and not _FINITE_VERB.search(first_segment):
        return ReportingClause(start, subject, (0, start))
    has_apposition = parse_subject_with_apposition(sentence, 0, start).bounds and "," in head[:-1]
    if is_clause or has_apposition or not subject.bounds:
        return None
    return ReportingClause(start, subject, (0, start))


def _find_shared_subject(sentence: MaskedSentence, end: int) -> Subject:
    """Return the main clause's subject, which a participle or a coordinated verb shares."""
    subject = find_main_subject(sentence, end)
    is_empty = subject.is_pronoun and subject.agreement.bit_count() > 1
    return UNKNOWN_SUBJECT if is_empty else subject


def _find_content(text: str, verb: re.Match[str], preceding: Bounds | None) -> Bounds | None:
    """Return the bounds of what is reported, after the verb or else the `preceding` clause."""
    addressee = _ADDRESSEE.match(text, verb.end()) if verb["told"] else None
    if verb["told"] and not addressee:
        return None
    adjuncts = _ADJUNCTS.match(text, (addressee or verb).end())
    assert adjuncts
    start = adjuncts.end()
    next_clause = _NEXT_CLAUSE.search(text, start, start + MAX_SUBJECT_DISTANCE)
    end = next_clause.start() if next_clause else len(text)
    if adjuncts["that"] or _STARTS_QUOTATION.match(text, start):
        is_split = preceding and not adjuncts["that"] and MASK in text[: preceding[1]]
        return (0, len(text)) if is_split else (start, end)
    if preceding and text.startswith(",", start) and _OPENING_PHRASE.fullmatch(text, *preceding):
        return start, len(text)  # as in "By contrast, he said, prices rose"
    if preceding and (
        text[: preceding[1]].rstrip(", \n").endswith(MASK * 12)
        or _NO_CLAUSE.match(text, start)
        or (text.startswith((" in ", " at "), start) and not _FINITE_VERB.search(text, start))
    ):
        return preceding
    if _NO_CLAUSE.match(text, start) or text.startswith(" that ", start):
        return None
    # "Announced the deal" is not reported speech.
    is_clause = verb["plain"] or addressee or _OPENS_CLAUSE.match(text, start)
    first_segment = re.split("[,;:]", text[start : start + 80])[0]
    return (start, end) if is_clause or _FINITE_VERB.search(first_segment) else None
