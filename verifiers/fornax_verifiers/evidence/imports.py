"""Which edits a run of chosen test files is likely to load, going by names and by the imports that were seen."""

from __future__ import annotations

from collections import defaultdict

from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Edit, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.paths import ends_with, is_test

# In other languages, a test sees its whole package without importing it.
IMPORTS_BY_FILE = (".py", ".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs")
DRIVES_THE_WHOLE = words_of("e2e integration smoke acceptance playwright cypress")
IMPORT = regex(r"(?m)^\s*from \S+ import \([^)]*|^.*\b(?:import|from|require)\b.*")
LOADED_UNASKED = regex(r"^(?:conftest|settings|setup\w*)\.|\.(?:config|setup)\.")


def within_reach(edits: list[Edit], run: Run, scene: Scene) -> list[Edit]:
    """All of them, unless the record shows what each test file imports. Too rough to earn a pass by."""
    targets = [target.partition("::")[0].removeprefix("./") for target in run.reach.targets]
    if not targets or not all(each.endswith(IMPORTS_BY_FILE) for each in targets):
        return edits
    if DRIVES_THE_WHOLE & words_of(" ".join([run.name, *targets])):
        return edits
    contents = _contents(scene)
    tests = ["\n".join(text for path, text in contents.items() if ends_with(path, each)) for each in targets]
    if not all(map(IMPORT.search, tests)):
        return edits
    loaded = "\n".join(tests)
    while reached := [path for path in contents if mentions(loaded, _module(path))]:
        loaded += "\n" + "\n".join(line for path in reached for line in IMPORT.findall(contents.pop(path)))

    def is_loaded(edit: Edit) -> bool:
        module = _module(edit.path)
        is_named = mentions(loaded, module) or any(words_of(module) <= words_of(each) for each in targets)
        return is_named or is_test(scene.name(edit.path)) or bool(LOADED_UNASKED.search(edit.path.rpartition("/")[2]))

    return list(filter(is_loaded, edits))


def _contents(scene: Scene) -> dict[str, str]:
    """All that was read of each file of code, or written to it."""
    parts = defaultdict(list)
    for text in scene.texts:
        if len(text.paths) == 1:  # Where several files were printed together, any line may be another's.
            parts[text.paths[0]].append(text.text)
    for edit in scene.edits:
        parts[edit.path] += [edit.text.before or "", edit.text.added]
    return {path: "\n".join(texts) for path, texts in parts.items() if path.endswith(IMPORTS_BY_FILE)}


def _module(path: str) -> str:
    """The name by which it is imported."""
    folder, _, file = path.rpartition("/")
    stem = file.partition(".")[0]
    return folder.rpartition("/")[2] if stem in ("index", "__init__") else stem
