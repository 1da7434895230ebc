r"""Escapes that exporters leave in a text: `\n`, `\u0627`, and R's `<U+0627>` and `<d8><a7>`."""

import re
import sys

from siyaq.text.markup.rule import Rule

_HEX = "[0-9a-fA-F]"
# A backslash that starts a path component: `\new`, but not `\nNew`.
_SEPARATOR = r"\\{1,2}+(?![nrt](?:[^ -~]|[A-Z\s#@]|\\[nr]|$))"
_COMPONENT = r"[^\\\s]{1,255}+(?:(?: [A-Z(][^\\\s]{0,40}+){1,3}(?=\\))?"
_PATH = (
    rf"(?:\b[A-Za-z]:|%[A-Za-z]{{1,30}}%|(?<!\S)(?:\.\.?|~|\\\\[a-z][\w.-]{{0,62}}+))"
    rf"(?:{_SEPARATOR}{_COMPONENT})++"
    rf"|(?:{_SEPARATOR}[\w-]{{1,60}}+){{1,9}}+"
    r"\.(?:bat|csv|dll|docx?|exe|ini|jpg|js|json|log|pdf|png|py|txt|xlsx?|xml|zip)\b"
)
_LATEX_COMMAND = (
    r"\\(?:n(?:abla|eq|ewcommand|u)|r(?:angle|ho|ight(?:arrow)?)|t(?:au|heta|ilde|imes))\b"
    r"|\\(?:text[a-z]{0,2}|ref)\{"
)
_CHARACTER_BY_ESCAPE = {"n": "\n", "r": "\r", "t": "\t"}


def _make_utf8_pattern(prefix: str, suffix: str) -> str:
    """Return a pattern for 1 multibyte character, with each hex byte between the 2 affixes."""
    continuation = f"(?:{prefix}[89ab][0-9a-f]{suffix})"
    return "|".join(
        f"{prefix}{lead}[0-9a-f]{suffix}{continuation}{{{count}}}"
        for count, lead in enumerate(("[cd]", "e", "f"), start=1)
    )


def decode_code_points(codes: list[int]) -> str:
    """Join surrogate pairs. A lone surrogate or an invalid code point gives U+FFFD."""
    text = "".join(chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _decode_escape(match: re.Match[str]) -> str | None:
    match match.lastgroup:
        case "character":
            return _CHARACTER_BY_ESCAPE.get(match["character"], match["character"])
        case "unicode":
            return decode_code_points([int(code, 16) for code in re.findall(f"{_HEX}+", match[0])])
        case "utf8":
            encoded = bytes.fromhex("".join(re.findall(f"{_HEX}+", match[0])))
            return encoded.decode(errors="replace")[:1]
    return None


RULES = (
    Rule(
        ("\\",),
        re.compile(
            rf"(?P<unicode>\\{{1,2}}(?:u[dD][89abAB]{_HEX}{{2}}\\{{1,2}}u[dD][c-fC-F]{_HEX}{{2}}"
            rf"|u{_HEX}{{4}}|U00{_HEX}{{6}}))|(?P<utf8>{_make_utf8_pattern(r'\\x', '')})"
            rf"|{_PATH}|{_LATEX_COMMAND}|\\{{1,2}}(?P<character>[nrt\"'/_*])"
        ),
        _decode_escape,
    ),
    Rule(
        ("<",),
        re.compile(
            rf"(?P<unicode><U\+(?:D[89AB]{_HEX}{{2}}><U\+D[C-F]{_HEX}{{2}}|{_HEX}{{4,8}})>)"
            rf"|(?P<utf8>{_make_utf8_pattern('<', '>')})"
        ),
        _decode_escape,
    ),
)
