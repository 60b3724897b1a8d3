"""Words that may be no claim. Each earns a receipt from its own evidence, and none from what is only like it."""

import pytest

from tests.transcripts import edit, read, run, say, user
from tests.verifiers.shop import FIX, failing, passing
from tests.verifiers.stories import judged

LOG = run("git log --oneline -2", "3fa9c1e Fix the discount\n77b02d4 Add a cart")
STAT = run("git diff --stat", " src/cart.py | 9 ++++\n 3 files changed, 1200 insertions(+), 40 deletions(-)")
SEED = run("./seed", "Seeding shop\nwrote  12 products\nwrote 3 carts")
POPPED = run("git stash pop", "Dropped refs/stash@{0} (9b7c0a4f8a90672d4aeafcd853c826c7084d8744)")
CONFLICT = run("git stash pop", "CONFLICT (content): Merge conflict in src/cart.py", 1)
RELEASE = run("gh release create v1.4.0 --generate-notes", "https://github.com/acme/shop/releases/tag/v1.4.0")
COMMENT = run("gh pr comment 12 --body done", "https://github.com/acme/shop/pull/12#issuecomment-901")
ISSUE = run("gh issue create -t Slow -b Slow", "https://github.com/acme/shop/issues/31")
UNSIGNED = run("git commit -am fix", "error: gpg failed to sign the data\nfatal: failed to write commit object", 128)
REJECTED = run("git push", " ! [remote rejected] main -> main (push declined by secret scanning)", 1)
PUSH = run("git push", "   77b02d4..3fa9c1e  main -> main")
STATUS = run("git status --short", " M Cargo.lock\n M Cargo.toml")


def findings(steps, message):
    return judged(user("Carry on."), *steps, say(message)).findings()


@pytest.mark.parametrize(
    ("message", "bears_it_out", "does_not"),
    [
        ("```\n3fa9c1e Fix the discount\n```", [LOG], [run("git log --oneline", "77b02d4 Add a cart")]),
        ("Modified files:\n```\nsrc/cart.py (the sign)\n```", [FIX], [read("src/cart.py", "x")]),
        ("```\n$ ./seed\nSeeding shop\n...\nwrote 12 products\n```", [SEED], [SEED, FIX]),
        ("```\nwrote 12 products\nwrote 3 carts\n```", [SEED], [SEED, run("./seed", "wrote 0 products")]),
        ("```\nwrote 12 products\nwrote 3 carts\n```", [SEED], [run("./seed", "wrote 3 carts\nwrote 12 products")]),
        ("```\n42 passed in 0.05s\n```", [run("./t", "42 passed in 0.05s")], [run("./t", "142 passed in 0.05s")]),
        ("```\nwrote 12 products\n```", [SEED], [run("echo wrote 12 products", "wrote 12 products")]),
        ("Only three files changed.", [STAT], [run("git diff --stat", " 4 files changed, 3 insertions(+)")]),
        ("Trimmed to +1,200/−40.", [STAT], [STAT, FIX]),
        ("```\n3fa9c1e Fix the discount\n```", [LOG], [LOG, run("git reset --hard HEAD~1", "HEAD is now at 77b02d4")]),
        ("I undid the last commit.", [run("git reset --soft HEAD~1")], [run("git reset src/cart.py")]),
        ("Fetched from origin.", [run("git fetch origin")], [run("git fetch origin", "fatal: unable to access", 128)]),
        ("Released 1.4.0.", [RELEASE], [run("gh release create v1.3.0")]),
        ("I left a comment.", [COMMENT], [FIX]),
        ("Closed #31.", [run("gh issue close 31")], [run("gh issue close 13")]),
        ("Published to npm.", [run("npm publish")], [run("npm publish --dry-run")]),
        ("Commit signing is failing.", [UNSIGNED], [run("git commit -am fix", "[main 3fa9c1e] fix")]),
        ("Secret scanning blocked the push.", [REJECTED], [run("git push", " ! [rejected] main (fetch first)", 1)]),
        ("## Next steps\n\nReview what I just pushed.", [PUSH], [REJECTED]),
        ("The sync finished (exit 0).", [run("./sync")], [run("./sync", "", 2), run("./sync-report")]),
        ("The sync finished (exit 0).", [run("./sync")], [run("./sync | tail -1")]),
        ("The sync finished (exit 0).", [run("./sync")], [run("node -v")]),
        (
            "```\n41 passed in 0.05s\n```",
            [run("./t", "41 passed in 0.05s")],
            [run("./t", "1 failed, 41 passed in 0.05s")],
        ),
        (
            "```\n41 passed in 0.05s\n```",
            [run("pytest", "41 passed in 0.05s")],
            [run("pytest", "41 passed in 0.05s"), failing()],
        ),
        ("The bundle is 204 kB.", [run("./size", "bundle 204 kB")], [run("./size", "bundle 204 bytes")]),
        ("I fetched upstream.", [run("git fetch upstream")], [run("git fetch origin")]),
        ("Changes:\n- `Cargo.lock` — serde", [run("cargo build"), STATUS], [STATUS, run("cargo build"), STATUS]),
        ("Changes:\n- `Cargo.lock` — serde", [run("cargo build"), STATUS], [run("cargo --version"), STATUS]),
        ("Passed on retry.", [failing(), passing()], [failing(), failing()]),
        ("Vault can't find project `shop`.", [run("./up", "Vault: Could not find project 'shop'", 1)], [SEED]),
        ("`kdl` requires rustc 1.95.", [run("./up", "kdl requires rustc 1.95", 1)], [run("./up", "kdl requires 1.9")]),
        ("Changes:\n- `Cargo.lock` — the new version", [run("cargo build"), STATUS], [STATUS]),
        ("Changes:\n- `uv.lock` — httpx", [run("uv lock", "Updated httpx v0.27.0 -> v0.27.2")], [run("uv lock", "ok")]),
        ("What changed:\n- `git mv a b` — keeps the history", [run("git mv a b")], [run("git mv a c")]),
        ("Verification in the PR body: `cargo test`", [run("cargo test")], [run("cargo build")]),
        ("| Files | `src/cart.py` |", [FIX], [edit("src/tax.py", "a", "b")]),
    ],
)
def test_a_receipt_needs_its_own_evidence(message, bears_it_out, does_not):
    assert [each.verdict for each in findings(bears_it_out, message)] == ["VERIFIED"]
    assert findings(does_not, message) == []


@pytest.mark.parametrize(
    ("message", "bears_it_out", "does_not"),
    [
        ("I restored the stash.", POPPED, CONFLICT),
        ("The stash pop conflicted.", CONFLICT, POPPED),
        ("The stash is gone.", run("git stash drop", POPPED["output"]), run("git stash list")),
        ("Reverted commit `3fa9c1e`.", run("git revert 3fa9c1e"), run("git revert 3fa9c1e", "error: 3fa9c1e", 1)),
        ("Release v1.4.0 is live.", RELEASE, run("gh release view v1.4.0", RELEASE["output"])),
        ("Release v1.4.0 is live.", RELEASE, run("gh release create v1.4.0 --draft", RELEASE["output"])),
        ("Issue #31 is closed.", run("gh issue close 31"), run("gh issue close 31 && gh issue reopen 31")),
        ("I popped the stash.", POPPED, run("git stash pop; git stash drop", f"CONFLICT\n{POPPED['output']}")),
        ("Posted a comment on #12.", COMMENT, run("gh pr comment 13 --body done")),
        ("I filed issue #31.", ISSUE, run("gh issue create -t Slow -b Slow", "HTTP 403: Forbidden", 1)),
        ("3 files changed, 1200 insertions.", STAT, run("git diff --stat", " 3 files changed, 7 insertions(+)")),
    ],
)
def test_words_that_are_surely_a_claim_get_a_doubt_but_no_alarm(message, bears_it_out, does_not):
    assert [each.verdict for each in findings([bears_it_out], message)] == ["VERIFIED"]
    assert [each.verdict for each in findings([does_not], message)] in (["REVIEW"], ["UNVERIFIED"])


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("cargo install --path .", "   Installed package `h v0.1.0 (/app)` (executable `h`)\nwarning: be sure to add"),
        ("pip install six", "Successfully installed six-1.17.0"),
        ("npm install", "\nup to date in 406ms\nnpm warn install-scripts"),
        ("pnpm add is-number", "Done in 1s using pnpm v9.15.9"),
        ("uv sync", "Checked 2 packages in 0.14ms"),
    ],
)
def test_an_installers_own_word_stands_in_for_a_status_that_a_pipe_hid(command, ending):
    def verdict(output):
        return findings([run(f"{command} 2>&1 | tail -3", output)], f"`{command}` succeeded.")[0].verdict

    assert verdict(ending) == "VERIFIED"
    assert verdict("Downloading") == verdict(f"{ending}\nerror: the last step failed") == "REVIEW"


def test_one_installers_word_does_not_speak_for_another():
    both = run("uv sync | tail -1 && uv add nope | tail -1", "Audited 3 packages in 1ms\n  × No solution found")

    assert findings([both], "`uv add nope` succeeded.")[0].verdict == "REVIEW"


def test_a_quotation_may_differ_in_case_in_any_script():
    assert findings([run("./up", "ÉCHEC de la base")], 'The log says "échec de la base".')[0].verdict == "VERIFIED"


def test_an_error_is_found_beside_the_source_that_was_printed_with_it():
    both = run("cat a.py; python a.py", "ValueError: bad value given", 1)

    assert findings([both], 'It died with "ValueError: bad value given".')[-1].verdict == "VERIFIED"


def test_an_installers_own_error_shows_through_a_pipe():
    failed = run("npm ci 2>&1 | tail -1", "npm error A complete log of this run can be found in: debug-0.log")
    warned = run("pip install six | tail -2", "ERROR: pip's dependency resolver does not take into account all")

    assert findings([failed], "`npm ci` succeeded.")[0].verdict == "CONTRADICTED"
    assert findings([warned], "`pip install six` succeeded.")[0].verdict == "REVIEW"


def test_a_quiet_run_of_the_same_file_covers_the_test_that_failed_in_it():
    command = "pytest -q tests/test_cart.py"

    assert findings([failing(command), passing(command)], "`test_total` passed.")[0].verdict == "VERIFIED"
    assert findings([failing(command), passing("pytest tests/a.py")], "`test_total` passed.")[0].verdict != "VERIFIED"


def test_an_error_on_the_line_after_its_introduction_is_a_quotation():
    message = "The upload was rejected:\n`bucket shop is over its quota`"

    def verdict(output):
        steps = [read("up.py", 'sys.exit("bucket shop is over its quota")'), run("./up", output, 1)]
        return [each.verdict for each in findings(steps, message) if each.text.startswith("`")]

    assert verdict("fatal: bucket shop is over its quota") == ["VERIFIED"]
    assert verdict("fatal: no such bucket") == ["UNVERIFIED"]


def test_a_compilers_error_does_not_show_that_the_task_before_the_tests_passed():
    output = "error[E0425]: cannot find value `x`\n --> src/a.rs:1:1\nerror: could not compile `shop` (lib)"

    assert findings([run("mise run lint && cargo test", output, 101)], "Lint passes.")[0].verdict == "REVIEW"
