"""Sees through the commands that only start another: `uv run`, `npx`, `timeout`, `docker compose exec`."""

import re
from typing import NamedTuple


class Wrapper(NamedTuple):
    valued: str = ""  # Its options that take a value.
    skip: int = 0  # Its own positional arguments, before the wrapped command.
    elsewhere: str = ""  # Where the wrapped command runs, if not here.
    after: str = ""  # Words after which the wrapped command begins, whatever came before.


CONTAINER = Wrapper(
    "-e --env -w --workdir -u --user -v --volume --name --network --entrypoint -p --platform"
    " --env-file -f --file -n -c",
    1,
    "it runs in a container",
)
WRAPPERS: dict[tuple[str, ...], Wrapper] = {
    **{
        (name,): Wrapper()
        for name in "time nohup exec command builtin setsid rtk cross-env caffeinate c8 nyc corepack".split()
    },
    **{(name, "run"): Wrapper("-e -n -p --name --env") for name in "poetry pipenv pdm rye conda pixi pipx".split()},
    **{(name, "exec"): Wrapper() for name in "bundle npm pnpm yarn asdf rbenv pyenv composer".split()},
    **{(name, "dlx"): Wrapper() for name in ("pnpm", "yarn")},
    **{(name, "run"): Wrapper("-p -c --project --config --env-file") for name in ("doppler", "op", "dotenvx")},
    **{(name, verb): CONTAINER for name in ("docker", "podman", "docker-compose") for verb in ("exec", "run")},
    **{("rtk", verb): Wrapper() for verb in ("test", "err", "proxy", "summary")},
    ("env",): Wrapper("-u --unset -C"),
    ("sudo",): Wrapper("-u -g"),
    ("nice",): Wrapper("-n"),
    ("stdbuf",): Wrapper(),
    ("xvfb-run",): Wrapper("-s"),
    ("dotenv",): Wrapper("-e"),
    ("timeout",): Wrapper("-k -s --signal --kill-after", 1),
    ("gtimeout",): Wrapper("-k -s", 1),
    ("uv", "run"): Wrapper("--with --python -p --extra --group --package --project --directory --env-file"),
    ("uvx",): Wrapper("--from --with --python -p"),
    ("npx",): Wrapper("-p --package"),
    ("bunx",): Wrapper(),
    ("bun", "x"): Wrapper(),
    **{("mise", verb): Wrapper(after="--") for verb in ("x", "exec")},
    ("fnm", "exec"): Wrapper("--using"),
    ("nvm", "exec"): Wrapper(skip=1),
    ("volta", "run"): Wrapper("--node --npm"),
    **{("nix", verb): Wrapper(after="-c --command") for verb in ("develop", "shell")},
    ("devbox", "run"): Wrapper(),
    ("arch",): Wrapper(),
    ("direnv", "exec"): Wrapper(skip=1),
    ("rustup", "run"): Wrapper(skip=1),
    ("coverage", "run"): Wrapper("--source --rcfile --omit --include"),
    ("kubectl", "exec"): CONTAINER,
    ("ssh",): Wrapper("-i -p -o -l -F -J", 1, "it runs over ssh"),
}
TOOL_IMAGES = frozenset({"zizmor", "actionlint", "shellcheck"})  # These start the tool that they are named after.
WRAPPER_NAMES = frozenset(key[0] for key in WRAPPERS)
# Options that may stand between a manager and its verb, and say where the verb applies.
MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun", "uv", "poetry", "make", "go", "turbo"})
DIRECTORY_OPTIONS = frozenset({"-C", "--dir", "--cwd", "--prefix", "--directory", "--project"})
PACKAGE_OPTIONS = frozenset({"--filter", "-F", "--workspace", "-w", "workspace", "--package"})
PYTHON = re.compile(r"python[\d.]*|py|pypy3?")
ASSIGNMENT = re.compile(r"\w+=")


class Unwrapped(NamedTuple):
    words: list[str]  # The first is the program's bare name.
    path: str  # The program as it was written.
    directory: str = ""
    package: str = ""
    elsewhere: str = ""


def unwrap(words: list[str]) -> Unwrapped:
    directory = package = elsewhere = path = ""
    for _ in range(8):
        if not words:
            break
        path = words[0]
        words = [program_name(path), *words[1:]]
        if words[0] in MANAGERS:
            words, directory, package = _place_options(words, directory, package)
        if words[0] in ("pnpm", "yarn") and words[1:2] == ["node"]:
            words = words[1:]
        if words[0] == "node" and words[1:2] == ["--run"]:
            words = ["npm", "run", *words[2:]]
        if words[0] == "node" and len(words) > 1 and "node_modules/" in words[1]:
            words = [words[1].removesuffix(".js").removesuffix(".mjs"), *words[2:]]
            continue
        if words[0] == "python" and "-m" in words[1:4]:
            words = words[words.index("-m") + 1 :]
            continue
        if words[0] not in WRAPPER_NAMES or words[:2] in (["command", "-v"], ["command", "-V"]):
            break
        if words[:2] == ["docker", "compose"] or words[0] == "docker-compose":
            verb = next((at for at, word in enumerate(words) if word in ("exec", "run")), 0)
            words = ["docker", *words[verb:]] if verb else words
        if words[:3] == ["uv", "tool", "run"]:
            words = ["uvx", *words[3:]]
        size = 2 if tuple(words[:2]) in WRAPPERS else 1
        wrapper = WRAPPERS.get(tuple(words[:size]))
        inner = _wrapped(words[size:], wrapper) if wrapper else []
        if wrapper is CONTAINER and words[1] == "run" and "--entrypoint" not in words:
            inner = _tool_of_an_image(words[size:]) or inner
        if not wrapper or not inner:
            break
        words, elsewhere = inner, elsewhere or wrapper.elsewhere
    return Unwrapped(words, path, directory, package, elsewhere)


def program_name(word: str) -> str:
    name = word.rpartition("/")[2]
    if "." in name and name.lower().endswith((".exe", ".cmd", ".bat")):
        name = name[:-4]
    if "@" in name[1:]:
        name = name.rpartition("@")[0]
    return "python" if name[:2] == "py" and PYTHON.fullmatch(name) else name


def _tool_of_an_image(words: list[str]) -> list[str]:
    image, *arguments = _wrapped(words, CONTAINER._replace(skip=0)) or [""]
    name = program_name(image).partition(":")[0]
    return [name, *arguments] if name in TOOL_IMAGES else []


def _wrapped(words: list[str], wrapper: Wrapper) -> list[str]:
    if start := next((at + 1 for at, word in enumerate(words) if word in wrapper.after.split()), 0):
        return words[start:]
    valued, skip, at = wrapper.valued.split(), wrapper.skip, 0
    while at < len(words):
        word = words[at]
        if word.startswith("-") or ASSIGNMENT.match(word):
            at += 2 if word in valued else 1
        elif skip:
            skip, at = skip - 1, at + 1
        else:
            break
    return words[at:]


def _place_options(words: list[str], directory: str, package: str) -> tuple[list[str], str, str]:
    """Takes `--filter web` and `-C dir` out of a manager's own arguments."""
    kept, rest = words[:1], iter(words[1:])
    anywhere = words[0] in ("npm", "make", "turbo")  # The others hand what follows the verb to the command.
    for word in rest:
        option, has_value, value = word.partition("=")
        if option in DIRECTORY_OPTIONS:
            directory = value if has_value else next(rest, "")
        elif option in PACKAGE_OPTIONS and (option != "-w" or words[0] == "npm"):
            package = value if has_value else next(rest, "")
        elif word == "--" or not (anywhere or word.startswith("-") or word == "run"):
            kept += [word, *rest]
        elif len(kept) > 1 or not word.startswith("-") or word in ("--version", "-v", "--help", "-n"):
            kept.append(word)
    return kept, directory, package
