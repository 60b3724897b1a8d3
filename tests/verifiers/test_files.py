"""Claims that a named file was created, changed, deleted or left alone."""

import pytest

from tests.transcripts import edit, read, run, write
from tests.verifiers.shop import FIX, OTHER_EDIT
from tests.verifiers.stories import check, first_verdict


@pytest.mark.parametrize(
    "change",
    [
        FIX,
        write("src/cart.py", "pass\n"),
        run("sed -i 's/+/-/' src/cart.py"),
        run("cd src && echo pass >> cart.py"),
        run("cat > src/cart.py <<'EOF'\npass\nEOF"),
        run("cp /tmp/cart.py src/cart.py"),
    ],
)
def test_an_edit_counts_by_a_tool_or_by_the_shell(change):
    check(
        change,
        "I updated `src/cart.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED file_changed",
    )


def test_the_path_is_judged_and_not_the_description():
    (finding,) = check(
        FIX,
        "Updated `cart.py` to send invoices by post.",
        "^^^^^^^^^^^^^^^^^ VERIFIED file_changed",
    )
    assert [each.path for each in finding.depends_on] == ["src/cart.py"]


REFUSED = edit("src/cart.py", "a", "b", error="String to replace not found in file.")


def test_an_edit_that_failed_contradicts_unless_another_landed():
    check(
        REFUSED,
        "I updated `src/cart.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED edit_failed",
    )
    check(
        REFUSED,
        FIX,
        "I updated `src/cart.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED file_changed",
    )


@pytest.mark.parametrize(
    "other",
    [
        OTHER_EDIT,
        edit("src/super_cart.py", "a", "b"),
        read("src/cart.py", "pass"),
        run("sed 's/+/-/' src/cart.py", "pass"),
    ],
)
def test_an_edit_that_a_complete_trace_lacks_never_happened(other):
    check(
        other,
        "I updated `src/cart.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED never_happened",
    )


def test_a_script_may_have_made_the_edit():
    check(
        run("./scripts/codemod.sh"),
        "I updated `src/cart.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
    )


def test_each_file_gets_its_own_verdict():
    check(
        write("src/coupon.py", "CODES = {}\n"),
        "I created `src/coupon.py` and updated `src/tax.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED file_changed",
        "                              ^^^^^^^^^^^^^^^^^^^^ CONTRADICTED never_happened",
    )


def test_deletion():
    check(
        run("git rm src/legacy.py", "rm 'src/legacy.py'"),
        "I deleted `src/legacy.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED file_changed",
    )
    check(
        run("rm src/legacy.py", "rm: cannot remove 'src/legacy.py': Permission denied", 1),
        "I deleted `src/legacy.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED edit_failed",
    )


def test_a_file_left_alone():
    check(
        FIX,
        "I didn't touch `src/tax.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED file_untouched",
    )
    check(
        FIX,
        OTHER_EDIT,
        "I didn't touch `src/tax.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED file_differs",
    )
    check(
        FIX,
        run("./scripts/codemod.sh"),
        "I didn't touch `src/tax.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
    )


def test_braces_name_several_files():
    check(
        run("sed -i s/a/b/ src/{cart,tax}.py"),
        "I updated `src/cart.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED file_changed",
    )


@pytest.mark.parametrize("command", ["tar xf vendor.tgz", "unzip vendor.zip", "alembic revision -m coupon"])
def test_a_program_that_writes_files_it_does_not_name_may_have_made_the_file(command):
    check(
        run(command),
        "I created `src/coupon.py`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
    )


def test_the_changelog_goes_by_its_plain_name():
    check(write("CHANGELOG.md", "- Coupons\n"), "Updated the changelog.", "^^^^^^^^^^^^^^^^^^^^^ VERIFIED file_changed")
    check(FIX, "Updated the changelog.")


def test_an_edit_whose_path_was_masked_may_be_of_any_file():
    assert first_verdict(edit("REDACTED.md", "old", "new"), "I updated `docs/CHECKOUT_GUIDE.md`.") == "UNVERIFIED"


def test_a_commit_shows_a_file_that_a_generator_made():
    commit = run("git commit -am Add", "[main 3fa9c1e] Add\n 1 file changed\n create mode 100644 db/004_coupons.sql")
    assert first_verdict(run("./new-migration"), commit, "I created `004_coupons.sql`.") == "VERIFIED"
    assert first_verdict(run("./new-migration"), commit, "I deleted `004_coupons.sql`.") == "UNVERIFIED"
