"""Settings, and the messages that the editor plugins use."""

import os
import time
from concurrent.futures import Future
from datetime import UTC, datetime, timedelta

import pytest
from lsprotocol import types

from fornax_lsp.server.settings import read_settings
from fornax_lsp.store import Culprit, FileDiff, Result, Store
from tests.board.shop import CART, EDITED_LINE, FALSE_CLAIM, TRUE_CLAIM
from tests.server.editor import until
from tests.transcripts import Story, run, say, user


@pytest.mark.parametrize("given", [None, [], {}, {"fornax": []}, {"severity": [], "extraFolders": {}, "other": 1}])
def test_no_setting_is_needed(given):
    settings, problems = read_settings(given)

    assert (settings.max_age_hours, settings.level("STALE"), settings.untrusted, problems) == (
        168,
        "default",
        False,
        [],
    )


def test_an_invalid_setting_warns_and_costs_only_itself():
    given = {"maxAgeHours": "soon", "extraFolders": ["logs"], "untrusted": "yes"}

    settings, problems = read_settings(given | {"severity": {"STALE": "off", "review": "loud", "odd": 3}})

    assert (settings.max_age_hours, settings.folders(["/shop"]), settings.untrusted) == (
        168,
        [os.path.join("/shop", "logs")],
        True,
    )
    assert settings.severity == {"stale": "off"}
    assert any("maxAgeHours cannot be 'soon'" in problem for problem in problems)
    assert any("severity.review cannot be 'loud'" in problem for problem in problems)


async def test_settings_apply_without_a_restart(start, shop, story, tmp_path):
    story.clock = datetime.now(UTC) - timedelta(hours=3)
    story.add(*FALSE_CLAIM)
    os.utime(story.path, (time.time() - 3 * 3600,) * 2)
    extra = Story(tmp_path / "extra" / "kept.jsonl", shop)
    extra.add(user("Lint it"), run("ruff check", "All checks passed!"), say("Lint is clean."))
    editor, cart = (
        await start(shop, options={"severity": {"contradicted": "warning"}, "maxAgeHours": -1}),
        shop / "cart.py",
    )
    await editor.shows(cart, ("CONTRADICTED", "Warning", EDITED_LINE))
    assert "maxAgeHours" in editor.client.messages[0].message

    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"python": {}}))
    assert [finding["severity"] for finding in await editor.findings()] == [2]

    await editor.configure(severity={"contradicted": "off"})
    assert editor.diagnostics(cart) == [] and await editor.lenses(cart)
    assert editor.statuses[-1]["worst"] is None

    await editor.configure(maxAgeHours=1)
    await until(lambda: editor.statuses[-1]["text"] == "no transcripts watched")

    await editor.configure(extraFolders=[str(extra.path.parent)], severity={"verified": "hint"})
    await editor.shows(await editor.view(extra), ("VERIFIED", "Hint", "Lint is clean"))
    await editor.shows(cart, ("CONTRADICTED", "Error", EDITED_LINE))


async def test_an_untrusted_workspace_shows_findings_and_runs_nothing(start, shop, story):
    story.add(*FALSE_CLAIM)
    editor = await start(shop, options={"untrusted": True})
    await editor.configure(untrusted=False)

    (finding,) = await editor.findings()
    answer = await editor.execute("fornax.experiment.revert", finding["id"], paths=["cart.py"])

    assert editor.diagnostics(shop / "cart.py")
    assert [action["command"] for action in finding["actions"]] == [
        f"fornax.{name}" for name in ("showEvidence", "showFailure", "explainTrust", "dismiss", "reportWrongVerdict")
    ]
    assert (await editor.titles(shop / "cart.py"))[1] == "Untrusted: nothing runs"
    assert list(answer["outcome"]) == ["blocked"]


async def test_a_request_may_leave_out_its_parameters(start, shop):
    editor = await start(shop)
    answer = editor.client.protocol._request_futures["bare"] = Future()

    editor.client.protocol._send_data({"jsonrpc": "2.0", "id": "bare", "method": "fornax/status"})

    await until(answer.done)
    assert answer.result().text == "no transcripts watched"


async def test_status_tree_marks_and_reply(start, shop, story):
    editor = await start(shop)
    story.add(*TRUE_CLAIM)
    view = await editor.view(story)
    await until(lambda: editor.statuses[-1]["text"] == "✓ Ready: the whole suite passed")
    (mark,) = await editor.ask("fornax/marks", uri=view)
    assert (mark["code"], mark["freshness"], editor.words(view, mark["range"])) == (
        "VERIFIED",
        "current",
        "All tests pass",
    )

    story.add(*FALSE_CLAIM)

    worst = await until(lambda: editor.statuses[-1]["worst"])
    assert (worst["code"], editor.words(worst["location"]["uri"], worst["location"]["range"])) == (
        "CONTRADICTED",
        "All tests passed",
    )
    (worktree,) = (await editor.ask("fornax/claims"))["worktrees"]
    (conversation,) = worktree["conversations"]
    assert (conversation["agent"], conversation["title"], conversation["working"]) == (
        "claude-code",
        "Fix the discount",
        False,
    )
    earlier, later = (turn["findings"][0] for turn in conversation["turns"])
    assert (earlier["freshness"], earlier["standing"], earlier["severity"]) == ("superseded", False, None)
    assert (later["id"], later["severity"], later["evidence"][0]["summary"]) == (
        worst["id"],
        1,
        "pytest -q: 1 failed, 42 passed",
    )
    assert "fornax.experiment.attribute" in [action["command"] for action in later["actions"]]
    assert (await editor.ask("fornax/reply", finding=worst["id"]))["text"].startswith("You said “All tests passed”.")


async def test_a_result_from_another_window_is_shown_and_goes_stale(start, shop, story):
    editor, tax = await start(shop), shop / "tax.py"
    story.add(*FALSE_CLAIM)
    view = await editor.view(story)
    (claim,) = await until(lambda: editor.diagnostics(view))
    finding, culprit = claim.data["id"], Culprit(str(tax), 1, 1, "This line breaks test_total.")
    also = Culprit(str(shop / "cart.py"), 1, 1, "So does this one.")
    diff = FileDiff("tax.py", "VAT = 0.2\n", "VAT = 0\n")

    other = Store()
    other.add_result(
        Result(
            finding,
            "cause",
            time.time(),
            "tax.py:1 is the cause",
            "It passes without it.",
            "### Baseline",
            diffs=(diff,),
            culprits=(culprit, also),
        )
    )
    other.close()

    (guilty,) = await editor.shows(tax, ("CONTRADICTED", "Error", "VAT = 0.2"))
    await editor.shows(shop / "cart.py", ("CONTRADICTED", "Error", "RATE = 0.9"))
    assert (guilty.message, guilty.data) == (culprit.message, claim.data)
    assert "Experiment: tax.py:1 is the cause" in await editor.titles(view)
    assert "It passes without it." in await editor.hover(view, claim.range.start)
    report = await editor.ask("fornax/report", finding=finding)
    assert "### Baseline" in report["markdown"] and report["diffs"] == [diff._asdict() | {"uri": None}]

    (shop / "cart.py").write_text(CART + "# More\n")
    await editor.shows(tax)
    assert (await editor.titles(view))[1] == "Re-run `pytest -q`"
    assert "The files have changed since" in await editor.hover(view, claim.range.start)


async def test_history_loads_newest_first_behind_the_answers_with_progress(start, shop):
    stories = [Story.for_project(shop, name=f"day-{number}") for number in range(4)]
    for age, story in enumerate(stories):
        story.add(
            *[run("ls", "cart.py")] * (4000 if age == 3 else 1),
            user("Lint"),
            say("Lint is clean."),
        )
        os.utime(story.path, (time.time() - 60 * (age + 1),) * 2)

    editor = await start(shop, wait=False)
    first_answer = await editor.ask("fornax/status")
    await until(lambda: editor.statuses and not editor.statuses[-1]["loading"])

    assert first_answer["loading"] and first_answer["transcripts"] < 4
    assert list(editor.client.diagnostics) == [await editor.view(story) for story in stories]
    (reports,) = editor.client.progress_reports.values()
    await until(lambda: reports and isinstance(reports[-1], types.WorkDoneProgressEnd))
    assert isinstance(reports[0], types.WorkDoneProgressBegin)
