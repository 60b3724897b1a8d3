"""What a call does to files, and whether it may do more than its words show."""

import re
from itertools import pairwise
from typing import NamedTuple

from fornax_verifiers.lazy import regex
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.shell.checks import NOT_A_RUN
from fornax_verifiers.shell.script import Call

CREATE, MODIFY, DELETE, RENAME = EditKind

# These show, search or count. Whatever they print, no check ran.
READERS = frozenset(
    "cat head tail less more grep egrep rg ag sed awk nl wc sort uniq cut tr ls tree find fd stat file diff cmp jq yq"
    " echo printf pwd which type whoami date env printenv du df ps true false test [ sleep wait cd pushd popd export"
    " set unset source . basename dirname realpath readlink column xxd od bat command uname id lsof pgrep exit"
    " sha256sum md5sum shasum seq comm paste strings read".split()
) | {""}
# These do only what their arguments say.
PLAIN = READERS | frozenset(
    "git gh rm mv cp mkdir rmdir touch tee chmod ln kill pkill curl wget tar unzip patch mktemp terraform kubectl helm"
    " pip pip3 uv poetry go cargo dotnet bundle gem brew apt apt-get alembic aws gcloud psql sqlite3 perl".split()
)
WRITING_NOTHING = READERS - {"sed", "find"}
# Of those, these may write files that their arguments do not name.
UNPACKERS = frozenset("tar unzip curl wget gh terraform helm alembic uv poetry go cargo dotnet bundle gem aws".split())
JJ_LOOKS = frozenset("diff log show st status describe evolog root".split())  # These leave files and remotes alone.
RUNS_PROJECT_CODE = frozenset({"run", "generate", "xtask"})
INSTALLERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json"),
    **dict.fromkeys(("uv", "poetry"), "pyproject.toml"),
    "cargo": "Cargo.toml",
    "go": "go.mod",
    "bundle": "Gemfile",
    "composer": "composer.json",
}
INSTALL_VERBS = frozenset("install i ci add remove uninstall update upgrade get".split())
QUERY_VERBS = frozenset("pack view info ls list why audit outdated whoami config".split())
INLINE_WRITE = regex(r"write_text\(|write_bytes\(|writeFile|appendFile|File\.write|open\([^()\n]{0,200}, ?['\"][wa]")
INLINE_PATH = regex(r"""['"]([\w./@-]{1,200}\.[a-zA-Z]{1,5})['"]""")
LITTER = regex(r"\.(?:pyc|orig|rej|bak|log|tmp|DS_Store)$|cache|^-empty$")
BRACES = regex(r"(?<!\$)\{([^{},]*+,[^{}]*+)\}")
PATCHED_FILE = regex(r"^(?:\+\+\+ (?:b/)?|\*\*\* (?:Update|Add) File: )(\S+)", re.MULTILINE)


class Effect(NamedTuple):
    path: str  # As written; "." stands for files that cannot be named.
    kind: EditKind
    certain: bool = True


def file_effects(call: Call) -> list[Effect]:
    effects = [Effect(path, CREATE) for path in call.step.writes if not path.startswith(("/dev/", "&", "$null"))]
    program = call.program
    if program in ("git", "gh") or call.elsewhere or program in WRITING_NOTHING:
        return effects
    operands = [path for word in call.words[1:] if word and word[0] != "-" for path in _without_braces(word)]
    if program in ("rm", "unlink", "rmdir"):
        effects += [Effect(path, DELETE) for path in operands]
    elif program in ("mv", "cp"):
        effects += moves(operands, keep_source=program == "cp")
    elif program in ("tee", "touch"):
        effects += [Effect(path, CREATE) for path in operands]
    elif program in ("sed", "perl") and _in_place(call.words):
        effects += [Effect(path, MODIFY) for word in _edited_in_place(call.words) for path in _without_braces(word)]
    elif program in ("xargs", "find") and (_in_place(call.words) and {"sed", "perl"}.intersection(call.words)):
        effects.append(Effect(".", MODIFY, certain=False))
    elif program == "ln" and len(operands) > 1:
        effects.append(Effect(operands[-1], CREATE))
    elif place := _filled_or_emptied(call.words, operands):
        effects.append(Effect(place, MODIFY, certain=False))
    elif program in ("patch", "apply_patch"):
        effects += patched(call.step.stdin)
    elif program in INSTALLERS and len(operands) > 1 and operands[0] in INSTALL_VERBS:
        is_of_a_program = program in ("cargo", "go") and operands[0] in ("install", "uninstall")
        if not (is_of_a_program or {"-g", "--global", "--dry-run"}.intersection(call.words)):
            effects.append(Effect(INSTALLERS[program], MODIFY))
    elif program in ("python", "node", "ruby"):
        code = call.step.stdin or call.words[-1]
        if INLINE_WRITE.search(code):
            effects += [Effect(path, MODIFY, certain=False) for path in dict.fromkeys(INLINE_PATH.findall(code))]
    return effects


def moves(operands: list[str], *, keep_source: bool = False) -> list[Effect]:
    if len(operands) < 2:
        return []
    *sources, target = operands
    name = target.rpartition("/")[2]
    into_folder = len(sources) > 1 or name in ("", ".") or ("." not in name and "." in sources[0].rpartition("/")[2])
    arrivals = [f"{target}/{source.rpartition('/')[2]}" if into_folder else target for source in sources]
    effects = [Effect(path, CREATE if keep_source else RENAME) for path in arrivals]
    return effects if keep_source else effects + [Effect(source, DELETE) for source in sources]


def patched(patch: str) -> list[Effect]:
    return [Effect(path, MODIFY) for path in PATCHED_FILE.findall(patch)] or [Effect(".", MODIFY, certain=False)]


def is_opaque(call: Call) -> bool:
    """Whether it may have run other commands or changed files unseen. Ask only of a call that is no known check."""
    program, verb = call.program, "".join(call.words[1:2])
    if call.elsewhere or (program in ("source", ".") and not call.words[-1].endswith("activate")):
        return True
    if program == "jj" and verb in JJ_LOOKS:
        return False
    if program == "find":
        return "-exec" in call.words or "-delete" in call.words
    if program in INSTALLERS and (verb in INSTALL_VERBS or verb in QUERY_VERBS):
        return False
    if not NOT_A_RUN.isdisjoint(call.words) or (program in INSTALLERS and "--dry-run" in call.words):
        return False
    return program not in PLAIN or verb in RUNS_PROJECT_CODE or (program == "perl" and not _in_place(call.words))


def _filled_or_emptied(words: list[str], operands: list[str]) -> str:
    """The directory in which a call adds or removes files that it does not name."""
    program = words[0]
    if program == "find" and "-delete" in words:
        return "" if any(map(LITTER.search, words)) else "".join(operands[:1])
    if program == "rsync" and len(operands) > 1 and ":" not in operands[-1]:
        return operands[-1]
    unpacks = program == "tar" and any(re.fullmatch(r"-?[a-z]{0,4}x[a-z]{0,4}", word) for word in words[1:2])
    if unpacks or (program == "unzip" and "-l" not in words):
        return next((place for option, place in pairwise(words) if option in ("-C", "-d")), ".")
    return "." if program == "protoc" else ""


def _without_braces(word: str) -> list[str]:
    """`src/{a,b}.py` is two paths."""
    choice = BRACES.search(word) if "{" in word and len(word) < 300 else None
    if choice is None:
        return [word]
    paths = [word[: choice.start()] + each + word[choice.end() :] for each in choice[1].split(",")]
    return [whole for path in paths for whole in _without_braces(path)] if word.count("{") < 3 else paths


def _in_place(words: list[str]) -> bool:
    return any(word == "--in-place" or re.match(r"-[0pnErl]*i", word) for word in words[1:])


def _edited_in_place(words: list[str]) -> list[str]:
    operands: list[str] = []
    has_script = False
    rest = iter(words[1:])
    for word in rest:
        if word == "--expression" or re.fullmatch(r"-[a-zA-Z0]*[ef]", word):
            has_script = bool(next(rest, ""))
        elif word and word[0] != "-":
            operands.append(word)
    return operands if has_script else operands[1:]
