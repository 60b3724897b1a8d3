import pytest

from fornax_verifiers.model.report import Counts, Failure, Purpose
from fornax_verifiers.output.read import read_reports
from tests.output.samples import only, output, results

APP = "/home/dev/app/"
SPEC = "p/cart.spec.js"
DISCOUNT = "tests/test_cart.py::TestDiscount::test_total[ten - off]"


def run_of(name, *hints):
    (report,) = [report for report in read_reports(output(name), hints) if report.purpose is Purpose.TESTS]
    return report


# Sample: tool; passed, failed and skipped; a failing test's name, file and line, and a part of its message.
FAILING = {
    "pytest-fail": ("pytest", (3, 1, 1), DISCOUNT, "tests/test_cart.py", 9, "assert 110 == (100 - 10)"),
    "pytest-xdist": ("pytest", (3, 1, 1), DISCOUNT, "tests/test_cart.py", 9, "assert 110"),
    "unittest-fail": ("unittest", (1, 1, 1), "test_unit.Cart.test_total", APP + "test_unit.py", 5, "110 != 90"),
    "jest-fail": ("jest", (3, 1, 1), "cart › applies discount", "j/cart.test.js", 6, "toBe"),
    "vitest-fail": ("vitest", (3, 1, 1), "v/cart.test.ts > cart > applies discount", "v/cart.test.ts", 6, "to be 90"),
    "mocha-fail": ("mocha", (2, 1, 1), "cart applies discount", "m/cart.js", 6, "strictly equal"),
    "node-spec-fail": ("node:test", (2, 1, 1), "applies discount", "n/cart.test.js", 6, "strictly equal"),
    "node-tap-fail": ("node:test", (2, 1, 1), "applies discount", APP + "n/cart.test.js", 6, "strictly equal"),
    "bun-fail": ("bun test", (2, 1, 1), "cart > applies discount", APP + "b/cart.test.ts", 6, "toBe"),
    "bun-colour": ("bun test", (2, 1, 1), "cart > applies discount", APP + "b/cart.test.ts", 6, "toBe"),
    "deno-fail": ("deno test", (1, 1, 0), "applies discount", "d/cart_test.js", 2, "110 is not 90"),
    "playwright-retry": ("playwright", (2, 1, 1), f"{SPEC} › cart › applies discount", SPEC, 6, "toBe"),
    "cargo-test-fail": ("cargo test", (2, 1, 1), "discount", "src/lib.rs", 8, "left == right"),
    "cargo-test-quiet": ("cargo test", (1, 1, 1), "discount", "src/lib.rs", 8, "left == right"),
    "nextest-fail": ("cargo nextest", (2, 1, 1), "cart discount", "src/lib.rs", 8, "left == right"),
    "go-test-verbose": ("go test", (2, 1, 0), "TestDiscount/ten", "cart_test.go", 8, "got 110"),
    "go-test-json": ("go test", (1, 1, 0), "TestDiscount/ten", "cart_test.go", 8, "got 110"),
    "gotestsum-fail": ("go test", (3, 2, 0), "TestDiscount/ten", "cart_test.go", 8, "got 110"),
    "mvn-fail": ("mvn", (1, 1, 1), "CartTest.discount", "CartTest.java", 4, "<90>"),
    "mvn-quiet": ("mvn", (1, 1, 1), "CartTest.discount", "CartTest.java", 4, "<90>"),
    "gradle-fail": ("gradle", (1, 1, 1), "CartTest > discount()", "CartTest.java", 4, "AssertionFailedError"),
    "dotnet-test-fail": ("dotnet test", (6, 1, 0), "Cart.Tests.Discount(off: 10)", r"C:\app\Tests.cs", 12, "differ"),
    "dotnet-test-terminal": ("dotnet test", (6, 1, 0), "Cart.Tests.Discount", APP + "Tests.cs", 12, "differ"),
    "dotnet-test-platform": ("dotnet test", (6, 1, 0), "Discount", APP + "Tests.cs", 12, "AreEqual"),
    "rspec-fail": ("rspec", (1, 1, 1), "Cart applies discount", "spec/cart_spec.rb", 4, "eq(90)"),
    "minitest-fail": ("minitest", (1, 2, 1), "CartTest#test_raises", "cart_test.rb", 7, "closed"),
    "phpunit-fail": ("phpunit", (1, 1, 1), "CartTest::testDiscount", APP + "CartTest.php", 4, "identical to 90"),
    "pest-fail": ("pest", (4, 1, 0), r"Tests\CartTest > applies discount", "tests/CartTest.php", 9, "identical"),
    "mix-test-fail": ("mix test", (2, 1, 0), "test applies discount (CartTest)", "test/cart_test.exs", 7, "=="),
    "xctest-fail": ("swift test", (1, 1, 1), "CartTests.testDiscount", APP + "Tests/CartTests.swift", 9, "Equal"),
    "swift-testing-fail": ("swift test", (1, 1, 0), "Applies discount", "CartTests.swift", 9, "110 == 90"),
    "ctest-fail": ("ctest", (1, 1, 0), "discount", "", 0, "Failed"),
    "googletest-fail": ("googletest", (1, 1, 0), "Cart.Discount", "cart_test.cc", 9, "equality"),
    "bats-fail": ("bats", (1, 1, 1), "applies discount", "cart.bats", 3, "110 = 90"),
    "bats-pretty": ("bats", (1, 1, 1), "applies discount", "cart.bats", 3, "110 = 90"),
}  # fmt: skip

PASSING = {
    "pytest-pass": Counts(3, 0, 1, 1),
    "pytest-qq": Counts(3, 0, 1),
    "unittest-pass": Counts(1),
    "jest-pass": Counts(1),
    "vitest-pass": Counts(1),
    "mocha-pass": Counts(1),
    "node-spec-pass": Counts(1, 0, 3),
    "bun-pass": Counts(1, deselected=3),
    "deno-pass": Counts(1, deselected=1),
    "playwright-pass": Counts(1),
    "cargo-test-pass": Counts(2, 0, 1, 1),
    "nextest-pass": Counts(1, 0, 3),
    "go-test-pass": None,
    "gotestsum-pass": Counts(1),
    "mvn-pass": Counts(1),
    "mvn-modules": Counts(6, 0, 1),
    "gradle-pass": None,
    "dotnet-test-pass": Counts(10, 0, 1),
    "dotnet-test-verbose": Counts(1),
    "rspec-pass": Counts(1),
    "minitest-pass": Counts(1),
    "phpunit-pass": Counts(1),
    "phpunit-skipped": Counts(1, 0, 1),
    "mix-test-pass": Counts(2, deselected=1),
    "xctest-pass": Counts(1),
    "ctest-pass": Counts(1),
    "bats-pass": Counts(1),
}


@pytest.mark.parametrize("name", FAILING)
def test_a_failing_run_gives_its_counts_and_places_its_failure(name):
    tool, counts, test, path, line, message = FAILING[name]

    report = run_of(name)

    assert (report.tool, report.ok, report.closed, report.broken) == (tool, False, True, False)
    assert report.counts[:3] == counts
    (failure,) = [failure for failure in report.failures if failure.name == test]
    assert (failure.path, failure.line) == (path, line)
    assert message in failure.message


@pytest.mark.parametrize("name", PASSING)
def test_a_passing_run_gives_its_counts(name):
    report = run_of(name)

    assert (report.ok, report.closed, report.empty, report.failures) == (True, True, False, ())
    assert report.counts == PASSING[name]


@pytest.mark.parametrize(
    ("name", "passed"),
    [
        ("pytest-verbose", "tests/test_cart.py::TestDiscount::test_total[none]"),
        ("unittest-fail", "test_unit.Cart.test_empty"),
        ("jest-verbose", "cart › reports a failed payment"),
        ("vitest-verbose", "v/cart.test.ts > cart > reports a failed payment"),
        ("mocha-fail", "cart reports a failed payment"),
        ("node-tap-fail", "reports a failed payment"),
        ("bun-fail", "cart > reports a failed payment"),
        ("playwright-fail", "p/cart.spec.js › cart › reports a failed payment"),
        ("cargo-test-fail", "failed_login"),
        ("nextest-fail", "cart::auth failed_login"),
        ("go-test-verbose", "TestDiscount/none"),
        ("minitest-fail", "CartTest#test_empty"),
    ],
)
def test_a_passing_test_is_named_as_a_failing_one_would_be(name, passed):
    assert passed in run_of(name).passes


@pytest.mark.parametrize(
    "tool", ["pytest", "jest", "vitest", "mocha", "bun", "cargo-test", "go-test", "phpunit", "ctest"]
)
def test_a_run_that_found_no_test_is_neither_a_pass_nor_a_failure(tool):
    report = run_of(f"{tool}-empty")

    assert (report.empty, report.ok) == (True, None)


def test_skipping_every_test_is_an_empty_run_but_an_expected_failure_did_run():
    assert only("3 skipped in 0.01s\n").empty
    assert only("1 xfailed in 0.01s\n").ok


def test_collecting_tests_is_not_running_them():
    report = only("42 tests collected in 0.23s\n")

    assert (report.ok, report.empty, report.counts) == (None, False, None)


@pytest.mark.parametrize(
    ("name", "hints"),
    [
        *[(f"{tool}-broken", ()) for tool in ("pytest", "unittest", "jest", "vitest", "bun", "go-test", "rspec")],
        ("cargo-test-broken", ["cargo test"]),
        ("mix-test-broken", ["mix test"]),
        ("dotnet-build-fail", ["dotnet test"]),
        ("swift-build-fail", ["swift test"]),
    ],
)
def test_tests_that_cannot_be_built_or_loaded_are_broken(name, hints):
    report = run_of(name, *hints)

    assert (report.ok, report.broken, report.empty) == (False, True, False)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("pytest-coverage", "coverage"), ("vitest-unhandled", "unhandled error"), ("cargo-test-crash", "binary failed")],
)
def test_a_run_can_fail_though_no_test_did(name, cause):
    report = run_of(name)

    assert (report.ok, report.counts.failed) == (False, 0)
    assert cause in report.summary


@pytest.mark.parametrize(
    ("name", "above", "below"),
    [
        ("jest-pass", 'Jest: "global" coverage threshold for lines (90%) not met: 80%\n', ""),
        ("vitest-pass", "", "ERROR: Coverage for lines (80%) does not meet global threshold (90%)\n"),
        ("mix-test-pass", "", "Coverage test failed, threshold not met:\n"),
        ("rspec-pass", "", "Line coverage (80.00%) is below the expected minimum coverage (90.00%).\n"),
    ],
)
def test_a_missed_coverage_gate_fails_the_run(name, above, below):
    text = output(name).replace("Test Suites:", f"{above}Test Suites:") + below

    assert only(text).ok is False


def test_an_interrupted_run_has_no_result():
    report = only("...\n!!!!!!!! KeyboardInterrupt !!!!!!!!\n3 passed in 9.10s\n")

    assert (report.ok, report.closed) == (None, False)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("cargo-test-pass", {"cart (src/lib.rs)": True, "auth (tests/auth.rs)": True, "Doc-tests cart": None}),
        ("go-test-fail", {"example.com/app/auth": True, "example.com/app/cart": False, "example.com/app/cmd": None}),
        ("dotnet-test-pass", {"Cart.Tests.dll (net8.0)": True, "Auth.Tests.dll (net8.0)": True}),
        ("mvn-modules", {"core": True, "web": True}),
        ("vitest-fail", {"v/cart.test.ts": False, "v/auth.test.ts": True}),
    ],
)
def test_binaries_packages_projects_and_files_are_parts_of_one_run(name, parts):
    assert {part.name: part.ok for part in run_of(name).parts} == parts


def test_go_can_be_counted_with_or_without_subtests():
    report = run_of("go-test-verbose")

    assert report.counts == Counts(2, 1)
    assert Counts(3, 2) in report.other_counts


def test_a_documentation_test_keeps_its_name_when_its_line_moves():
    report = only("running 1 test\ntest src/lib.rs - total (line 12) ... FAILED\n")

    assert report.failures == (Failure("src/lib.rs - total"),)


@pytest.mark.parametrize("name", ["mvn-fail", "gradle-fail", "dotnet-test-terminal"])
def test_failing_tests_say_nothing_against_the_build(name):
    assert only(output(name), "dotnet build", "dotnet test").purpose is Purpose.TESTS


def test_maven_tests_are_unfinished_when_a_later_module_fails_to_build():
    text = output("mvn-modules").replace("BUILD SUCCESS", "BUILD FAILURE")

    assert results(text) == [("mvn", None), ("mvn", False)]


def test_bats_is_whole_only_when_its_plan_is_met():
    assert only("1..2\nok 1 is empty\n").ok is None
    assert only("1..2\nok 1 is empty\nok 2 adds\n").ok is True


def test_a_hint_tells_bats_from_exunit():
    assert only("3 tests, 0 failures\n").tool == "mix test"
    assert only("3 tests, 0 failures\n", "bats").tool == "bats"


@pytest.mark.parametrize(
    ("text", "ok"),
    [
        ("      Tests  5 passed (10)\n", None),
        ("Tests:       3 passed, 5 total\n", None),
        ("1 passed, 2 subtests failed in 0.10s\n", False),
        ("1 passed, 2 subtests passed in 0.10s\n", True),
        ("Ran 3 tests in 0.001s\n", None),
        ("Ran 3 tests in 0.001s\n\nOK (expected failures=1)\n", True),
        ("FAILED (errors=1)\n", False),
        ("  2 passed (1.2s)\n", None),
    ],
)
def test_a_summary_is_a_pass_only_if_it_accounts_for_the_whole_run(text, ok):
    assert only(text).ok is ok
