"""The steps that many stories share, in a small Python project."""

from tests.transcripts import edit, run

TOTAL = "tests/test_cart.py::test_total"


def pytest_output(passed, *failures):
    """What `pytest -q` prints."""
    progress = f"{'F' * len(failures)}{'.' * passed} [100%]\n"
    if not failures:
        return f"{progress}{passed} passed in 0.52s\n"
    listed = "".join(f"FAILED {name} - assert 110 == 90\n" for name in failures)
    return f"{progress}===== short test summary info =====\n{listed}{len(failures)} failed, {passed} passed in 0.61s\n"


def passing(command="pytest -q", passed=42):
    return run(command, pytest_output(passed))


def failing(command="pytest -q", passed=41, failures=(TOTAL,), exit=1):
    return run(command, pytest_output(passed, *failures), exit)


PASS, FAIL = passing(), failing()
FIX = edit("src/cart.py", "return price + off", "return price - off")
UNDO = edit("src/cart.py", "return price - off", "return price + off")
OTHER_EDIT = edit("src/tax.py", "RATE = 19", "RATE = 20")
RUFF_FAILS = run("ruff check .", "src/tax.py:1:8: F401 `os` imported but unused\nFound 1 error.\n", exit=1)
