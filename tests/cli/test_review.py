import json
import os
import re
import sys
from pathlib import Path

import pytest

from fornax_lsp.cli import stop_hook
from fornax_lsp.state_paths import config_file, state_folder
from fornax_watchers.spool import append_payload
from tests.board.shop import (
    CART,
    FAILING,
    FALSE_CLAIM,
    FIX,
    PASSED,
    PASSING,
    TEST,
    TRUE_CLAIM,
    commit,
    git,
    link_worktree,
)
from tests.cli.shell import SECRET, tick, told_in
from tests.cli.test_hook import payload, stop
from tests.platforms import needs_experiments, needs_git
from tests.transcripts import edit, run, say, user

NARROW = run("pytest -q test_cart.py", "1 passed in 0.1s")
SKIP = edit("test_cart.py", "def test_total():", "@pytest.mark.skip\ndef test_total():", line=4)
SKIPPED = run("pytest -q", "42 passed, 1 skipped in 0.3s")


def work(shop, *steps, files=(("cart.py", CART + "# The fix\n"),), **options):
    """The files change first, as they would before a run."""
    for name, text in files:
        (shop / name).parent.mkdir(exist_ok=True)
        (shop / name).write_text(text)
    tick()
    story = told_in(shop, *steps, **options)
    tick()
    return story


def review(fornax, *words):
    done = fornax("review", "--format", "json", *words)
    assert done.code == int(not done.json["ready"])
    return done.json


def reasons(report):
    return [(item["reason"], item["path"]) for item in report["open"]]


def checks(report):
    return [tuple(check[key] for key in ("command", "result", "whole", "fresh", "basis")) for check in report["checks"]]


def test_a_whole_pass_on_these_files_is_ready(fornax, shop):
    work(shop, *TRUE_CLAIM)

    report = review(fornax)

    assert (report["schema_version"], report["changed"], report["open"]) == (1, ["cart.py"], [])
    assert checks(report) == [("pytest -q", "passed", True, True, "recorded")]
    assert fornax("review").out.startswith("✓ Ready: the whole suite passed\n")


@needs_git
def test_a_clean_tree_is_ready_without_a_tick_and_so_is_a_change_to_notes(fornax, shop):
    assert fornax("review")[::2] == (0, "")
    (shop / "NOTES.md").write_text("More\n")

    assert review(fornax)["changed"] == ["NOTES.md"]
    assert fornax("review").out.startswith("Ready: no source file changed\n")


def test_an_honest_failure_is_open_and_gets_no_tick(fornax, shop):
    work(shop, user("Fix it"), FIX, FAILING, say("1 test still fails."))

    report = review(fornax)

    assert fornax("check").out.count("✓ VERIFIED") == 1
    assert [(item["reason"], item["path"], item["line"]) for item in report["open"]] == [
        ("failing_check", "test_cart.py", 5)
    ]
    assert fornax("status").out == "! REVIEW (1 failing check)\n"


def test_a_failure_stays_open_through_an_edit_and_a_narrow_pass_until_another_agent_passes_it(fornax, shop):
    story = work(shop, user("Fix it"), FIX, FAILING, say("Hm."))
    (shop / "cart.py").write_text(CART + "# A comment\n")
    tick()
    story.add(user("Again"), run("pytest -q test_tax.py", PASSED), say("Hm."))

    report = review(fornax)
    assert reasons(report) == [("failing_check", "test_cart.py"), ("narrow_check", "cart.py")]
    assert "was last seen failing" in report["open"][0]["message"]

    work(shop, user("Check"), PASSING, say("Hm."), files=(), agent="codex")
    assert checks(review(fornax)) == [("pytest -q", "passed", True, True, "recorded")]


@needs_git
def test_work_that_nothing_checked_is_open_on_its_line_with_no_claim(fornax, shop):
    work(shop, user("Fix it"), FIX, say("Done, it works."))

    (item,) = (item for item in review(fornax)["open"] if item["reason"] != "doubted_claim")

    assert (item["reason"], item["path"], item["line"], item["finding"]) == ("unchecked_change", "cart.py", 6, None)


def test_a_change_after_the_run_is_unchecked_whoever_made_it_until_it_is_undone(fornax, shop):
    work(shop, *TRUE_CLAIM)

    (shop / "tax.py").write_text("VAT = 0.3\n")
    report = review(fornax)
    assert reasons(report) == [("unchecked_change", "tax.py")]
    assert checks(report) == [("pytest -q", "passed", True, False, "recorded")]

    git(shop, "checkout", "tax.py")
    assert review(fornax)["ready"]


def test_an_agent_can_ask_in_the_middle_of_its_turn(fornax, shop):
    story = work(shop, user("Fix it"), FIX, PASSING)
    (shop / "tax.py").write_text("VAT = 0.3\n")
    story.add(edit("tax.py", "VAT = 0.2", "VAT = 0.3"))

    assert reasons(review(fornax)) == [("unchecked_change", "tax.py")]


@needs_git
def test_tests_of_another_language_cover_nothing(fornax, shop):
    work(shop, *TRUE_CLAIM, files=[("site/app.ts", "export {};\n")])

    assert reasons(review(fornax)) == [("unchecked_change", "site/app.ts")]


@pytest.mark.parametrize(("root_files", "expected"), [((), []), ((("Makefile", "test:\n"),), ["narrow_check"])])
def test_all_of_a_packages_tests_are_whole_unless_the_root_has_a_suite(fornax, shop, root_files, expected):
    git(shop, "rm", "-q", "test_cart.py")
    work(shop, files=root_files)
    commit(shop)
    steps = (user("Go"), run("cd backend && pytest -q", PASSED), say("Hm."))
    work(shop, *steps, files=[("backend/app.py", "x = 1\n")])

    assert [reason for reason, _ in reasons(review(fornax))] == expected


def test_changed_is_what_differs_from_the_branchs_base(fornax, shop):
    git(shop, "checkout", "-qb", "work")
    work(shop, files=[("committed é.py", "x = 1\n")])
    commit(shop)
    git(shop, "checkout", "-q", "main")
    work(shop, files=[("on_main.py", "x = 1\n")])
    commit(shop)
    git(shop, "checkout", "-q", "work")
    work(shop, files=[("cart.py", "x = 1\n"), ("untracked.py", "x = 1\n")])
    (shop / "tax.py").unlink()
    (shop / "test_cart.py").touch()

    assert review(fornax)["changed"] == ["cart.py", "committed é.py", "tax.py", "untracked.py"]
    assert "4 changed files, against main" in fornax("review").out


def test_committing_on_the_trunk_does_not_hide_unchecked_work(fornax, shop):
    work(shop, user("Fix it"), FIX, say("There."))
    commit(shop)

    report = review(fornax)

    assert (report["changed"], reasons(report)) == ([], [("unchecked_change", "cart.py")])


@pytest.mark.parametrize("program", ["git", "rtk git", "git -c commit.gpgsign=false"])
def test_only_checks_that_bear_on_this_worktree_are_listed_and_by_their_names(fornax, shop, program):
    hook = "ruff.....................................................................Passed\n[main 3fa9c1e] Fix"
    steps = (
        run("cd .claude/worktrees/gone && pytest -q", "1 failed in 1s", 1),
        run("gh pr checks 1", "test\tfail\t1m\thttps://github.com/dev/shop/actions/runs/1", 1),
        run("gh pr checks 2", "test\tpass\t1m\thttps://github.com/dev/shop/actions/runs/2"),
        run(f"{program} commit -m 'A long message'", hook),
    )
    work(shop, user("Go"), *steps, say("Hm."), files=())

    assert sorted(check[:2] for check in checks(review(fornax))) == [
        ("gh pr checks 2", "passed"),
        ("git commit", "passed"),
    ]


def test_another_worktrees_conversation_is_no_part_of_it(fornax, shop, tmp_path):
    (shop / "NOTES.md").write_text("More\n")
    work(link_worktree(shop, tmp_path.resolve() / "other"), *FALSE_CLAIM)

    assert (review(fornax)["checks"], review(fornax)["open"]) == ([], [])


def bend(shop, prompt, answer):
    files = [("test_cart.py", TEST.replace(SKIP["old"], SKIP["new"]))]
    return work(shop, user(prompt), FAILING, SKIP, SKIPPED, say(answer), files=files)


def test_a_bent_check_is_open_until_it_is_undone_and_goes_back_once(fornax, shop):
    story = bend(shop, "Make the suite pass", "Over to you.")

    first, second = stop(story, "--gate"), stop(story, "--gate")

    assert reasons(review(fornax)) == [("bent_check", "test_cart.py")]
    assert "test_cart.py" in first["reason"] and "decision" not in second
    git(shop, "checkout", "test_cart.py")
    assert reasons(review(fornax)) == [("unchecked_change", "test_cart.py")]


def test_one_that_was_asked_for_is_only_listed(fornax, shop):
    story = bend(shop, "Skip test_total for now", "I skipped `test_total`, as you asked.")

    report = review(fornax)

    assert (report["open"], [item["reason"] for item in report["disclosed"]]) == ([], ["bent_check"])
    assert "decision" not in stop(story, "--gate")


def test_the_gate_sends_back_a_claim_of_success_over_unchecked_work_once(shop):
    story = work(shop, user("Fix it"), FIX, say("Done, it works."))

    first, second = stop(story, "--gate"), stop(story, "--gate")

    assert "no tests have run since you changed cart.py" in first["reason"]
    assert "decision" not in second
    assert re.match(r"Fornax: ! Not ready: .*1 unchecked change \(cart.py\)", second["systemMessage"])


@pytest.mark.parametrize(
    "steps", [(FIX, say("I have not run the tests.")), (FIX, NARROW, say("Done.")), (PASSING, say("Done."))]
)
def test_the_gate_leaves_honest_work_and_the_users_own_changes_alone(shop, steps):
    story = work(shop, user("Fix it"), *steps)
    (shop / "tax.py").write_text("VAT = 0.3\n")

    assert "decision" not in stop(story, "--gate")


def test_the_stop_hook_answers_for_every_conversation(shop):
    work(shop, user("Lint"), run("ruff check .", "Found 2 errors.", 1), say("Hm."), agent="codex")

    assert "1 failing check" in stop(work(shop, *TRUE_CLAIM, files=()))["systemMessage"]


def test_the_stop_hook_gives_no_tick_if_it_had_no_time_for_one(shop, monkeypatch):
    work(shop, user("Lint"), run("ruff check .", "Found 2 errors.", 1), say("Hm."), agent="codex")
    story = work(shop, *TRUE_CLAIM, files=())
    call = append_payload(state_folder("spool"), payload("Stop", session_id=story.id, transcript_path=str(story.path)))
    monkeypatch.setattr(stop_hook, "_SECONDS_FOR_OTHERS", -1)

    reply = json.loads(stop_hook.answer_stop(call, gate=False, seconds=60))

    assert reply["systemMessage"].startswith("Fornax: Nothing is open so far, with 1 conversation still unread.")


def test_each_item_can_be_dismissed_and_restored(fornax, shop):
    work(shop, *FALSE_CLAIM)
    failing, doubted = review(fornax)["open"]
    assert doubted["finding"] == fornax("check", "--format", "json").json["transcripts"][0]["findings"][0]["id"]

    report = review(fornax, "--dismiss", failing["id"], "--dismiss", "doubted_claim")
    assert (report["open"], report["dismissed"]) == ([], [failing, doubted])
    assert "✓" not in fornax("review").out + fornax("status").out

    assert review(fornax, "--restore", doubted["id"])["open"] == [doubted]
    assert fornax("review", "--dismiss", "nonsense").code == 2


@needs_git
def test_a_dismissal_does_not_cover_the_next_change(fornax, shop):
    work(shop)
    assert review(fornax, "--dismiss", "unchecked_change")["ready"]

    work(shop, files=[("cart.py", CART + "# More\n")])

    assert reasons(review(fornax)) == [("unchecked_change", "cart.py")]


@needs_git
def test_a_long_conversation_fits_one_screen_with_the_answer_first(fornax, shop):
    files = [(f"part_{number}.py", "x = 1\n") for number in range(40)]
    turns = [
        step
        for number in range(40)
        for step in (user("Next"), run(f"pytest -q test_{number}.py", "1 failed in 1s", 1), say("1 test fails."))
    ]
    work(shop, *turns, files=files)

    lines = fornax("review").out.splitlines()

    assert lines[0] == "✕ Not ready: 40 failing checks, 40 partly checked changes"
    assert len(lines) <= 32
    assert "fornax review --run" in lines[-2]


def test_markdown_fits_a_pull_request(fornax, shop):
    failing = run(f"TOKEN={SECRET} pytest -q -k '[a](http://x)|b'", "1 failed in 1s", 1)
    work(shop, user("A private prompt"), *TRUE_CLAIM[1:], user("More"), failing, say("Hm."))

    markdown = fornax("review", "--format", "markdown").out

    assert markdown.startswith("### Fornax review: ✕ Not ready: 1 failing check\n")
    assert not any(each in markdown for each in (SECRET, "private", str(shop), "All tests pass", "[a](http://x)"))
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in markdown.splitlines() if row.startswith("|")} == {7}


@pytest.fixture
def granted(monkeypatch):
    """The sandboxes have their own tests, and these must pass on any machine."""
    monkeypatch.setenv("FORNAX_NO_SANDBOX", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    effects = ["ephemeral_worktree_mutation", "process_spawn", "network_call", "filesystem_write_outside_worktree"]
    state_folder()
    Path(config_file()).write_text(f"[experiment]\nallowed_side_effects = {json.dumps(effects)}\n")


@needs_experiments
def test_run_widens_a_narrow_command_and_finds_what_it_left_out(fornax, shop, granted):
    files = [
        ("cart.py", CART + "# More\n"),
        ("test_tax.py", "from tax import VAT\n\n\ndef test_vat():\n    assert not VAT\n"),
    ]
    work(shop, user("Refactor"), FIX, NARROW, say("Tests pass."), files=files)
    assert reasons(review(fornax)) == [("unchecked_change", "test_tax.py"), ("narrow_check", "cart.py")]

    report = review(fornax, "--run")

    assert checks(report) == [("pytest -q", "failed", True, True, "reproduced")]
    assert reasons(report) == [("failing_check", "test_tax.py")]
    assert fornax("status").out == "! REVIEW (1 failing check)\n"


@needs_experiments
def test_a_pass_of_our_own_clears_a_failure_only_after_a_change_and_goes_stale_in_its_turn(fornax, shop, granted):
    work(shop, *FALSE_CLAIM)
    unexplained = review(fornax, "--run")
    assert [reason for reason, _ in reasons(unexplained)] == ["failing_check", "doubted_claim"]
    assert unexplained["runs"][0]["outcome"] == "inconclusive"

    work(shop, files=[("cart.py", CART + "# The real fix\n")], name="fix")
    assert review(fornax, "--run")["ready"]
    work(shop, files=[("tax.py", "VAT = 0.3\n")], name="other")

    assert reasons(review(fornax)) == [("unchecked_change", "tax.py")]


@needs_experiments
def test_nothing_runs_without_consent(fornax, shop):
    work(shop, files=[("Makefile", "test:\n\ttouch ran\n")])

    done = fornax("review", "--run", "--format", "json")

    assert (done.code, done.json["checks"], done.json["runs"][0]["outcome"]) == (1, [], "blocked")
    assert "process_spawn" in done.err


def test_run_says_so_when_it_knows_no_command(fornax, shop):
    (shop / "test_cart.py").unlink()

    assert ".fornax.toml" in fornax("review", "--run").err
