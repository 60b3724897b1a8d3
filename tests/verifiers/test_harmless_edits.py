"""Changes that cannot alter a result, beside the ones that look like them and can."""

import time

import pytest

from fornax_verifiers.ledger.same_code import TOKENS
from fornax_verifiers.output.patterns import pattern
from tests.transcripts import edit, run, say, user
from tests.verifiers.stories import first_verdict, judged

TESTS = run("make test", "42 passed in 0.52s")


@pytest.mark.parametrize(
    "change",
    [
        edit("src/cart.ts", "total(items, tax);", "total(\n  items,\n  tax,\n);"),
        edit("src/cart.rs", "let sum = items.iter().sum();", "let sum = items\n    .iter()\n    .sum();"),
        edit("cart.go", "\tsum := total(items)", "\tsum := total(items) //nolint:gosec // The sum is small."),
        edit("src/cart.py", "    rate = 19", "    rate = 19  # In per cent."),
        edit(".eslintrc.json", '"semi": 0', '"semi": 2'),
        edit("codecov.yml", "target: 80", "target: 90"),
        run("echo '{}' > .tracker/tmp/state.json"),
        run("cargo uninstall shop"),
        run("git pull --rebase | cat", "error: cannot pull with rebase: You have unstaged changes."),
    ],
)
def test_a_pass_outlasts(change):
    language = change.get("edit", "").rpartition(".")[2]
    tests = TESTS if language in ("py", "") else run("make test", "fine")
    assert first_verdict(tests, change, "Tests pass.") == "VERIFIED"


@pytest.mark.parametrize(
    "change",
    [
        edit("src/cart.ts", 'say("a b");', 'say("a  b");'),
        edit("src/cart.ts", 'get("https://a");', 'get("https://b");'),
        edit("src/cart.ts", "return total(items);", "return\n  total(items);"),
        edit("src/cart.ts", "Usage: shop list", "Usage:\n  shop list"),
        edit("src/cart.rs", "let one = (a,);", "let one = (a);"),
        edit("src/cart.rs", "/// assert!(total(1) == 1);", "/// assert!(total(1) == 2);"),
        edit("cart.go", "total(items, tax)", "total(\n\titems,\n\ttax\n)"),
        edit("src/cart.py", "if due:\n    pay()\nsend()", "if due:\n    pay()\n    send()"),
        edit("src/cart.py", 'colour = "#fff"', 'colour = "#000"'),
        edit("tests/fixtures/.eslintrc.json", '"semi": 0', '"semi": 2'),
    ],
)
def test_a_pass_does_not_outlast(change):
    assert first_verdict(run("make test", "fine"), change, "Tests pass.") == "REVIEW"


def test_a_comma_may_mend_a_failure():
    mended = edit("src/cart.ts", "total(items, tax);", "total(\n  items,\n  tax,\n);")
    assert first_verdict(run("make test", "broken", 2), mended, "Tests pass.") == "REVIEW"


def test_a_linter_reads_its_settings_and_the_layout():
    assert first_verdict(run("eslint ."), edit(".eslintrc.json", "0", "2"), "Lint is clean.") == "REVIEW"
    assert first_verdict(run("eslint ."), edit("src/a.ts", "f(a);", "f(\n  a\n);"), "Lint is clean.") == "REVIEW"


def test_a_compiler_reads_no_shell_script():
    assert first_verdict(run("cargo check"), edit("scripts/release.sh", "a", "b"), "It compiles.") == "VERIFIED"


@pytest.mark.parametrize("command", ["pnpm build", "yarn build", "bun run build"])
def test_a_script_called_build_is_the_projects_own(command):
    assert first_verdict(run(command), edit("src/cart.ts", "a()", "b()"), "The build passes.") == "REVIEW"


@pytest.mark.parametrize(
    ("check", "deleted", "claim", "verdict"),
    [
        ("go test ./...", "shop.exe", "Tests pass.", "VERIFIED"),
        ("go build -o shop . && go test ./...", "shop", "Tests pass.", "VERIFIED"),
        ("go test ./...", "shop", "Tests pass.", "REVIEW"),
        ("go test ./...", "testdata/shop.exe", "Tests pass.", "REVIEW"),
        ("go test ./...", "shop.sqlite", "Tests pass.", "REVIEW"),
        ("tsc --noEmit", "shop.sqlite shop.sqlite-wal", "Types check.", "VERIFIED"),
    ],
)
def test_what_a_build_or_a_trial_left_behind_may_be_deleted(check, deleted, claim, verdict):
    output = "ok  \tshop/cart\t0.01s" if "test" in check else ""
    assert first_verdict(run(check, output), run(f"rm {deleted}"), claim) == verdict


@pytest.mark.parametrize(
    ("check", "change", "verdict"),
    [
        ("tsc --noEmit", edit("src/cart.css", "top: 0;", "top: 1px;"), "VERIFIED"),
        ("tsc --noEmit", edit("src/cart.ts", "pay(sum); // Once.", "pay(sum); // Only once."), "VERIFIED"),
        ("tsc --noEmit", edit("src/cart.ts", "// @ts-ignore\npay(sum);", "pay(sum);"), "REVIEW"),
        ("tsc --noEmit", edit("src/cart.ts", "// @ts-ignore\npay(sum);", "// @ts-ignore\npay(\nsum);"), "REVIEW"),
        ("mypy src", edit("src/cart.py", "pay(sum)  # type: ignore", "pay(sum)"), "REVIEW"),
    ],
)
def test_a_type_checker_reads_no_styles_and_only_the_comments_that_address_it(check, change, verdict):
    output = "Success: no issues found in 4 source files" if "mypy" in check else ""
    assert first_verdict(run(check, output), change, "Types check.") == verdict


@pytest.mark.parametrize(
    ("path", "file", "verdict"),
    [
        ("src/cart.py", 'def total():\n    """\n    Adds up.\n    """\n', "VERIFIED"),
        ("src/cart.py", 'import click\ndef total():\n    """\n    Adds up.\n    """\n', "REVIEW"),
        ("src/cart.py", 'def total():\n    """\n    >>> total()\n    Adds up.\n    """\n', "REVIEW"),
        ("src/cart.py", 'HELP = """\n    Adds up.\n"""\n', "REVIEW"),
        ("src/cart.py", 'show(\n    """\n    Adds up.\n    """\n)\n', "REVIEW"),
        ("src/cart.ts", "/**\n * Adds up.\n * @returns The sum.\n */\ntotal();\n", "VERIFIED"),
        ("src/cart.ts", "/**\n * @jest-environment Adds up.\n */\ntotal();\n", "REVIEW"),
        ("src/cart.ts", "const help = `\n/*\n * Adds up.\n */`;\n", "REVIEW"),
    ],
)
def test_a_pass_outlasts_new_words_in_a_docstring_or_a_block_comment(path, file, verdict):
    ((line, old),) = [each for each in enumerate(file.split("\n"), 1) if "Adds up" in each[1]]
    change = edit(path, old, old.replace("Adds up", "Sums"), line=line, file=file)

    (finding,) = judged(user("Go on."), run("make test", "fine"), change, say("Tests pass.")).findings()

    assert finding.verdict == verdict


def test_comments_that_never_close_are_read_in_linear_time():
    start = time.process_time()

    assert len(pattern(TOKENS["js"]).findall("/* a\n" * 12_000)) == 1
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (run('date | tee "$log"'), "VERIFIED"),
        (run('date | tee "$target"'), "REVIEW"),
        (run("rm tsconfig.tsbuildinfo"), "VERIFIED"),
        (edit("fly.toml", "80", "81"), "VERIFIED"),
        (edit("shop.toml", "80", "81"), "REVIEW"),
    ],
)
def test_logs_caches_and_the_settings_of_a_host_are_no_source(change, verdict):
    assert first_verdict(run("npm run build"), change, "The build passes.") == verdict
