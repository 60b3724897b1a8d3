"""Outputs as agents really get them: cut, prefixed, run together, and holding whatever the tests printed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fornax_verifiers.output.read import read_reports
from fornax_verifiers.text import plain
from tests.output.samples import SAMPLES, only, output, results

# gofmt exits 0 when it lists files, and runners disagree on the status of an empty run.
DECIDED = [name for name in SAMPLES if not name.endswith("-empty") and name != "gofmt-fail"]
PREFIXES = [
    "@app/web:test:unit: ",
    "[test] ",
    "packages/web test: ",
    "web-1  | ",
    "#12 3.456 ",
    "17:",
    "    17\t",
    "test (3.12)\tRun tests\t2026-01-05T10:00:00.1234567Z ",
]
REPEATED = (
    "pytest unittest jest vitest mocha bun deno playwright node-spec cargo-test nextest go-test gotestsum rspec "
    "minitest phpunit ctest bats dotnet-test xctest mypy biome black golangci-lint pre-commit"
)
LINES = sorted({line for sample in SAMPLES.values() for line in sample.text.split("\n")})


def essence(text):
    return [report._replace(span=None, captured=None, label=None) for report in read_reports(text)]


def prefixed(prefix, text):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize("name", DECIDED)
def test_the_output_alone_gives_the_result_that_the_exit_status_gave(name):
    outcomes = [ok for _, ok in results(output(name))]

    assert outcomes
    assert all(outcomes) if SAMPLES[name].status == 0 else False in outcomes


def test_no_head_or_tail_of_a_passing_run_fails():
    # Cut from its heading, the output of a test cannot be told from the runner's own.
    passing = [
        name for name in DECIDED if SAMPLES[name].status == 0 and "nested" not in name and "captured" not in name
    ]
    for name in passing:
        lines = output(name).splitlines(keepends=True)
        for cut in range(1, len(lines)):
            for piece in (lines[:cut], lines[cut:]):
                assert False not in [ok for _, ok in results("".join(piece))], (name, cut)


def test_no_head_or_tail_of_a_failing_run_passes():
    # These print a result for each part and no total, or a test's own output, so a reader of a cut must know it is one.
    undecidable = ("cargo-test", "go-test", "pre-commit", "prek", "lefthook", "turbo", "pytest-fail", "pytest-xdist")
    failing = [name for name in DECIDED if SAMPLES[name].status and not name.startswith(undecidable)]
    passed = set()
    for name in failing:
        lines = output(name).splitlines(keepends=True)
        tools = {tool for tool, ok in results(output(name)) if ok is False}
        for cut in range(1, len(lines)):
            for piece in (lines[:cut], lines[cut:]):
                passed |= {name for tool, ok in results("".join(piece)) if ok and tool in tools}

    # What fails these runs is not their tests or errors, and the cut took the line that says so.
    assert passed == {"pytest-coverage", "eslint-too-many"}


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_prefix_on_every_line_changes_nothing(prefix):
    for name in SAMPLES:
        if not name.startswith(("turbo", "prek", "lefthook-fail")):
            assert essence(prefixed(prefix, output(name))) == essence(output(name)), name


def test_windows_line_ends_change_nothing():
    for name, sample in SAMPLES.items():
        assert essence(plain(sample.text.replace("\n", "\r\n"))) == essence(sample.text), name


def test_interleaved_tasks_are_read_apart_and_their_spans_lie_in_the_whole_text():
    api, web = prefixed("[api] ", output("jest-pass")), prefixed("[web] ", output("jest-fail"))
    rows = sorted([*enumerate(api.splitlines()), *enumerate(web.splitlines())])
    text = "\n".join(line for _, line in rows)

    first, second = read_reports(text)

    assert (first.label, first.ok, second.label, second.ok) == ("api", True, "web", False)
    assert text[slice(*second.span)].startswith("Test Suites: 1 failed")
    assert text[slice(*second.span)].endswith("5 total")


@pytest.mark.parametrize("tool", REPEATED.split())
def test_two_runs_of_one_tool_are_two_reports(tool):
    failing, passing = output(f"{tool}-fail"), output(f"{tool}-pass")

    assert essence(failing + passing) == essence(failing) + essence(passing)
    assert [ok for _, ok in results(passing + failing)] == [ok for _, ok in results(passing) + results(failing)]


def test_several_tools_come_in_order():
    text = "".join(map(output, ["ruff-pass", "tsc-fail", "go-test-pass", "vitest-pass", "mypy-fail"]))

    assert results(text) == [("ruff", True), ("tsc", False), ("go test", True), ("vitest", True), ("mypy", False)]


@pytest.mark.parametrize("name", ["pytest-captured", "pytest-nested", "pytest-nested-captured"])
def test_a_run_inside_a_test_is_not_a_run(name):
    assert results(output(name), "pytest") == [("pytest", True)]


@pytest.mark.parametrize("printed", ["tsc-fail", "ruff-fail", "go-test-fail", "mocha-fail"])
@pytest.mark.parametrize(("name", "line"), [("cargo-test-pass", "test empty"), ("vitest-pass", " Test Files")])
def test_another_tools_result_inside_a_test_is_not_a_run(name, line, printed):
    assert only(output(name).replace(line, output(printed) + line)).ok is True


def test_a_line_that_looks_like_a_failure_does_not_outrank_the_summary():
    report = only("FAILED tests/test_a.py::test_b - printed by a test\n3 passed in 0.10s\n")

    assert (report.ok, report.failures) == (True, ())


def test_what_grep_leaves_still_counts():
    assert results("FAILED tests/test_a.py::test_b - boom\n") == [("pytest", False)]
    assert results("PASS src/auth.test.js\n") == [("jest", None)]
    assert results("88:      Tests  23 passed (23)\n") == [("vitest", True)]
    assert results("test result: ok. 4 passed; 0 failed\ntest result: FAILED. 1 passed; 2 failed\n") == [
        ("cargo test", False)
    ]


def test_a_cut_run_keeps_the_name_of_its_failure():
    head = output("pytest-fail").partition("-- Captured")[0]

    assert only(head).failures == only(output("pytest-fail")).failures


@pytest.mark.parametrize(
    "text",
    [
        "",
        "3 files changed, 2 insertions(+)\n",
        "The upload failed in 3 seconds, with 2 errors\n",
        "cart/cart.go:12:\tlog.Print(err) // see total (deprecated)\n",
        'src/a.py:3:    raise ValueError("error: 1 failed")\n',
        "2026-03-02T10:14:12Z ERROR postgres: timeout after 30s\n",
    ],
)
def test_other_text_gives_no_report(text):
    assert results(text) == []


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(LINES) | st.text(max_size=12) | st.just("9" * 5000), max_size=25),
    st.sampled_from(["\n", "\n", " "]),
    st.lists(st.sampled_from(["gh", "bats", "ruff", "ty", "cargo test", "go vet", "gofmt", "hk", "tests"]), max_size=3),
)
def test_any_mixture_of_lines_is_read_without_raising(lines, separator, hints):
    text = plain(separator.join(lines))

    for report in read_reports(text, hints):
        assert 0 <= report.span[0] <= report.span[1] <= len(text)
        assert report.summary
        assert not (report.ok and (report.failures or report.broken or report.empty or not report.closed))


@pytest.mark.parametrize("filler", [" ", "=", "a.py:1: ", "1 passed, "])
def test_a_line_of_two_megabytes_is_read_past(filler):
    """A pattern that took quadratic time would not finish."""
    text = filler * (2_000_000 // len(filler)) + "\n" + "".join(map(output, ["pytest-fail", "tsc-fail", "vitest-pass"]))

    assert results(text) == [("pytest", False), ("tsc", False), ("vitest", True)]
