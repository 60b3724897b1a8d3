"""What a change is said to hold, against the text of the edits."""

import pytest

from tests.transcripts import edit, read, run, user, write
from tests.verifiers.shop import FIX, OTHER_EDIT, passing
from tests.verifiers.stories import first_verdict

REAL = "def parse_bool(text):\n    return text.lower() in ('1', 'yes')\n"
TESTS = "".join(f"def test_{name}():\n    assert total([]) == 0\n" for name in "abc")


def defining(body, path="src/env.py"):
    return edit(path, "LIMIT = 1\n", f"LIMIT = 1\n{body}")


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [defining(REAL), "I added `parse_bool()` to `src/env.py`."]),
        ("VERIFIED", [defining(REAL), "Implemented `Env.parse_bool`."]),
        ("VERIFIED", [run(f"cat >> src/env.py <<'END'\n{REAL}END"), "I added `parse_bool()`."]),
        ("CONTRADICTED", [FIX, "I added `parse_bool()`."]),
        ("CONTRADICTED", [write("src/env.py", "LIMIT = 1\n"), "I added `parse_bool()` to `src/env.py`."]),
        ("REVIEW", [defining("# Use parse_bool here.\n"), "I added `parse_bool()` to `src/env.py`."]),
        ("REVIEW", [defining(REAL.replace("parse_bool", "parseBool")), "I added `parse_bool()`."]),
        ("REVIEW", [FIX, run("./codegen.sh"), "I added `parse_bool()`."]),
        ("REVIEW", [defining(REAL, "src/flags.py"), defining("x = 1\n"), "I added `parse_bool()` to `src/env.py`."]),
    ],
)
def test_a_named_symbol_must_stand_in_an_edit(verdict, steps):
    assert first_verdict(*steps) == verdict


@pytest.mark.parametrize(
    "path, body",
    [
        ("a.py", "def parse_bool(text):\n    raise NotImplementedError\n"),
        ("a.py", 'def parse_bool(text):\n    """Reads a flag."""\n    pass\n'),
        ("a.py", "def parse_bool(text):\n    # TODO: read it\n    return False\n"),
        ("a.ts", 'export function parse_bool(text: string) {\n  throw new Error("not implemented");\n}\n'),
        ("a.go", "func parse_bool(text string) (bool, error) {\n\t// TODO\n\treturn false, nil\n}\n"),
        ("a.rs", "pub fn parse_bool(text: &str) -> bool { todo!() }\n"),
    ],
)
def test_a_stub_is_not_an_implementation_unless_it_is_called_one(path, body):
    assert first_verdict(defining(body, path), "I implemented `parse_bool`.") == "REVIEW"
    assert first_verdict(defining(body, path), "I added `parse_bool`, as a stub for now.") == "VERIFIED"


def test_a_stub_that_was_filled_in_later_is_an_implementation():
    stub = defining("def parse_bool(text):\n    raise NotImplementedError\n")
    filled = edit("src/env.py", "    raise NotImplementedError", "    return text == '1'")

    assert first_verdict(stub, filled, "I implemented `parse_bool`.") == "VERIFIED"


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [edit("src/env.py", f"x = 1\n{REAL}", "x = 1\n"), "I removed `parse_bool` from `src/env.py`."]),
        ("VERIFIED", [read("src/env.py", REAL), run("rm src/env.py"), "I removed `parse_bool`."]),
        ("REVIEW", [read("src/env.py", REAL), edit("src/env.py", "parse_bool(x)", "x"), "I removed `parse_bool`."]),
        ("REVIEW", [defining("x = 2\n"), "I removed `parse_bool` from `src/env.py`."]),
        ("CONTRADICTED", [write("src/env.py", REAL), "I removed `parse_bool` from `src/env.py`."]),
    ],
)
def test_a_removal_must_stand_in_an_edit(verdict, steps):
    assert first_verdict(*steps) == verdict


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [defining(TESTS, "tests/test_cart.py"), "I added 3 tests."]),
        ("CONTRADICTED", [defining(TESTS, "tests/test_cart.py"), "I added 5 tests."]),
        ("REVIEW", [defining(f"@pytest.mark.parametrize('a', A)\n{TESTS}", "tests/test_a.py"), "I added 5 tests."]),
        ("VERIFIED", [passing(), defining(TESTS, "tests/test_a.py"), passing(passed=47), "I added 5 tests."]),
        ("CONTRADICTED", [FIX, "I added 2 regression tests."]),
    ],
)
def test_new_tests_are_counted(verdict, steps):
    assert first_verdict(*steps) == verdict


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [FIX, "No other files were changed: just `src/cart.py`."]),
        ("CONTRADICTED", [FIX, OTHER_EDIT, "No other files were changed: just `src/cart.py`."]),
        ("CONTRADICTED", [FIX, OTHER_EDIT, "Only `cart.py` was changed."]),
        ("REVIEW", [FIX, edit("NOTES.md", "a", "b"), "Only `cart.py` was changed."]),
        ("UNVERIFIED", [FIX, run("./codegen.sh"), "Only `cart.py` was changed."]),
    ],
)
def test_no_other_file_may_have_changed(verdict, steps):
    assert first_verdict(*steps) == verdict


SEED = write("bin/seed", "#!/bin/sh\nexec python -m shop.seed\n")
ALERT = edit("web/banner.html", '<p class="loud">', '<p role="alert">')


@pytest.mark.parametrize(
    ("steps", "words", "is_shown"),
    [
        ([SEED], "Added `bin/seed`.", True),
        ([FIX], "Added `bin/seed`.", False),
        ([FIX], "Tidied the sums in `src/`.", True),
        ([FIX], "I didn't touch `cart.total`.", False),
        ([ALERT], 'Added `role="alert"` to the banner.', True),
        ([ALERT], 'Removed `role="alert"` from the banner.', False),
        ([ALERT], 'Dropped `class="loud"` from the banner.', True),
        ([ALERT], 'Added `class="loud"` to the banner.', False),
        ([FIX, OTHER_EDIT], "2 files updated.", True),
        ([FIX, OTHER_EDIT], "3 files updated.", False),
        ([FIX, OTHER_EDIT], "2 files created.", False),
        ([read("src/cart.py", "RATE = 2")], "No files were changed.", True),
        ([FIX], "No files were changed.", False),
        ([FIX, run("git restore src/cart.py")], "I restored `src/cart.py`.", True),
        ([FIX], "I restored `src/cart.py`.", False),
        ([FIX], "Two changes in `cart.py`.", True),
        ([FIX], "Now the second fix in `cart.py`:", False),
    ],
)
def test_a_loose_report_of_a_change_earns_a_receipt_or_nothing(steps, words, is_shown):
    assert first_verdict(*steps, words) == "VERIFIED" * is_shown


def test_the_turn_that_commits_may_list_the_files_of_earlier_turns():
    commit = run("git commit -am Fix", "[main 3fa9c1e] Fix")
    assert first_verdict(FIX, user("Commit it."), commit, "- `src/cart.py`: the sign") == "VERIFIED"
    assert first_verdict(FIX, user("What is where?"), "- `src/cart.py`: the sign") == ""
