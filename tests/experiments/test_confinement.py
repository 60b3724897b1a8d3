"""The confined copy: Landlock for real, and of Seatbelt, which cannot run here, its profile and its refusal."""

import errno
import os
import re
import socket
import struct
import sys

import pytest

from fornax_lsp.cli import doctor_sandbox
from fornax_lsp.experiments import file_copy, isolation, seatbelt
from fornax_lsp.experiments.confined_copy import probe
from fornax_lsp.experiments.confinement_rules import Rules
from fornax_lsp.experiments.grants import is_always_allowed, standing_grant
from fornax_lsp.experiments.isolation import CONFINERS, Isolation
from fornax_lsp.experiments.lab import Setting
from fornax_lsp.experiments.socket_guard import Guard
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.store import Store
from tests.experiments.projects import (
    BAD,
    EVERYTHING,
    RATE_TEST,
    SANDBOXED,
    SHOP,
    UNITTEST,
    answer,
    experiment,
    put,
    suite,
)


def failing_without_the_bug(root, *bodies, **options):
    """The numbers of the tests that fail for another reason than the shop's bug."""
    result = experiment(put(root, {"cart.py": BAD, "test_cart.py": suite(*bodies, RATE_TEST)}), **options)
    assert result.isolation == "landlock"
    return sorted({int(name.rpartition("_")[2]) for name in result.record.baseline[0].failing} - {len(bodies)})


def test_a_check_reaches_its_own_sockets_of_every_kind(root, landlock):
    datagrams = "a, b = (socket.socket(type=socket.SOCK_DGRAM) for _ in 'ab'); a.bind(('127.0.0.1', 0)); "
    local = "s = socket.socket(socket.AF_UNIX); s.bind({0}); s.listen(); socket.socket(socket.AF_UNIX).connect({0})"
    in_a_child = "import socket, sys; socket.create_connection(('127.0.0.1', int(sys.argv[1])))"

    assert not failing_without_the_bug(
        root,
        f"s = socket.create_server(('127.0.0.1', 0)); import subprocess as p; "
        f"p.check_call([{sys.executable!r}, '-c', {in_a_child!r}, str(s.getsockname()[1])])",
        datagrams + "b.sendto(b'1', a.getsockname()); b.sendmsg([b'2'], [], 0, a.getsockname())",
        local.format("'own.sock'"),
        local.format("f'\\0own{os.getpid()}'"),
        "a, b = socket.socketpair(); a.send(b'1'); a.sendmsg([b'2'])",
        "import multiprocessing; multiprocessing.Lock(); os.openpty()",
    )


def test_and_no_socket_of_the_hosts(root, landlock):
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams, socket.socket(socket.AF_UNIX) as abstract:
        datagrams.bind(("127.0.0.1", 0))
        abstract.bind(f"\0fornax-test-{os.getpid()}")
        abstract.listen()
        sender, address = "socket.socket(type=socket.SOCK_DGRAM)", datagrams.getsockname()

        failing = failing_without_the_bug(
            root,
            f"{sender}.sendto(b'1', {address})",
            f"{sender}.sendmsg([b'1'], [], 0, {address})",
            f"socket.socket(socket.AF_UNIX).connect({abstract.getsockname()!r})",
        )

        assert failing == [0, 1, 2]
        with pytest.raises(BlockingIOError):
            datagrams.recv(1, socket.MSG_DONTWAIT)


@pytest.mark.parametrize("host", ["192.0.2.1", "2001:db8::1", "::ffff:192.0.2.1"])
def test_another_machine_is_unreachable(host):
    """Only the decision is asked for. Nothing is sent."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    address = struct.pack("=H", family) + (80).to_bytes(2) + bytes(4 * (":" in host)) + socket.inet_pton(family, host)

    assert Guard("/stage")._refusal(address, os.getpid()) == errno.ENETUNREACH


@pytest.mark.parametrize("write_outside", [False, True])
def test_the_original_can_be_neither_read_nor_changed_and_the_rest_only_if_granted(
    root, scratch_home, landlock, write_outside
):
    original = f"{root}/cart.py"
    acts = [f"open({original!r})", f"os.truncate({original!r}, 0)", f"os.remove({original!r})"]
    acts += [f"os.mkdir('{root}/new')", f"os.rename('{root}', '{root}2')", f"open('{scratch_home}/state', 'w')"]

    failing = failing_without_the_bug(root, *acts, effects=SANDBOXED + EVERYTHING[3:] * write_outside)

    assert failing == list(range(len(acts) - write_outside))


def unconfined(argv, rules):
    return argv


def with_the_network(argv, rules):
    return CONFINERS[Isolation.LANDLOCK](argv, rules._replace(network=True))


def nested(argv, rules):
    return ["/bin/sh", "-c", "echo 'sandbox-exec: sandbox_apply: Operation not permitted' >&2; exit 71"]


@pytest.mark.parametrize(
    ("confine", "said"),
    [(unconfined, "a write to the tree"), (with_the_network, "a loopback port"), (nested, "sandbox_apply")],
)
def test_the_probe_refuses_what_does_not_confine(landlock, confine, said):
    assert said in probe(confine)


@pytest.fixture
def on_macos(monkeypatch):
    monkeypatch.setitem(isolation.SANDBOXES, sys.platform, isolation.SANDBOXES["darwin"])
    return lambda confine: monkeypatch.setitem(CONFINERS, Isolation.SEATBELT, confine)


@pytest.mark.parametrize("confine", [unconfined, nested])
def test_a_seatbelt_that_fails_its_probe_counts_as_no_isolation(root, on_macos, confine):
    on_macos(confine)

    result = experiment(put(root, SHOP), UNITTEST, effects=SANDBOXED)

    assert (answer(result), result.isolation) == ("blocked", "copy")
    assert "Seatbelt does not work here" in result.outcome.text


def profile(**rules):
    tree = '/Users/dev/my "shop") (allow default'
    argv = seatbelt.confined(["bash", "-c", "pytest"], Rules("/stage", tree, [f"{tree}/.venv"], **rules))
    assert argv[:2] == ["/usr/bin/sandbox-exec", "-p"]
    assert argv[3:] == ["-DSTAGE=/stage", f"-DTREE={tree}", f"-DBORROWED_0={tree}/.venv", "--", "bash", "-c", "pytest"]
    assert argv[2].count("(") == argv[2].count(")")
    assert set(re.findall(r'param "(\w+)"', argv[2])) == {"STAGE", "TREE", "BORROWED_0"}
    return re.split(r"\n(?=\()", argv[2])


def test_the_seatbelt_profile_denies_by_default_and_opens_only_the_stage():
    rules = profile()

    assert rules[:2] == ["(version 1)", "(deny default)"]
    opening = [rule for rule in rules if re.match(r"\(allow .*(file-write\*|network)", rule)]
    assert len(opening) == 2
    assert all(rule.endswith('(subpath (param "STAGE")))') for rule in opening)


def test_no_grant_opens_the_tree_in_the_seatbelt_profile():
    rules = profile(network=True, write_outside=True)

    closing = [at for at, rule in enumerate(rules) if re.match(r"\(deny .*file-write\*", rule)]
    assert any(rule.startswith("(allow network* ") for rule in rules)
    assert len(closing) == 2
    assert rules.index("(allow file-write*)") < min(closing)


@pytest.mark.parametrize("answer", [0, -1])
def test_a_file_is_copied_only_if_it_could_not_be_cloned(root, monkeypatch, answer):
    asked = []
    monkeypatch.setattr(file_copy, "_clonefile", lambda: lambda *given: asked.append(given) or answer)

    file_copy.copy_file(str(put(root, {"a": "1"}) / "a"), str(root / "b"), 1)

    assert asked == [(bytes(root / "a"), bytes(root / "b"), 0)]
    assert (root / "b").exists() == bool(answer)


def test_a_command_that_was_always_allowed_without_a_sandbox_still_is_within_one(root):
    store, setting = Store(), Setting(Tree.at(str(root)), "pytest", ".")
    store.grant(standing_grant(setting, Isolation.COPY))
    other = Setting(setting.tree, "pytest -q", ".")
    store.grant(standing_grant(other, Isolation.LANDLOCK))

    assert is_always_allowed(store, setting, Isolation.LANDLOCK)
    assert not is_always_allowed(store, other, Isolation.COPY)


@pytest.mark.parametrize(
    ("setting", "value", "remedy"),
    [
        ("kernel/apparmor_restrict_unprivileged_userns", "1", "apparmor_parser -r"),
        ("user/max_user_namespaces", "0", "sysctl user.max_user_namespaces="),
        ("user/max_user_namespaces", "100", "a container"),
    ],
)
def test_the_doctor_names_what_stops_bubblewrap(tmp_path, landlock, monkeypatch, setting, value, remedy):
    refusing = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"
    put(tmp_path, {"bin/bwrap": refusing, f"sys/{setting}": f"{value}\n"})
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setattr(doctor_sandbox, "KERNEL_SETTINGS", str(tmp_path / "sys"))

    working, stopped = doctor_sandbox.examine_sandbox()

    assert (working.mark, working.text) == ("✓", "Checks run in a Landlock sandbox, which works.")
    assert "setting up uid map" in stopped.text
    assert remedy in stopped.advice


def test_the_doctor_does_not_send_a_mac_for_bubblewrap(on_macos):
    on_macos(nested)

    notes = list(doctor_sandbox.examine_sandbox())

    assert "do not nest" in notes[-1].advice
    assert "bubblewrap" not in str(notes)
