"""Extraction of marked and unmarked quotations, with speaker attribution."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from siyaq.annotation.batch import Batch, BatchSentences
from siyaq.annotation.quotes import arabic, chinese, english, english_subjects
from siyaq.annotation.quotes.clauses import MASK, MaskedSentence, Name, ReportingClause
from siyaq.annotation.quotes.content import EDGE_PUNCTUATION, delimit_content, trim_marked_span
from siyaq.annotation.quotes.marks import MarkedSpan, pair_marks
from siyaq.annotation.quotes.speakers import Antecedents, NameLookup, Referent, Speaker
from siyaq.annotation.spans import Bounds, Entity, Quote

MAX_SENTENCE_LENGTH = 5000  # characters that are searched for reporting verbs
_HAN = re.compile("[\u3400-\u9fff]")
_ARABIC = re.compile("[\u0621-\u064a]")
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|\w[\w\u064b-\u0652]*")  # approximate, for any script
_WORDS_BY_COUNT = {
    count: re.compile(rf"(?:\W*+(?>{_WORD.pattern})){{{count}}}") for count in (1, 2, 4, 9)
}
# A URL or a repost marker ends a sentence, and is part of no clause.
_SEPARATOR = re.compile(r"https?:(?:/[!-~]*)?|//\s?@[\w-]+[:：]?")
_ADDRESSEE_MARKER = re.compile(
    r"(?:\b(?:on|to|about|of|for|with|عن|على|إلى|مع|لـ?)|[@对谈评致])[\s#]*$"
)
_DIRECTION_MARK = re.compile("[\u061c\u200e\u200f\u202a-\u202e]")

type _Attribution = tuple[ReportingClause, Speaker | None]


def _has_words(text: str, start: int, end: int, min_count: int) -> bool:
    return _WORDS_BY_COUNT[min_count].match(text, start, end) is not None


class _QuoteExtractor:
    """Extracts the quotations of one text in a single pass."""

    def __init__(
        self, text: str, sentences: list[Bounds], entities: list[Entity], cues: list[int]
    ) -> None:
        self.text, self.cues, self.entities = text, cues, entities
        self.plain_text = text if text.isascii() else _DIRECTION_MARK.sub(" ", text)
        self.has_chinese = not text.isascii() and bool(_HAN.search(text))
        self.sentence_ends = [end for _, end in sentences]
        if "http" in text or "//" in text:
            separators = (bound for match in _SEPARATOR.finditer(text) for bound in match.span())
            self.sentence_ends = sorted({*self.sentence_ends, *separators})
        self.entity_starts = [entity.start for entity in entities]

    @cached_property
    def names(self) -> NameLookup:
        return NameLookup(self.text, self.entities)

    def iter_quotes(
        self, start: int, end: int, marks: list[MarkedSpan], depth: int
    ) -> Iterator[Quote]:
        """Yield the quotations in `text[start:end]`, given all the marked spans within it."""
        antecedents = Antecedents()
        last_speaker: Speaker | None = None  # of the preceding sentence, if that was speech
        for offset, text, groups in self._iter_masked_sentences(start, end, marks):
            attributions = self._attribute_clauses(offset, text, antecedents)
            # Some exports enclose each whole post in quotation marks.
            is_outermost = not depth or (start, end) == (1, len(self.text) - 1)
            unmarked = self._select_unmarked(offset, text, attributions) if is_outermost else []
            for content, speaker in unmarked:
                yield self._make_quote(content, False, depth, speaker)
            if attributions:
                clause, speaker = attributions[-1]
                last_speaker = None if clause.is_source else speaker
            elif _has_words(text, 0, len(text), 1):
                last_speaker = None
                antecedents.add(partial(self._find_topic, offset, text, len(text)))
            for mark, *nested_marks in groups:
                if attributions:
                    speaker = self._find_mark_speaker(offset, text, mark, attributions)
                elif self._is_speech(mark):
                    speaker = last_speaker = last_speaker or self._find_label(offset, text, mark)
                else:
                    speaker = None
                quote_depth = depth + any(
                    bounds[0] <= mark.outer_start < bounds[1] for bounds, _ in unmarked
                )
                bounds = trim_marked_span(self.text, mark)
                yield self._make_quote(bounds, True, quote_depth, speaker)
                if nested_marks:
                    yield from self.iter_quotes(mark.start, mark.end, nested_marks, quote_depth + 1)

    def _make_quote(
        self, bounds: Bounds, marked: bool, depth: int, speaker: Speaker | None
    ) -> Quote:
        start, end = bounds
        return Quote(
            start, end, self.text[start:end], marked, depth, *(speaker or (None, None, None))
        )

    def _attribute_clauses(
        self, offset: int, text: str, antecedents: Antecedents
    ) -> list[_Attribution]:
        """Return the reporting clauses of the sentence at `offset`, each with its speaker."""
        attributions: list[_Attribution] = []
        for clause in self._find_clauses(offset, text[:MAX_SENTENCE_LENGTH]):
            if not clause.subject.is_pronoun:
                referent = self.names.make_referent(clause.subject, offset)
            else:
                # The Arabic parser has already searched the start of the sentence.
                if not (attributions or _ARABIC.match(text, clause.verb_start)) and (
                    clause.content and clause.content[0]
                ):
                    antecedents.add(partial(self._find_topic, offset, text, clause.verb_start))
                referent = antecedents.resolve_pronoun(clause.subject.agreement)
            antecedents.add(referent._replace(speaker=None) if clause.is_source else referent)
            attributions.append((clause, referent.speaker))
        return attributions

    def _select_unmarked(
        self, offset: int, text: str, attributions: list[_Attribution]
    ) -> list[tuple[Bounds, Speaker | None]]:
        """Return the bounds and the speaker of each content that is not wholly in marks."""
        unmarked, consumed_end = [], 0
        for clause, speaker in attributions:
            if not clause.content or clause.content[0] < consumed_end:
                continue  # the verb is inside reported content
            start, end = clause.content
            if start < clause.verb_start < end:
                continue
            start, end, is_delimited = delimit_content(text, start, end)
            min_marked_length = 12 if self._follows_colon(offset + start) else 20
            is_marked = text.startswith(MASK * min_marked_length, start)
            if not is_marked and _has_words(text, start, end, 2):
                unmarked.append(((offset + start, offset + end), speaker if is_delimited else None))
            consumed_end = end
        return unmarked

    def _find_clauses(self, offset: int, text: str) -> list[ReportingClause]:
        first_cue = bisect_left(self.cues, offset)
        end_cue = bisect_left(self.cues, offset + len(text), first_cue)
        has_chinese_verb = self.has_chinese and chinese.VERB.search(text)
        if first_cue == end_cue and not has_chinese_verb:
            return []
        sentence = self._make_sentence(offset, text)
        cues = [cue - offset for cue in self.cues[first_cue:end_cue]]
        clauses = list(english.find_clauses(sentence, cues))
        clauses += () if text.isascii() else arabic.find_clauses(sentence, cues)
        clauses += chinese.find_clauses(sentence) if has_chinese_verb else ()
        return sorted(clauses, key=lambda clause: clause.verb_start)

    def _make_sentence(self, offset: int, text: str) -> MaskedSentence:
        starts = self.entity_starts
        entities = self.entities[
            bisect_left(starts, offset) : bisect_left(starts, offset + len(text))
        ]
        names = [
            Name(
                entity.start - offset,
                entity.end - offset,
                entity.type == "PER",
                entity.text[0] in "لب" and entity.text[0] != entity.name[0],
            )
            for entity in entities
            if text[entity.start - offset] != MASK
        ]
        return MaskedSentence(text, names)

    def _find_topic(self, offset: int, text: str, end: int) -> Referent | None:
        """Return the subject of a sentence, or None if it continues the earlier subject."""
        text = text[:MAX_SENTENCE_LENGTH]
        if _HAN.search(text):
            find_topic = chinese.find_topic
        else:
            find_topic = arabic.find_topic if _ARABIC.search(text) else english_subjects.find_topic
        subject = find_topic(self._make_sentence(offset, text), min(end, len(text)))
        return None if subject.is_pronoun else self.names.make_referent(subject, offset)

    def _find_mark_speaker(
        self, offset: int, text: str, mark: MarkedSpan, attributions: list[_Attribution]
    ) -> Speaker | None:
        """Return the speaker of the innermost content that has the marked span as speech."""
        start, end = mark.outer_start - offset, mark.outer_end - offset
        for clause, speaker in reversed(attributions):
            if clause.content and clause.content[0] <= start < clause.content[1]:
                remainder = text[clause.content[0] : start] + text[end : clause.content[1]]
                is_whole = MASK not in remainder and not _WORD.search(remainder)
                follows_verb = clause.verb_start < start and not _has_words(
                    text, clause.content[0], start, 1
                )
                is_speech = not clause.is_source and (
                    self._is_speech(mark)
                    or (follows_verb and self.text[mark.start : mark.end][:1].isascii())
                )
                return speaker if is_whole or is_speech else None
        return None

    def _find_label(self, offset: int, text: str, mark: MarkedSpan) -> Speaker | None:
        """Return the person in a headline of the form `Name: "quotation"`."""
        colon = max(text.rfind(colon, 0, mark.outer_start - offset) for colon in ":：")
        is_sentence = _has_words(self.text, mark.start, mark.end, 4)
        if colon < 0 or not (is_sentence and self._follows_colon(mark.outer_start)):
            return None
        sentence = self._make_sentence(offset, text[:colon].rstrip()[:MAX_SENTENCE_LENGTH])
        people = [name for name in sentence.names if name.is_person]
        if len(people) != 1 or people[0].has_preposition or people[0].end != len(sentence.text):
            return None
        if _has_words(text, 0, people[0].start, 4) or _ADDRESSEE_MARKER.search(
            text, 0, people[0].start
        ):
            return None
        return self.names.make_referent(people[0].to_subject(), offset).speaker

    def _follows_colon(self, position: int) -> bool:
        return self.plain_text[max(0, position - 3) : position].rstrip().endswith((":", "："))

    def _is_speech(self, mark: MarkedSpan) -> bool:
        """Distinguish speech from titles and terms, which are short and follow no colon."""
        text = self.text
        if text[mark.end - 1] in EDGE_PUNCTUATION or self._follows_colon(mark.outer_start):
            return True
        # Without letter case, a title can be told from speech only by its length.
        if _ARABIC.search(text, mark.start, mark.end) or self.has_chinese:
            return _has_words(text, mark.start, mark.end, 9)
        words = text[mark.start : mark.end].split()
        return len(words) >= 4 and 2 * sum(word[0].isupper() for word in words) <= len(words)

    def _iter_masked_sentences(
        self, start: int, end: int, marks: list[MarkedSpan]
    ) -> Iterator[tuple[int, str, list[list[MarkedSpan]]]]:
        """Yield each sentence's start, its masked text, and its marked spans grouped by outermost.

        Sentences that one quotation spans are merged.
        """
        index = 0
        while start < end:
            pieces, groups, consumed_end = [], [], start
            sentence_end = self._find_sentence_end(start, end)
            while index < len(marks) and (mark := marks[index]).outer_start < sentence_end:
                if mark.outer_start >= consumed_end:
                    pieces += [
                        self.plain_text[consumed_end : mark.outer_start],
                        MASK * (mark.outer_end - mark.outer_start),
                    ]
                    groups.append([mark])
                    consumed_end = mark.outer_end
                    sentence_end = max(sentence_end, self._find_sentence_end(consumed_end - 1, end))
                else:
                    groups[-1].append(mark)
                index += 1
            yield start, "".join(pieces) + self.plain_text[consumed_end:sentence_end], groups
            start = sentence_end

    def _find_sentence_end(self, position: int, limit: int) -> int:
        index = bisect_right(self.sentence_ends, position)
        return min(self.sentence_ends[index], limit) if index < len(self.sentence_ends) else limit


def find_quotes(
    batch: Batch, sentences: BatchSentences, entities: list[list[Entity]]
) -> list[list[Quote]]:
    """Return each post's quotations, ordered by start. `entities` supplies the speakers' names."""
    cue_offsets = batch.get_properties(_compute_cue_offsets)[batch.form_ids]
    (cue_words,) = (cue_offsets >= 0).nonzero()
    positions = (
        batch.word_starts[cue_words]
        + cue_offsets[cue_words]
        - batch.post_offsets[batch.word_posts[cue_words]]
    ).tolist()
    cues = [
        positions[first:end]
        for first, end in pairwise(cue_words.searchsorted(batch.word_offsets).tolist())
    ]
    return list(
        map(
            _extract_post_quotes, batch.texts, sentences.bounds_by_post, entities, cues, strict=True
        )
    )


def _compute_cue_offsets(forms: list[str]) -> np.ndarray:
    return np.fromiter(map(_find_verb_cue, forms), np.int32)


def _find_verb_cue(word: str) -> int:
    """Return the offset in `word` at which an Arabic or English reporting verb may start, or -1."""
    pattern = english.VERB if word < "\u0600" else arabic.VERB
    # A word that is not alphanumeric may start with a direction mark.
    match = pattern.match(word) if word.isalnum() else pattern.search(word)
    return match.start() if match else -1


def _extract_post_quotes(
    text: str, sentences: list[Bounds], entities: list[Entity], cues: list[int]
) -> list[Quote]:
    marks = pair_marks(text, sentences)
    if not (marks or cues or (not text.isascii() and chinese.VERB.search(text))):
        return []
    quotes = _QuoteExtractor(text, sentences, entities, cues).iter_quotes(0, len(text), marks, 0)
    return sorted(
        (quote for quote in quotes if _WORD.search(quote.text)),
        key=lambda quote: (quote.start, quote.depth),
    )
