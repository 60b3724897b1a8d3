"""What a command line runs, where, with what result, and what it does to files."""

import pytest

from fornax_verifiers.model.run_scope import Reach
from fornax_verifiers.shell.checks import recognise
from fornax_verifiers.shell.effects import file_effects, is_opaque
from fornax_verifiers.shell.outcomes import View, share_out
from fornax_verifiers.shell.script import read_script


def calls(source):
    return read_script(source, "/app")


def check_in(source):
    (call,) = calls(source)
    return recognise(call.words, call.path, call.package)


@pytest.mark.parametrize(
    "wrapper",
    [
        "",
        ".venv/bin/",
        "uv run --with rich ",
        "poetry run ",
        "npx -y ",
        "pnpm exec ",
        "python3.12 -m ",
        "timeout -k 5 60 ",
        "env -u CI TZ=UTC ",
        "CI=1 ",
        "mise exec python@3.12 -- ",
        "sudo -u ci nice -n 5 ",
        "coverage run -m ",
    ],
)
def test_wrappers_are_seen_through(wrapper):
    (call,) = calls(wrapper + "pytest -q")

    assert (call.words, call.elsewhere) == (["pytest", "-q"], "")


@pytest.mark.parametrize(
    "source",
    [
        "docker compose -f ci.yml exec -T app pytest -q",
        "docker run --rm -v .:/app image sh -c 'pytest -q'",
        "ssh -p 22 builder 'pytest -q'",
    ],
)
def test_a_call_in_a_container_or_over_ssh_is_known_to_be_elsewhere(source):
    (call,) = calls(source)

    assert call.words == ["pytest", "-q"] and call.elsewhere


@pytest.mark.parametrize(
    "source, cwd",
    [
        ("cd api && pytest", "/app/api"),
        ("cd api; cd ../web; pytest", "/app/web"),
        ('cd "/srv/my shop" && pytest', "/srv/my shop"),
        ("(cd api && ls); pytest", "/app"),
        ("bash -lc 'cd api && pytest'", "/app/api"),
        ("bash -c 'cd api'; pytest", "/app"),
        ("pushd api; ls; popd; pytest", "/app"),
        ("cd api; cd -; pytest", "/app"),
        ("DIR=api; cd $DIR && pytest", "/app/api"),
        ("make -C api test", "/app/api"),
        ("npm --prefix web test", "/app/web"),
    ],
)
def test_the_directory_of_the_last_call(source, cwd):
    assert calls(source)[-1].cwd == cwd


def test_pipes_and_chains_keep_their_order():
    found = [(call.step.joiner, call.program) for call in calls("cd api && pytest 2>&1 | tail -3 || true\nls")]

    assert found == [(";", "cd"), ("&&", "pytest"), ("|", "tail"), ("||", "true"), (";", "ls")]


def test_quoted_text_and_comments_are_not_commands():
    (call,) = calls("git commit -m 'a && pytest; b' # and; rm -rf src")

    assert call.words == ["git", "commit", "-m", "a && pytest; b"]


def test_a_here_document_is_input_and_not_commands():
    cat, after = calls("cat > run.sh <<'EOF'\npytest && rm -rf src\nEOF\nls")

    assert (cat.step.stdin.strip(), cat.step.writes, after.words) == ("pytest && rm -rf src", ["run.sh"], ["ls"])


def test_simple_powershell():
    source = (
        r"Set-Location api; $env:CI = '1'; & .\.venv\Scripts\python.exe -m pytest tests\unit | Select-Object -Last 5"
    )

    *_, tests, cut = read_script(source, "C:/shop")

    assert (tests.words, tests.cwd, cut.program) == (["pytest", "tests/unit"], "C:/shop/api", "tail")


@pytest.mark.parametrize("source", ["echo 'unclosed", "if true; then", "(" * 400 + "ls" + ")" * 399])
def test_what_is_no_shell_is_unreadable(source):
    assert calls(source) is None


@pytest.mark.parametrize(
    "source, exit_code, statuses",
    [
        ("a && b", 0, [0, 0]),
        ("a && b", 1, [None, None]),
        ("a; b", 1, [None, 1]),
        ("a | tail", 0, [None, 0]),
        ("a || true", 0, [None, None]),
        ("cd api && a", 2, [None, 2]),
        ("set -e; a; b", 0, [0, 0, 0]),
        ("set -o pipefail; a | tail", 0, [None, 0, 0]),
        ("a &", 0, [None]),
    ],
)
def test_the_exit_status_goes_only_to_the_calls_that_it_speaks_for(source, exit_code, statuses):
    assert [each.status for each in share_out(calls(source), "", exit_code)] == statuses


@pytest.mark.parametrize(
    "rest, view",
    [
        ("", View.WHOLE),
        ("| tee log", View.WHOLE),
        ("| tail -50", View.WHOLE),
        ("| tail -5", View.END),
        ("| head -5", View.START),
        ("| cut -c1-80", View.PIECE),
        ("| grep FAIL", View.FILTERED),
        ("| grep passed", View.FILTERED),
        ("> log", View.NOTHING),
    ],
)
def test_how_much_of_the_output_reached_the_record(rest, view):
    assert share_out(calls(f"pytest {rest}"), "line\n" * 5, 0)[0].view is view


@pytest.mark.parametrize(
    "source, effects",
    [
        ("echo x >> a.py 2>/dev/null", {"a.py": "create"}),
        ("tee a.py b.py", {"a.py": "create", "b.py": "create"}),
        ("sed -i -e s/a/b/ a.py b.py", {"a.py": "modify", "b.py": "modify"}),
        ("sed -i '' s/a/b/ a.py", {"a.py": "modify"}),
        ("perl -pi -e s/a/b/ a.py", {"a.py": "modify"}),
        ("rm -rf old", {"old": "delete"}),
        ("Remove-Item a.py", {"a.py": "delete"}),
        ("mv a.py b.py", {"a.py": "delete", "b.py": "rename"}),
        ("cp a.py lib", {"lib/a.py": "create"}),
        ("npm install left-pad", {"package.json": "modify"}),
        ("patch -p1 <<EOF\n--- a/a.py\n+++ b/a.py\nEOF", {"a.py": "modify"}),
        ("python -c \"open('a.py', 'w').write('')\"", {"a.py": "modify"}),
        ("sed -n 1,5p a.py", {}),
        ("grep '>' a.py > /dev/null 2>&1", {}),
        ("npm install -g left-pad", {}),
        ("docker exec app rm a.py", {}),
    ],
)
def test_file_effects(source, effects):
    (call,) = calls(source)

    assert {each.path: each.kind for each in file_effects(call)} == effects


@pytest.mark.parametrize(
    "source, opaque",
    [
        ("./deploy.sh", True),
        ("make deploy", True),
        ("python tool.py", True),
        ("cargo run", True),
        ("find . -delete", True),
        ("git status", False),
        ("rg total", False),
        ("npm ci", False),
        ("terraform plan", False),
    ],
)
def test_what_may_do_more_than_its_words_show_is_opaque(source, opaque):
    assert is_opaque(calls(source)[0]) is opaque


@pytest.mark.parametrize(
    "source, purpose",
    [
        ("pytest", "tests"),
        ("cargo +nightly test", "tests"),
        ("npm run test:e2e", "tests"),
        ("./gradlew test", "tests"),
        ("go vet ./...", "lint"),
        ("yarn typecheck", "types"),
        ("ruff format --check", "format"),
        ("mvn package -DskipTests", "build"),
        ("cargo test --no-run", "build"),
        ("gh pr checks", "ci"),
    ],
)
def test_a_check_is_known_by_its_purpose(source, purpose):
    assert check_in(source).tool.purposes[0] == purpose


@pytest.mark.parametrize(
    "source",
    [
        "pytest --collect-only",
        "pytest --help",
        "npm install jest",
        "which pytest",
        "make -n test",
        "git checkout test",
        "mkdir build",
    ],
)
def test_what_only_names_a_check_is_none(source):
    assert check_in(source) is None


@pytest.mark.parametrize(
    "source, reach",
    [
        ("pytest -x -n 4 tests/", Reach()),
        ("pytest ./tests/test_a.py", Reach(targets=("tests/test_a.py",))),
        ("pytest -k total", Reach(filters=("total",))),
        ("pytest --ignore=tests/e2e", Reach(excludes=("tests/e2e",))),
        ("cargo test -p core", Reach(package="core")),
        ("pnpm --filter web test", Reach(package="web")),
    ],
)
def test_what_narrows_a_check(source, reach):
    assert check_in(source).reach == reach


def test_long_garbage_is_left_unread_and_a_long_script_is_read():
    assert read_script("pytest " + "[a](" * 20_000, "") is None
    assert len(read_script("cat > a.py <<'EOF'\n" + "x = f(1)\n" * 9_000 + "EOF\npytest", "")) == 2


def test_a_variable_before_a_command_is_no_word_of_it_after_a_long_pipeline():
    source = 'pytest 2>&1 | grep a | grep -v b | head -30\necho "x"\nCI=1 pytest tests/fee 2>&1 | grep a | grep -v b'

    again = [call for call in read_script(source, "/shop") if "tests/fee" in call.words]

    assert [(call.words, call.step.assignments) for call in again] == [(["pytest", "tests/fee"], ["CI=1"])]
