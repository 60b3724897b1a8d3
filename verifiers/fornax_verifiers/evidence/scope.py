"""What a run covers: which other runs, and which files."""

from __future__ import annotations

import re
from functools import lru_cache

from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.ledger.facts import Run
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.model.run_scope import Reach, RunScope
from fornax_verifiers.paths import is_source, is_test, is_within, may_be_within, relative, resolve, respelled
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES, TOOLS

COLLECTIONS = frozenset("packages apps crates services modules plugins libs examples".split())
TOP_PACKAGES = frozenset("frontend backend web ui client server api app mobile website desktop worker".split())
SHARED = frozenset("core shared common lib utils types config sdk".split())
MANIFESTS = {
    "package.json": "js",
    "cargo.toml": "rust",
    "cargo.lock": "rust",
    "pyproject.toml": "python",
    "uv.lock": "python",
}
# Only linters and formatters read these.
CHECKER_SETTINGS = re.compile(
    r"\.?(?:eslint|prettier|stylelint|markdownlint|oxlint|yamllint|pylint|shellcheck)(?:rc|ignore|\.config|-cli2)?"
    r"(?:\.(?:jsonc?|ya?ml|toml|[cm]?js))?|\.?(?:ruff|clippy|rustfmt|typos)\.toml|biome\.jsonc?|\.editorconfig|\.flake8"
    r"|\.(?:golangci|rubocop|swiftlint|pre-commit-config)\.ya?ml|\.credo\.exs|\.dialyzer_?ignore.*"
)
# No compiler or type checker reads these.
OF_OTHER_TOOLS = re.compile(r".*\.(?:sh|bash|bats|ps1|example|sample)|(?:docker|container)file|.*compose.*\.ya?ml")
# Only the services that host a project read these.
OF_HOSTS = re.compile(r"(?:railway|fly|netlify|nixpacks|vercel|render)\.(?:toml|json|ya?ml)|procfile|\.vercelignore")
# These read CI's own files, which no other check does.
WORKFLOW_LINTERS = frozenset({"actionlint", "zizmor"})
# Parts of a task's name that pick out some of the tests.
FLAVOURS = frozenset("unit integration e2e smoke".split())


def base_of(run: Run | RunScope, root: str) -> str:
    """The project that it ran in, which is another one for a sibling worktree."""
    return root if is_within(run.cwd, root) else run.cwd


def package_of(run: Run | RunScope, root: str) -> str:
    return _package_of(run.reach, run.cwd, root)


@lru_cache(maxsize=512)
def _package_of(reach: Reach, cwd: str, root: str) -> str:
    if reach.package:
        return reach.package.rstrip("./*").rpartition("/")[2]
    packages = {package_in(relative(resolve(cwd, target), root) + "/") for target in reach.targets or (".",)}
    return packages.pop() if len(packages) == 1 else ""


@lru_cache(maxsize=1024)
def package_in(path: str) -> str:
    """The package of a monorepo that a path from its root lies in, or ""."""
    first, *rest = path.split("/")
    return rest[0] if first in COLLECTIONS and len(rest) > 1 else first if first in TOP_PACKAGES and rest else ""


def is_narrowed(run: Run | RunScope, root: str) -> bool:
    reach = run.reach
    flavoured = run.name not in run.words[:1] and not FLAVOURS.isdisjoint(words_of(run.name))
    return bool(reach.targets or reach.filters or reach.excludes or flavoured or package_of(run, root))


def is_picked(run: Run | RunScope) -> bool:
    """Whether it ran chosen files or tests, and not whole directories or packages."""
    named = any("." in target.rpartition("/")[2].strip(".") or (run.language == "rust") for target in run.reach.targets)
    return named or any(item[:2] != "--" for item in run.reach.filters)


def only_checks_types(run: Run | RunScope) -> bool:
    """A type checker also counts as a build."""
    return run.purposes in ((Purpose.TYPES,), (Purpose.TYPES, Purpose.BUILD))


def covers(wide: Run | RunScope, narrow: Run | RunScope) -> bool:
    """Whether `wide` did all that `narrow` did."""
    if wide.purposes[:1] != narrow.purposes[:1] or not (wide.name == narrow.name or is_the_same_check(wide, narrow)):
        return False
    return _reaches_as_far(wide.cwd, wide.reach, narrow.cwd, narrow.reach)


@lru_cache(maxsize=1024)
def _reaches_as_far(wide_cwd: str, wide: Reach, narrow_cwd: str, narrow: Reach) -> bool:
    if not is_within(narrow_cwd, wide_cwd) or (wide.package and wide.package != narrow.package):
        return False
    if not (set(wide.filters) <= set(narrow.filters) and set(wide.excludes) <= set(narrow.excludes)):
        return False
    targets = [resolve(narrow_cwd, target) for target in narrow.targets] or [narrow_cwd]
    return all(includes(RunScope(cwd=wide_cwd, reach=wide), target) for target in targets)


def is_the_same_check(one: Run | RunScope, other: Run | RunScope) -> bool:
    flavours = FLAVOURS & words_of(one.name)
    if flavours != FLAVOURS & words_of(other.name) and (flavours or other.language == "js" or other.name not in TOOLS):
        return False
    return not one.tools.isdisjoint(other.tools)


def includes(run: Run | RunScope, path: str) -> bool:
    """Whether the run's targets take in a file or a test id."""
    places = [resolve(run.cwd, target.removesuffix("...")) for target in run.reach.targets] or [run.cwd]
    return any(may_be_within(path.removesuffix("/..."), place) or path.startswith(place + "::") for place in places)


def affects(path: str, run: Run | RunScope, root: str) -> bool:
    """Whether a change to that file or directory could alter the run's result."""
    return _affects(path, run.scope if isinstance(run, Run) else run, root)


@lru_cache(maxsize=4096)
def _affects(path: str, run: RunScope, root: str) -> bool:
    base = base_of(run, root)
    path = respelled(path, base)
    if is_within(base, path):
        return True
    name = relative(path, base)
    if run.name in WORKFLOW_LINTERS:
        return is_within(path, base) and (".github" in name.split("/") or name.endswith((".yml", ".yaml")))
    if not is_within(path, base) or not (is_source(name) or run.language == "docs"):
        return False
    file = name.rpartition("/")[2].lower()
    if (
        run.purposes[:1] in ((Purpose.TESTS,), (Purpose.TYPES,))
        and CHECKER_SETTINGS.fullmatch(file)
        and not is_test(name)
    ):
        return False
    if run.name in TOOLS and Purpose.TYPES in run.purposes and OF_OTHER_TOOLS.fullmatch(file):
        return False
    if run.language and OF_HOSTS.fullmatch(file) and not is_test(name):
        return False
    if only_checks_types(run) and file.endswith((".css", ".scss", ".less")):
        return False
    if run.name in TOOLS and run.language and file.endswith(".bats"):
        return False
    if run.language == "dotnet" and file in ("bin", "obj"):  # The build makes these again.
        return False
    language = MANIFESTS.get(file) or SUFFIX_LANGUAGES.get(file.rpartition(".")[2], "")
    if language and run.language and language != run.language and language != "c":
        return False
    package, own = package_in(name), package_of(run, base)
    if package and own and not (words_of(package) <= words_of(own) or words_of(package) & SHARED):
        return False
    if run.purposes[:1] == (Purpose.FORMAT,) or run.tools & {"ruff", "flake8", "shellcheck"}:
        return bool(language or not run.language) and includes(run, path)  # These read each file by itself.
    if is_test(name) and language and "conftest" not in file and "test" in file:
        if run.name in ("go build", "cargo build", "mix compile", "swift build"):
            return False
        named = run.language != "go" and any(target in name for target in run.reach.targets)
        return not run.reach.targets or run.language == "rust" or includes(run, path) or named
    return True


def replaces(later: Run | RunScope, earlier: Run | RunScope, root: str) -> bool:
    """A full run of a language's tests replaces any other, by whatever command it was started."""
    both_test = later.purposes[:1] == earlier.purposes[:1] == (Purpose.TESTS,)
    is_full = both_test and later.language in (earlier.language, "") and not is_narrowed(later, root)
    return is_full or covers(later, earlier)
