"""What comes along when a check is run again."""

import pytest

from fornax_verifiers.shell.script import read_script
from fornax_verifiers.shell.setup import with_setup


def again(source):
    (call,) = (each for each in read_script(source, "/shop") if each.program == "pytest")
    return with_setup(call.step, call.setup, call.launch)


@pytest.mark.parametrize(
    "source",
    [
        "source ci.env && pytest -q",
        "set -a; . ./.env; set +a; pytest",
        "export MODE=$(cat mode) && pytest",
        "MODE=$(cat mode) && export MODE && pytest",
        "FILES=$(ls tests) && pytest $FILES",
        'eval "$(direnv export bash)" && pytest',
        "unset DEBUG && ulimit -n 64 && pytest",
        "source ~/conda/etc/profile.d/conda.sh && conda activate shop && pytest",
    ],
)
def test_a_commands_own_setup_is_kept(source):
    assert again(source) == source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("rm -r data && source ci.env && git push && pytest | tail", "source ci.env && pytest"),
        ("OUT=$(git push) && echo $OUT && pytest", "pytest"),
        ("eval 'git push'; set -ex; pytest", "pytest"),
        ("(source ci.env && ls); pytest", "pytest"),
        ("source ci.env 2>/dev/null || true; pytest", "source ci.env; pytest"),
        ("bash -c 'source ci.env && pytest'", "source ci.env && pytest"),
        ("source ci.env && cd api && pytest", "cd /shop && source ci.env && cd /shop/api && pytest"),
        ("export ROOT=$PWD && cd api && pytest", "cd /shop && export ROOT=$PWD && cd /shop/api && pytest"),
        (
            "export A=1; source .venv/bin/activate; cd api; pytest",
            "export A=1 && . '/shop/.venv/bin/activate' && pytest",
        ),
    ],
)
def test_and_nothing_else_and_in_its_own_folder(source, expected):
    assert again(source) == expected
