"""What holds of the shell reader for any command line."""

import shlex

from hypothesis import given
from hypothesis import strategies as st

from fornax_verifiers.shell.checks import recognise
from fornax_verifiers.shell.effects import file_effects, is_opaque
from fornax_verifiers.shell.outcomes import share_out
from fornax_verifiers.shell.script import read_script
from fornax_verifiers.shell.syntax import parse

COMMANDS = ["pytest -q", "cargo test -p core", "ruff check .", "go vet ./...", "rm a.py", "git commit -m 'a; b'"]
WORDS = [
    *" ".join(COMMANDS).split(),
    *"&& || | ; & ( ) { } > >> 2>&1 <<EOF EOF $( $? ` ' \" \\ # = A=1 $A - -- -c -m -i".split(),
    *"cd echo export source bash python uv run npm make mvn docker exec timeout sed mv tail".split(),
    *"if then fi $env:A é".split(),
    "\n",
    "''",
]

soup = st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join)
commands = st.sampled_from(COMMANDS)
joiners = st.sampled_from(["&&", "||", "|", ";"])
chains = st.builds(
    lambda first, rest: " ".join([first, *map(" ".join, rest)]),
    commands,
    st.lists(st.tuples(joiners, commands), max_size=4),
)


def facts_of(call):
    return recognise(call.words, call.path, call.package), file_effects(call), is_opaque(call)


def outline(source):
    return [(call.step.joiner, call.words, call.cwd) for call in read_script(source, "/app")]


@given(st.lists(soup | st.text(max_size=30), min_size=8, max_size=8), st.text(), st.sampled_from([None, 0, 1]))
def test_any_source_is_read_or_refused_and_always_the_same(sources, output, exit_code):
    for source in sources:
        calls = read_script(source, "/app")
        again = read_script(source, "/app")
        assert again == calls
        if not calls:
            continue
        assert list(map(facts_of, calls)) == list(map(facts_of, again))
        outcomes = share_out(calls, output, exit_code)
        assert len(outcomes) == len(calls) and all(each.output in output for each in outcomes)


@given(commands, st.lists(st.tuples(joiners, commands), max_size=5))
def test_a_chain_is_its_commands_in_order(first, rest):
    source = " ".join([first, *map(" ".join, rest)])

    assert outline(source) == [(joiner, shlex.split(command), "/app") for joiner, command in [(";", first), *rest]]


@given(st.lists(st.sampled_from(["uv run", "timeout 60", "env A=1", "nice -n 5", "npx", "nohup"]), max_size=4), chains)
def test_wrappers_do_not_matter(wrappers, source):
    assert outline(" ".join([*wrappers, source])) == outline(source)


@given(chains, st.integers(1, 3))
def test_an_inner_shell_does_not_matter(source, depth):
    wrapped = source
    for _ in range(depth):
        wrapped = f"bash -lc {shlex.quote(wrapped)}"

    assert outline(wrapped) == outline(source)


@given(chains, st.sampled_from(["  {}  ", "{}\n", "{}\r\n", "{} # a note; ls", "# a note\n{}", "{} 2>&1"]))
def test_layout_does_not_matter(source, layout):
    assert outline(layout.format(source)) == outline(source)


def test_a_source_with_thousands_of_pipes_is_left_unread():
    assert parse("ls | " * 100 + "cat") is not None
    assert parse("ls | " * 3000 + "cat") is None


def test_lines_after_a_long_pipeline_are_commands_of_their_own():
    source = "(cd a) 2>/dev/null | sort | head -1\npytest -q 2>/dev/null && ls"

    assert [words[0] for _, words, _ in outline(source)] == ["cd", "sort", "head", "pytest", "ls"]


@given(chains)
def test_a_quoted_command_is_only_text(source):
    assert outline(f"echo {shlex.quote(source)}") == [(";", ["echo", source], "/app")]
    assert outline(f"cat <<'EOF'\n{source}\nEOF") == [(";", ["cat"], "/app")]


@given(chains, st.sampled_from(["|| true", "| tail", "; ls"]))
def test_a_masked_success_is_not_given_to_the_command_before_it(source, mask):
    *_, masked, _ = share_out(read_script(f"{source} {mask}", "/app"), "", 0)

    assert masked.status is None
