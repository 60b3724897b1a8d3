"""What is undone, in conversations that commit, merge, stash, switch branches and start on a dirty tree."""

import pytest

from fornax_lsp.experiments.agent_edits import Act, History
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.offers import Edits
from fornax_lsp.experiments.outcomes import Halt
from fornax_lsp.experiments.questions import Since, revert
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.experiments.undo import BEGINNING, undo
from fornax_verifiers.model.events import EditKind, FileEdit, Hunk, Origin
from tests import transcripts
from tests.experiments.projects import Agent, put, repository, shell

FILES = {"cart.py": "A = 1\nB = 1\nC = 1\n", "tax.py": "T = 1\n", "test_cart.py": "X = 1\n"}


@pytest.fixture(params=transcripts.AGENTS)
def any_agent(request, root):
    return Agent(repository(root, FILES), request.param).hears()


@pytest.fixture
def agent(root):
    return Agent(repository(root, FILES)).hears()


def claim(agent):
    agent.story.add(transcripts.run("pytest -q", "1 passed in 0.01s"))
    return agent.says()


def plan(subject, *arguments, **options):
    (undoing,) = revert(subject, *arguments, **options).plan(Control())
    return {item.path: item.undone and item.undone.decode() for item in undoing.reversals}, " ".join(undoing.notes)


def undone(agent, *arguments, **options):
    return plan(claim(agent).subject(), *arguments, **options)[0]


def test_work_from_before_and_after_the_agent_is_kept(root, any_agent):
    put(root, {"cart.py": "A = 'dirty'\nB = 1\nC = 1\n"})
    any_agent.edits("cart.py", "B = 1", "B = 2").edits("cart.py", "B = 2", "B = 3").runs("git commit -qam fix")
    put(root, {"cart.py": "# mine\nA = 'dirty'\nB = 3\nC = 1\n"})

    assert undone(any_agent) == {"cart.py": "# mine\nA = 'dirty'\nB = 1\nC = 1\n"}


def test_source_and_test_edits_can_be_undone_apart(any_agent):
    any_agent.edits("tax.py", "T = 1", "T = 2").edits("test_cart.py", "X = 1", "X = 2").creates("new.py", "N = 1\n")

    assert undone(any_agent) == undone(any_agent, edits=Edits.SOURCE) == {"new.py": None, "tax.py": "T = 1\n"}
    assert undone(any_agent, edits=Edits.TESTS) == {"test_cart.py": "X = 1\n"}
    assert undone(any_agent, edits=Edits.ALL).keys() == {"new.py", "tax.py", "test_cart.py"}
    assert undone(any_agent, ["tax.py"]) == undone(any_agent, [f"{any_agent.root}/tax.py"]) == {"tax.py": "T = 1\n"}


def test_by_default_only_the_edits_since_the_last_prompt_that_led_to_edits(agent):
    agent.edits("tax.py", "T = 1", "T = 2").says("Done.").hears("Now the cart.").edits("cart.py", "B = 1", "B = 2")
    agent.says("Done.").hears("Write it up.").creates("NOTES.md", "B is 2.\n").says("Done.").hears("Run the tests.")

    assert undone(agent).keys() == {"cart.py", "NOTES.md"}
    assert undone(agent, since=Since.START).keys() == {"cart.py", "NOTES.md", "tax.py"}
    assert undone(agent, ["tax.py"]) == {"tax.py": "T = 1\n"}


def test_an_edit_that_failed_is_not_undone(agent):
    agent.edits("tax.py", "T = 1", "T = 2").story.add(transcripts.edit("cart.py", "Z", "B = 1", error="not found"))

    assert undone(agent).keys() == {"tax.py"}


def test_a_merge_and_a_stash_keep_other_peoples_work(root, agent):
    shell(root, "git switch -qc theirs && echo 'T = 9' > tax.py && git commit -qam theirs && git switch -q main")
    agent.edits("cart.py", "B = 1", "B = 2").runs("git stash").runs("git merge theirs").runs("git stash pop")

    assert undone(agent) == {"cart.py": FILES["cart.py"]}


def test_what_the_shell_changed_comes_from_git_and_that_is_said(agent):
    agent.runs("echo 'T = 2' > tax.py").runs("mv cart.py basket.py").runs("echo 'N = 1' > new.py")

    files, notes = plan(claim(agent).subject())

    assert files == {"tax.py": "T = 1\n", "cart.py": FILES["cart.py"], "basket.py": None, "new.py": None}
    assert "git's version was used" in notes
    assert "uncommitted work" in notes


def test_git_gives_the_version_from_before_the_agents_own_commit(agent):
    agent.runs("rm tax.py && echo 'A = 2' > cart.py && git commit -qam gone")

    assert undone(agent) == {"tax.py": "T = 1\n", "cart.py": FILES["cart.py"]}


def test_an_edit_that_the_agent_took_back_itself_is_no_obstacle(agent):
    agent.edits("cart.py", "B = 1", "B = 2").runs("git checkout -- cart.py").edits("tax.py", "T = 1", "T = 2")

    assert undone(agent) == {"tax.py": "T = 1\n"}


def test_a_removed_folder_comes_back_file_by_file(root):
    agent = Agent(repository(root, {"old/a.py": "A\n", "old/b.py": "B\n"})).hears().runs("rm -r old")

    assert undone(agent) == {"old/a.py": "A\n", "old/b.py": "B\n"}


def test_with_neither_record_nor_git_it_says_so(root):
    agent = Agent(put(root, FILES)).hears().runs("echo 'T = 2' > tax.py")

    with pytest.raises(Halt, match="Neither the transcript nor git"):
        undone(agent)


@pytest.mark.parametrize("path", ["cart.py", "new.py"])
def test_an_edit_that_was_overwritten_is_not_guessed_at(root, agent, path):
    agent.edits("cart.py", "B = 1", "B = 2").creates("new.py", "N = 1\n")
    put(root, {path: "mine = 1\n"})

    with pytest.raises(Halt, match=f"edit to {path} .* no longer applies"):
        undone(agent)


def test_with_no_edits_there_is_nothing_to_undo(agent):
    with pytest.raises(Halt, match="nothing to undo"):
        undone(agent)


def on_branch(subject, name):
    subject.finding = subject.finding._replace(check=subject.finding.check._replace(branch=name))
    return subject


def test_a_branch_that_has_changed_is_said(root, agent):
    claim(agent.edits("tax.py", "T = 1", "T = 2"))
    shell(root, "git switch -qc other")

    with pytest.raises(Halt, match="ran on the branch main, and the tree is now on the branch other"):
        plan(on_branch(agent.subject(), "main"))


def test_a_branch_that_the_agent_itself_switched_to_is_the_same_branch(agent):
    claim(agent.runs("git checkout -b fix").edits("tax.py", "T = 1", "T = 2"))

    assert plan(on_branch(agent.subject(), "main"))[0] == {"tax.py": "T = 1\n"}


def undo_record(root, *edits):
    acts = [
        Act(origin, path, FileEdit(origin, "call", path, kind, True, **record), record.get("moved_from", ""))
        for line, (kind, path, record) in enumerate(edits)
        for origin in [Origin(2e9, "", line)]
    ]
    undoing = undo(Tree.at(str(root)), History([], acts, []), BEGINNING, lambda _: True)
    return {item.path: item.undone for item in undoing.reversals}


def test_deleted_and_renamed_files_count(root):
    put(root, {"c.py": "3\n"})

    files = undo_record(
        root,
        (EditKind.DELETE, "gone.py", {"before": "G\n"}),
        (EditKind.MODIFY, "a.py", {"replacements": (("1", "2"),)}),
        (EditKind.RENAME, "b.py", {"moved_from": "a.py"}),
        (EditKind.RENAME, "c.py", {"moved_from": "b.py", "hunks": (Hunk(("-2", "+3")),)}),
    )

    assert files == {"gone.py": b"G\n", "a.py": b"1\n", "c.py": None}


def test_line_endings_marks_and_foreign_bytes_survive(root):
    put(root, {"a.py": b"\xef\xbb\xbfnew\r\ncaf\xe9\r\n"})

    files = undo_record(root, (EditKind.MODIFY, "a.py", {"hunks": (Hunk(("-old", "+new")),)}))

    assert files == {"a.py": b"\xef\xbb\xbfold\r\ncaf\xe9\r\n"}


def test_redacted_text_is_never_staged(root):
    put(repository(root, {"a.py": "key = 'real'\n"}), {"a.py": "key = None\n"})

    files = undo_record(root, (EditKind.MODIFY, "a.py", {"before": "key = '[REDACTED]'\n", "after": "key = None\n"}))

    assert files == {"a.py": b"key = 'real'\n"}
