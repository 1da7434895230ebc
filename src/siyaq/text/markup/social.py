"""Reddit's Markdown, and the prefix of a retweet."""

import re

from siyaq.text.markup.rule import PARAGRAPH_BREAK, Rule

_LABEL = r"[^\[\]\n]{0,500}+"
_TARGET = r"""(?:[^\s()\[\]]++|\([^\s()]*+\)){0,9}+(?: "[^"\n]{0,200}+")?\)"""

RULES = (
    Rule(
        ("[",),
        re.compile(
            rf"!(?<!\w!)\[{_LABEL}\]\({_TARGET}"  # an image
            rf"|\[(?P<content>{_LABEL})\] ?\((?:https?://|www\.|mailto:|[/#](?=[a-z])){_TARGET}"
        ),
    ),
    Rule((">",), re.compile(r">!(?P<content>[^\n<>]{1,2000})!<")),  # a spoiler
    # A block quote's marker, but not `>50%` or `>:(`.
    Rule((">",), re.compile(r"(?m)^ {0,3}(?:> ?)++(?=[^\W\d_]|[\"“«*\r\n]|(?<= )\d)")),
    Rule(
        ("*", "~"),
        re.compile(
            r"(\*\*?\*?|~~)(?<![\w*]\*\*\*)(?<![^\W\u3400-\u9fff]\*\*)(?<!\w\*)"
            r"(?P<content>[^\s*~][^\n*~]{0,500}+)(?<!\s)\1(?![a-zA-Z0-9*])"
        ),
    ),
    Rule(
        ("@",),
        re.compile(r"RT(?<![a-zA-Z0-9]RT) ?@[a-zA-Z0-9_]++(?:[.@-][a-z0-9]++)*+ ?:? *"),
        lambda match: PARAGRAPH_BREAK if match.start() else "",
    ),
)
