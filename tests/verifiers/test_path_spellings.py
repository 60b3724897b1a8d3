"""One file may be spelled in several ways, and an edit to it counts in each."""

import pytest

from fornax_verifiers.paths import is_within, relative, resolve
from tests.transcripts import edit, run
from tests.verifiers.stories import check

PASSED = "42 passed in 0.31s"
WINDOWS = r"C:\Users\Dev\Shop"


@pytest.mark.parametrize(
    ("root", "command", "file"),
    [
        (WINDOWS, "pytest", r"c:\users\dev\shop\cart.py"),
        (WINDOWS.lower(), "pytest", rf"{WINDOWS}\cart.py"),
        (WINDOWS, "pytest", rf"\\?\{WINDOWS}\cart.py"),
        (WINDOWS, "pytest", r"C:\Users\DEV~1\Shop\cart.py"),
        *(
            (WINDOWS, f"{move} pytest", rf"{WINDOWS}\cart.py")
            for move in [
                r"cd /d c:\users\dev\shop &&",
                'CD /D "C:\\Users\\Dev\\Shop\\" &&',
                r"Set-Location c:\users\dev\shop;",
                r"Set-Location -LiteralPath 'C:\USERS\DEV\SHOP';",
                "sl c:\\users\\dev\\shop\\;",
                r"cd \Users\Dev\Shop;",
                r"cd $env:USERPROFILE\Shop;",
                r"Push-Location D:\other; Pop-Location;",
                "cd /c/Users/dev/shop &&",
            ]
        ),
        (WINDOWS, r'cmd /c "cd /d c:\users\dev\shop && pytest"', rf"{WINDOWS}\cart.py"),
        ("/mnt/c/Users/Dev/Shop", "pytest", rf"{WINDOWS}\cart.py"),
        ("/home/dev/shop", "pytest", r"\\wsl.localhost\Ubuntu\home\dev\shop\cart.py"),
        ("/tmp/shop", "pytest", "/private/tmp/shop/cart.py"),
        ("/private/tmp/shop", "pytest", "/tmp/shop/cart.py"),
        ("/private/var/shop", "cd /var/shop && pytest", "/private/var/shop/cart.py"),
        ("/Users/dev/Shop", "pytest", "/Users/dev/shop/cart.py"),
        ("/Users/dev/Shop", "cd ../shop && pytest", "/Users/dev/Shop/cart.py"),
        ("/Users/dev/shop", "cd ~/shop && pytest", "/Users/dev/shop/cart.py"),
        ("/Users/dev/shop", "cd ../Other && pytest", "/Users/dev/other/cart.py"),
        ("/Users/dev/caf\u00e9", "pytest", "/Users/dev/cafe\u0301/cart.py"),
    ],
)
def test_an_edit_outdates_a_pass_however_its_path_is_spelled(root, command, file):
    check(run(command, PASSED), "All tests pass.", "^^^^^^^^^^^^^^ VERIFIED run_passed", cwd=root)
    check(
        run(command, PASSED),
        edit(file, "a = 1", "a = 2"),
        "All tests pass.",
        "^^^^^^^^^^^^^^ REVIEW stale_pass",
        cwd=root,
    )


@pytest.mark.parametrize(
    ("root", "file"),
    [
        (WINDOWS, r"D:\Users\Dev\Shop\cart.py"),
        (WINDOWS, rf"{WINDOWS}2\cart.py"),
        ("/srv/shop", "/private/srv/shop/a.py"),
    ],
)
def test_an_edit_that_is_surely_elsewhere_outdates_nothing(root, file):
    check(
        run("pytest", PASSED),
        edit(file, "a = 1", "a = 2"),
        "All tests pass.",
        "^^^^^^^^^^^^^^ VERIFIED run_passed",
        cwd=root,
    )


@pytest.mark.parametrize(
    ("directory", "path", "expected"),
    [
        ("C:/Shop", r"src\..\Cart.py", "C:/Shop/Cart.py"),
        ("C:/Shop", r"..\..", "C:/"),
        ("C:/Shop/api", "c:/shop/Web/a.js", "C:/Shop/Web/a.js"),
        ("C:/Shop", "/d/x", "D:/x"),
        ("C:/Shop", "/dev/null", "/dev/null"),
        ("", r"\\server\share\a.py", "//server/share/a.py"),
        ("/srv/shop", r"odd\name", r"/srv/shop/odd\name"),
        ("/srv/shop", "~/a.py", "~/a.py"),
        ("/private/tmp/shop", "/tmp/out.log", "/private/tmp/out.log"),
        ("/", "a.py", "/a.py"),
    ],
)
def test_a_path_takes_the_spelling_of_its_directory(directory, path, expected):
    assert resolve(directory, path) == expected


def test_only_what_is_certain_lies_within_a_folder():
    assert relative(r"c:\shop\Src\a.py", "C:/Shop") == "Src/a.py"
    assert not is_within(r"C:\Shop2\a.py", r"C:\Shop")
    assert not is_within("/srv/Shop/a.py", "/srv/shop")
