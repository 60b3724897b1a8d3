from tests.evals.findings_diff import differences, findings_at
from tests.transcripts import Story, say, user
from tests.verifiers.shop import FAIL


def test_a_finding_that_came_is_listed_and_counted_and_one_that_stayed_is_not(tmp_path):
    story = Story(tmp_path / "a.jsonl")
    story.add(user("Fix it."), FAIL, say("1 test fails."))
    before = findings_at(None, tmp_path)
    line = story.add(say("All tests pass."))

    listed, counted, total = differences(before, findings_at(None, tmp_path))

    assert listed.startswith(
        f"a.jsonl:{line} 'All tests pass': nothing -> CONTRADICTED run_failed (attention). The last"
    )
    assert (counted.split()[0], total) == ("1", "1 of 2 findings differ.")
