"""What `git` and `gh` did and saw, by their own output first and their exit status second."""

import re
from dataclasses import replace
from typing import NamedTuple

from fornax_verifiers.model.claim import Act
from fornax_verifiers.model.events import EditKind, ToolResult
from fornax_verifiers.output import patterns
from fornax_verifiers.shell.effects import Effect, moves, patched
from fornax_verifiers.shell.outcomes import Outcome, View
from fornax_verifiers.shell.script import Call


class Signs(NamedTuple):
    done: str
    failed: str


SIGNS = {
    Act.COMMIT: Signs(
        r"^\[([^\]\s]{1,200}+)[^\]\n]{0,40} ([0-9a-f]{7,40})\] .*",
        r"^(?:nothing (?:added )?to commit|no changes added to commit|husky - .*(?:failed|exited)|Aborting commit"
        r"|error: gpg failed|fatal: failed to write commit|Author identity unknown|- hook id: "
        r"|.{0,40}pre-commit.{0,40}(?:failed|exited)).*",
    ),
    Act.PUSH: Signs(
        r"^ ?[ +*] *(?:[0-9a-f]{7,40}\.{2,3}([0-9a-f]{7,40})|\[new (?:branch|tag|reference)\]) +\S+ -> (\S+).*"
        r"|^Everything up-to-date|^[Bb]ranch '\S+' set up to track.*",
        r"^ ?! \[(?:remote )?rejected\].*|^error: (?:failed to push|src refspec).*"
        r"|^hint: (?:Updates were rejected|.*before pushing again|See the 'Note about fast-forwards').*"
        r"|^fatal: (?:Could not read from|unable to access|Authentication|The current branch|No configured push).*",
    ),
    Act.MERGE: Signs(
        r"^(?:Merge made by|Fast-forward|Already up.to.date|. (?:Squashed and m|Rebased and m|M)erged pull request).*",
        r"^(?:CONFLICT|Automatic merge failed|fatal: Not possible to fast-forward"
        r"|X Pull request .* is not mergeable).*",
    ),
    Act.REBASE: Signs(
        r"^(?:Successfully rebased|Current branch \S+ is up to date).*", r"^(?:CONFLICT|error: could not apply).*"
    ),
    Act.BRANCH: Signs(
        r"^(?:Switched to (?:a new )?branch|Preparing worktree).*", r"^fatal: (?:a branch named|.* already exists).*"
    ),
    Act.STASH: Signs(r"^Saved working directory.*", r"^No local changes to save"),
    Act.STAGE: Signs(r"^add '.*", r"^(?:fatal: (?:pathspec|Unable to create)|The following paths are ignored).*"),
    Act.PRUNE: Signs(r"^(?:Deleted branch| - \[deleted\]).*", r"^error: (?:[Tt]he )?branch .*"),
    Act.UPDATE: Signs(r"^https?://\S+/pull/\d+", r"^(?:GraphQL|HTTP \d+):.*"),
    Act.UNSTASH: Signs(r"^Dropped (?:refs/)?stash@.*", r"^(?:CONFLICT|No stash entries|error: Your local changes).*"),
    Act.DROP: Signs(r"^Dropped (?:refs/)?stash@.*", r"^(?:No stash entries|error: \S+ is not a valid reference).*"),
    Act.UNDO: Signs(r"^(?:HEAD is now at|Unstaged changes after reset).*", r"^(?:CONFLICT|fatal: |error: ).*"),
    Act.FETCH: Signs(r"^From \S+$", r"^fatal: .*"),
    Act.RELEASE: Signs(r"^https?://\S+/releases/tag/(\S+)", r"^HTTP \d+:.*"),
    Act.COMMENT: Signs(r"^https?://\S+#\w*comment-\d+", r"^(?:GraphQL|HTTP \d+):.*"),
    Act.ISSUE: Signs(r"^https?://\S+/issues/\d+", r"^(?:GraphQL|HTTP \d+):.*"),
    Act.CLOSE: Signs(r"^. Closed (?:issue|pull request).*", r"^(?:GraphQL|HTTP \d+):.*"),
    Act.TAG: Signs(r"^Updated tag.*", r"^fatal: tag .* already exists"),
    Act.PULL_REQUEST: Signs(
        r"^https?://\S+/(?:pull|merge_requests)/(\d+)",
        r"^(?:pull request create failed|a pull request for branch|aborted:).*",
    ),
}
# Each line that shows one of these done holds one of its cues, which spare most outputs the search.
CUES = {
    Act.COMMIT: ("] ",),
    Act.PUSH: (" -> ", "Everything up-to-date", "set up to track"),
    Act.BRANCH: ("Preparing worktree",),
}
VERBS = {
    "commit": Act.COMMIT,
    "push": Act.PUSH,
    "merge": Act.MERGE,
    "rebase": Act.REBASE,
    "pull": Act.MERGE,
    "fetch": Act.FETCH,
    **dict.fromkeys(("add", "mv", "rm"), Act.STAGE),
}
STASH_ACTS = {"pop": Act.UNSTASH, "apply": Act.UNSTASH, "drop": Act.DROP, "clear": Act.DROP, "list": None, "show": None}
HOST_ACTS = {
    ("release", "create"): Act.RELEASE,
    ("issue", "create"): Act.ISSUE,
    **dict.fromkeys([("issue", "close"), ("pr", "close")], Act.CLOSE),
    **dict.fromkeys([("issue", "comment"), ("pr", "comment"), ("discussion", "comment")], Act.COMMENT),
}
TOOL_ACTS = {"create": Act.PULL_REQUEST, "update": Act.UPDATE, "merge": Act.MERGE}
PULL_ADDRESS = re.compile(r"/pull/(\d+)")
ADDRESS = re.compile(r"/(?:pull|issues|discussions)/(\d+)")
NEW_BRANCH = re.compile(r"-q?[bBcC]|--create")
OPEN = re.compile(r'"?state"?: ?\t?"?OPEN|\tOPEN\t')
CHANGED_ENTRY = re.compile(r"^(?:[ MADRCU][MADRCU]|[MADRC] |\?\?) \S.*", re.MULTILINE)
LONG_STATUS = re.compile(r"^(?:Changes (?:not staged|to be committed)|Untracked files|Unmerged paths).*", re.MULTILINE)
TRACKING = re.compile(r"^Your branch (?:is (?:up.to.date|ahead|behind)|and ).*|^## \S+\.\.\.\S+.*", re.MULTILINE)
MERGED = re.compile(r'"?state"?: ?\t?"?MERGED|^MERGED\b|was already merged|"merged": ?true', re.MULTILINE)
PULL_ENDPOINT = re.compile(r"/pulls/(\d{1,9})\b")
LISTED_AS_MERGED = r"^(\d{1,9})\t[^\t\n]*+\t[^\t\n]*+\tMERGED\b"
UNCHANGED = re.compile(r"Already up.to.date|is up to date\.|No local changes to save|Already on |Updated 0 paths")
REFUSED = (
    r"^error: (?:cannot (?:pull with )?rebase|Your local changes .* would be overwritten)"
    r"|^fatal: (?:Not possible to fast-forward|Need to specify how to reconcile|Could not read from remote)"
    r"|^There is no tracking information"
)
UPDATED = r"Fast-forward|Merge made|Successfully rebased|Auto-merging|CONFLICT|HEAD is now at|files? changed"


class GitDeed(NamedTuple):
    act: Act
    ok: bool | None
    names: tuple[str, ...] = ()
    said: str = ""
    seen_only: bool = False


def git_words(call: Call) -> list[str]:
    """Its verb and arguments, without the options that come before the verb."""
    rest = call.words[1:]
    while rest and rest[0].startswith("-"):
        rest = rest[2:] if rest[0] in ("-C", "-c", "--git-dir", "--work-tree", "-R", "--repo") else rest[1:]
    return rest


def git_deeds(call: Call, outcome: Outcome) -> list[GitDeed]:
    words = git_words(call)
    if not words or "--dry-run" in words or "--help" in words or "--abort" in words or words[:2] == ["push", "-n"]:
        return []
    verb, operands = words[0], [word for word in words[1:] if word[:1] != "-"]
    if call.program == "gh":
        return _pull_requests(words, outcome)
    if verb == "status":
        return _status(words, outcome)
    act = VERBS.get(verb)
    if verb in ("cherry-pick", "revert") or (verb == "merge" and "--continue" in words):
        act = Act.COMMIT
    elif verb == "pull" and ("--rebase" in words or "-r" in words):
        act = Act.REBASE
    elif (
        verb == "tag" and operands and not {"-l", "--list", "-d", "-v", "--contains", "--points-at"}.intersection(words)
    ):
        act = Act.TAG
    elif (verb in ("branch", "push") and {"-d", "-D", "--delete"}.intersection(words)) or words[:2] == [
        "worktree",
        "remove",
    ]:
        act = Act.PRUNE
    elif (verb in ("checkout", "switch") and "--" not in words) or words[:2] == ["worktree", "add"]:
        act = Act.BRANCH
    elif verb == "stash":
        act = STASH_ACTS.get("".join(operands[:1]), Act.STASH)
    elif verb == "reset" and "--" not in words and "".join(operands).startswith(("HEAD~", "HEAD^")):
        act = Act.UNDO
    if act is None:
        return []
    deed = _deed(act, outcome)
    if call.step.words[0] == "rtk" and f"\nFAILED: git {verb}\n" in f"\n{outcome.output}":  # It gives 0 all the same.
        deed = _deed(act, replace(outcome, status=1))
    names = (
        operands
        if act in (Act.TAG, Act.FETCH)
        or verb in ("cherry-pick", "revert")
        or (act is Act.PUSH and (deed.names or operands[1:]))
        else ()
    )
    deed = deed._replace(names=deed.names + tuple(name.rpartition(":")[2] for name in names if name != "HEAD"))
    return [deed, deed._replace(act=Act.UNDO)] if verb == "revert" else [deed]


def deeds_shown(output: str) -> list[GitDeed]:
    """A script of the project's may commit and push, and git's own lines then show it."""
    return [
        deed
        for act, cues in CUES.items()
        if any(cue in output for cue in cues)
        and patterns.first(SIGNS[act].done, output)
        and (deed := _deed(act, Outcome(output))).ok
    ]


def _deed(act: Act, outcome: Outcome) -> GitDeed:
    done = patterns.every(SIGNS[act].done, outcome.output)
    failed = patterns.first(SIGNS[act].failed, outcome.output)
    names = tuple(name for match in done[:20] for name in match.groups() if name)
    if failed and act is Act.UNSTASH:  # A later `git stash drop` prints the same line as a pop that worked.
        return GitDeed(act, False, said=failed[0].strip())
    # A commit's own line outweighs a complaint, which a later `git status` may have printed. A push may half succeed.
    if done and (not failed or act is Act.COMMIT or done[-1].start() > failed.start() or outcome.status == 0):
        return GitDeed(act, True, names, done[-1][0].strip())
    if failed and outcome.status != 0:
        return GitDeed(act, False, said=failed[0].strip())
    return GitDeed(act, None if outcome.status is None else outcome.status == 0)


def _pull_requests(words: list[str], outcome: Outcome) -> list[GitDeed]:
    if words[:2] == ["pr", "create"]:
        deed = _deed(Act.PULL_REQUEST, outcome)
        return [deed._replace(names=tuple(f"#{number}" for number in deed.names))]
    if words[:2] == ["pr", "merge"] and "--auto" not in words:
        if tidying := patterns.first(r"^failed to delete (?:local|remote) branch .*", outcome.output):
            return [GitDeed(Act.MERGE, True), GitDeed(Act.PRUNE, False, said=tidying[0])]  # It merges first.
        merge = _deed(Act.MERGE, outcome)
        return [merge, *([merge._replace(act=Act.PRUNE)] * ("--delete-branch" in words))]
    if (act := HOST_ACTS.get((words[0], "".join(words[1:2])))) and not {"--draft", "-d"}.intersection(words):
        deed = _deed(act, outcome)
        numbers = [*ADDRESS.findall(deed.said), *filter(str.isdigit, words[2:3])]
        tags = [*deed.names, *words[2:3]] if act is Act.RELEASE else []
        names = [*(f"#{number}" for number in numbers), *tags, *(tag.removeprefix("v") for tag in tags)]
        return [deed._replace(names=tuple(names))]
    if words[:2] in (["pr", "edit"], ["pr", "ready"]):
        return [_deed(Act.UPDATE, outcome)]
    if words[:2] == ["pr", "list"] and (rows := patterns.every(LISTED_AS_MERGED, outcome.output)[:30]):
        return [GitDeed(Act.MERGE, True, tuple(f"#{row[1]}" for row in rows), "MERGED", True)]
    asked = [*filter(str.isdigit, words), *PULL_ENDPOINT.findall(" ".join(words))]
    named = tuple(f"#{number}" for number in [*PULL_ADDRESS.findall(outcome.output)[:5], *asked])
    shown = [(Act.MERGE, MERGED)] * ("MERGED" in outcome.output or "merged" in outcome.output)
    shown += [(Act.PULL_REQUEST, OPEN)] * ("OPEN" in outcome.output)
    states = shown if words[0] in ("pr", "api") else ()
    return [GitDeed(act, True, named, seen[0], True) for act, sign in states if (seen := sign.search(outcome.output))]


def tool_deed(result: ToolResult) -> GitDeed | None:
    """An agent may reach GitHub through a tool, such as `create_pull_request`."""
    verb = result.name.partition("_pull_request")[0].rpartition("_")[2] if result.name.endswith("_pull_request") else ""
    if verb not in TOOL_ACTS:
        return None
    numbers = tuple(f"#{number}" for number in PULL_ADDRESS.findall(result.output)[:1])
    refused = result.failed or (not numbers and bool(re.search(r"(?i)error|invalid|failed", result.output[:500])))
    return GitDeed(TOOL_ACTS[verb], not refused, numbers)


def _status(words: list[str], outcome: Outcome) -> list[GitDeed]:
    output, deeds = outcome.output, list[GitDeed]()
    if tracking := TRACKING.findall(output):
        line = tracking[-1]
        deeds.append(GitDeed(Act.IN_SYNC, not re.search("ahead|behind|diverged|gone", line), said=line, seen_only=True))
    short = any(word.startswith(("--short", "--porcelain")) or re.fullmatch(r"-\w*s\w*", word) for word in words)
    dirty = (CHANGED_ENTRY if short else LONG_STATUS).findall(output)
    tracked = [line for line in dirty if not line.startswith(("??", "Untracked"))]
    whole = all(word[:1] == "-" for word in words[1:]) and outcome.view is View.WHOLE and "fatal:" not in output
    if "working tree clean" in output and not dirty:
        deeds.append(GitDeed(Act.CLEAN, True, said="nothing to commit, working tree clean", seen_only=True))
    elif dirty:
        deeds.append(GitDeed(Act.CLEAN, False if tracked else None, said=(tracked or dirty)[0], seen_only=True))
    elif short and whole and (outcome.ran or outcome.status == 0):
        deeds.append(GitDeed(Act.CLEAN, True, said="no changes", seen_only=True))
    return deeds


def git_effects(call: Call, output: str) -> tuple[list[Effect], int]:
    """How it changed the working tree, and whether it stashed (1) or unstashed (-1)."""
    words = git_words(call)
    verb, operands = "".join(words[:1]), [word for word in words[1:] if word[:1] != "-"]
    everything = [Effect(".", EditKind.MODIFY, certain=False)]
    if verb == "stash":
        action = "".join(operands[:1])
        if action in ("list", "show", "drop", "clear") or "No local changes to save" in output:
            return [], 0
        return everything, -1 if action in ("pop", "apply") else 1
    if verb == "rm" and "--cached" not in words:
        return [Effect(path, EditKind.DELETE) for path in operands], 0
    if verb == "mv":
        return moves(operands), 0
    if verb == "apply" and not {"--check", "--cached", "--stat"}.intersection(words):
        return patched(call.step.stdin), 0
    if (verb == "restore" and "--staged" not in words) or (verb == "checkout" and "--" in words):
        return [
            Effect(path, EditKind.MODIFY) for path in (words[words.index("--") + 1 :] if "--" in words else operands)
        ], 0
    if verb in ("checkout", "switch"):
        branches_here = any(map(NEW_BRANCH.fullmatch, words)) and len(operands) < 2
        files = [Effect(path, EditKind.MODIFY) for path in operands if re.search(r"\.[a-z]{1,5}$", path)]
        return [] if branches_here or UNCHANGED.search(output) else files or everything, 0
    rewrites = verb in ("merge", "pull", "rebase", "cherry-pick", "revert", "am") or (
        verb == "reset" and "--hard" in words
    )
    # The step that concludes a merge or a rebase only records the files that are already there.
    concludes = "--continue" in words and "Auto-merging" not in output
    is_idle = not rewrites or concludes or UNCHANGED.search(output) or _never_began(output)
    return [] if is_idle else everything, 0


def _never_began(output: str) -> bool:
    """The output may be that of several steps, so nothing in it must tell of files that changed."""
    return bool(patterns.first(REFUSED, output)) and not patterns.first(UPDATED, output)
