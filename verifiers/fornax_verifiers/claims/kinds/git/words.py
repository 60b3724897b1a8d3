"""The words and names that show a sentence to be about git."""

from __future__ import annotations

import re

from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens
from fornax_verifiers.model.claim import Act

GIT_WORDS = frozenset(
    "branch branches main master origin remote upstream trunk develop github pr prs commit commits tag tags git release"
    " request repo repository head ref fixup".split()
)
WORK_WORDS = frozenset(
    "change changes fix fixes work everything code update updates files edits follow-up all both".split()
)
REMOTES = frozenset({"origin", "remote", "upstream", "github"})
TRUNKS = frozenset({"main", "master", "trunk", "develop"})
VERSION = re.compile(r"v?\d+\.\d+[\w.-]*")
PULL_NUMBER = re.compile(r"#(\d+)|/pull/(\d+)")
# After these stands a base or a reference, not what was acted on.
BASES = frozenset({"against", "of", "from", "onto", "for", "closes", "fixes", "on", "top"})


def is_remote(token: Token) -> bool:
    return token.tag is not Tag.PATH and token.text.partition("/")[0] in REMOTES


def is_git_word(token: Token) -> bool:
    if token.tag in (Tag.HASH, Tag.LINK) or token.text in GIT_WORDS or is_remote(token):
        return True
    names_a_branch = token.tag is Tag.CODE and "/" in token.text.strip("/")
    return names_a_branch or bool(PULL_NUMBER.match(token.text) or VERSION.fullmatch(token.text))


def named_objects(tokens: Tokens, act: Act) -> tuple[str, ...]:
    """The hashes, and the branch, tag or number that the act is said to concern."""
    found: list[str] = []
    of_a_tag = act is Act.TAG or (act is Act.PUSH and any(token.text == "tag" for token in tokens))
    for at, token in enumerate(tokens):
        text, previous = token.text, tokens[at - 1].text if at else ""
        is_a_hash = token.tag is Tag.HASH or (text.isdigit() and len(text) > 6)
        is_its_branch = act is Act.COMMIT and previous in ("on", "to") and text in TRUNKS
        if is_a_hash or is_its_branch or (of_a_tag and VERSION.fullmatch(text)):
            found.append(text)
        elif act is Act.PULL_REQUEST and previous not in BASES and (number := PULL_NUMBER.search(text)):
            found.append("#" + (number[1] or number[2]))
        elif (
            act is Act.PUSH
            and previous not in BASES - {"on"}
            and (text in TRUNKS or (is_remote(token) and "/" in text))
        ):
            found.append(text.partition("/")[2] or text)
        elif (
            act is Act.PUSH and previous == "to" and token.tag is Tag.CODE and not is_remote(token) and " " not in text
        ):
            found.append(text)
    return tuple(dict.fromkeys(found))
