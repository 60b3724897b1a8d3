"""What the user is shown before a command runs. It hides nothing that will run, and no secret is in it."""

from __future__ import annotations

import re
import unicodedata

from fornax_lsp.config import SideEffect
from fornax_lsp.experiments.grants import MEANINGS, in_order
from fornax_lsp.experiments.isolation import Isolation, why_unconfined
from fornax_lsp.experiments.lab import Setting
from fornax_lsp.experiments.outcomes import Ending, Halt
from fornax_verifiers.redaction import MASK, redact, secret_spans
from fornax_verifiers.shell.script import Call, read_script

LONGEST_PROMPT = 1000  # VS Code cuts a longer message off.
_HIDDEN = "FornaxHiddenValue"  # Stands for the mask, as a word that means nothing to a shell.
_PLAIN_VALUE = r"[\w.~+/=:@%,!#^*-]+"
_SUBSTITUTION = re.compile(r"[$<>][({\[]|`")


def consent_text(title: str, setting: Setting, effects: frozenset[SideEffect], isolation: Isolation) -> str:
    """The one prompt. Raises `Halt` if an editor would not show all of the command."""
    confinement = (
        f"It runs {isolation.place}, which cannot change your project."
        if isolation.confines
        else f"It runs in a copy, but NOT in a sandbox: {why_unconfined()}."
    )
    lines = [
        f"Fornax: {title}?",
        f"Command: {setting.command}",
        f"Directory: {setting.cwd}",
        confinement,
        "Side effects:",
        *(f"- {effect}: {MEANINGS[effect]}" for effect in in_order(effects)),
    ]
    shown = list(map(visible, lines))
    if len("\n".join(shown[:2])) > LONGEST_PROMPT:
        raise Halt(
            Ending.BLOCKED,
            f"The command is too long for a prompt to show whole. Only {SideEffect.PROCESS_SPAWN} in config.toml can "
            "allow it.",
        )
    return "\n".join(shown)


def visible(text: str) -> str:
    """Control characters are spelled out, since dropping or obeying them would show another command than is run."""
    unseen = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in unseen else char for char in redact(text))


def require_showable(command: str) -> None:
    """Raises `Halt` unless all that redaction hides of the command is mere data."""
    if (spans := secret_spans(command)) and not _hides_only_data(command, spans):
        raise Halt(
            Ending.BLOCKED,
            "A part of the command looks like a secret, so it cannot be shown, and it could also run as code. "
            "Nothing runs unseen: pass the secret through the environment instead.",
        )


def _hides_only_data(command: str, spans: list[tuple[int, int]]) -> bool:
    """Whether the shell takes the same steps with and without the hidden parts."""
    if any(_SUBSTITUTION.search(command, max(start - 1, 0), end + 1) for start, end in spans):
        return False
    masked = redact(command).replace(MASK, _HIDDEN)
    # A variable that the command itself expands could be a program, or what `eval` runs.
    if any(re.search(rf"\$\{{?{name}\b", masked) for name in re.findall(rf"(\w+)=\S*{_HIDDEN}", masked)):
        return False
    real, shown = read_script(command, ""), read_script(masked, "")
    return real is not None and shown is not None and len(real) == len(shown) and all(map(_is_same_call, real, shown))


def _is_same_call(real: Call, shown: Call) -> bool:
    if real.path != shown.path or real.step.writes != shown.step.writes:
        return False
    real_words, shown_words = ([*call.step.assignments, *call.step.words] for call in (real, shown))
    assigned = {word for word in shown.step.assignments if word.partition("=")[2] == _HIDDEN}
    return len(real_words) == len(shown_words) and all(
        re.fullmatch(re.escape(seen).replace(_HIDDEN, ".*" if seen in assigned else _PLAIN_VALUE), word)
        for word, seen in zip(real_words, shown_words, strict=True)
    )
