import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from fornax_lsp import store as store_module
from fornax_lsp.store import Culprit, FileDiff, Grant, Result, Store
from tests.editors.waiting import eventually
from tests.platforms import HAS_MODES, skip_on_windows

GRANT = Grant("/shop", "/shop", "TOKEN=hunter2hunter2 pytest", "bubblewrap")
RESULT = Result(
    "f1", "revert", 5.0, "Depends on it", "It fails.", "### Arms", outcome={"outcome": {}},
    diffs=(FileDiff("a.py", "new", "old"),), culprits=(Culprit("/shop/a.py", 3, 2, "Here."),),
)  # fmt: skip


@pytest.fixture
def notices():
    return []


@pytest.fixture
def opened(notices, monkeypatch):
    monkeypatch.setattr(store_module, "RETRY_SECONDS", 0)
    stores = []

    def open_store(patience=0.01):
        stores.append(Store(notices.append, patience=patience))
        return stores[-1]

    yield open_store
    for store in stores:
        store.close()


def test_what_one_window_keeps_another_reads(opened):
    first, second = opened(), opened()

    first.dismiss("f2")
    first.grant(GRANT)
    first.add_result(RESULT._replace(headline="Older"))
    first.add_result(RESULT)
    first.add_result(RESULT._replace(finding="f10"))

    assert second.dismissals() == {"f2"}
    assert second.results("f1") == [RESULT]
    assert second.is_granted(GRANT)
    assert not any(second.is_granted(GRANT._replace(**{field: "other"})) for field in Grant._fields)


def test_it_is_private_versioned_in_wal_mode_and_holds_no_command(opened):
    store = opened()
    store.grant(GRANT)
    store.dismiss("f1")

    folder = Path(store.path).parent
    if HAS_MODES:
        assert {path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()]} == {0}
    assert not any(b"hunter2" in path.read_bytes() for path in folder.iterdir())
    with closing(sqlite3.connect(store.path)) as db:
        assert [db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "journal_mode")] == [1, "wal"]


def test_exactly_one_of_many_is_first(opened):
    stores = [opened(patience=30) for _ in range(8)]

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda store: store.first_time("f1"), stores)) == 1


def test_pruning_spares_the_users_decisions(opened, monkeypatch):
    store = opened()
    store.dismiss("f1")
    store.grant(GRANT)
    store.add_result(RESULT)
    monkeypatch.setattr(store_module, "KEEP_SECONDS", -1)

    store.prune()

    assert (store.results(), store.dismissals(), store.is_granted(GRANT)) == ([], {"f1"}, True)


def test_a_locked_store_loses_nothing(opened, notices):
    store = opened()
    store.dismiss("f1")
    with closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        store.dismiss("f2")
        store.dismiss("f3")
        assert store.dismissals() == {"f1", "f2", "f3"}
        assert not store.first_time("gate")

    store.close()

    assert opened().dismissals() == {"f1", "f2", "f3"}
    assert len(notices) == 1 and "locked" in notices[0]


def test_what_waited_for_a_lock_is_saved_and_announced_once_it_goes(opened):
    store, second = opened(), opened()
    store.dismiss("f1")
    os.remove(store.beacon)
    with closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        store.dismiss("f2")
        assert second.dismissals() == {"f1"} and not os.path.exists(store.beacon)

    eventually(lambda: os.path.exists(store.beacon))

    assert second.dismissals() == {"f1", "f2"}


@pytest.mark.parametrize("damaged_from", [0, 4096])
def test_a_corrupt_store_is_set_aside(opened, notices, damaged_from):
    store = opened()
    store.dismiss("f1")
    store.close()
    path = Path(store.path)
    damaged = path.read_bytes()[:damaged_from] + b"rubbish!" * 512
    path.write_bytes(damaged)

    opened().dismiss("f2")

    assert opened().dismissals() == {"f2"}
    assert [aside.read_bytes() for aside in path.parent.glob("*.corrupt-*[0-9]")] == [damaged]
    assert len(notices) == 1 and "corrupt" in notices[0]


@pytest.mark.parametrize("remade_by_another_window", [False, True])
def test_a_store_that_is_deleted_under_a_window_is_begun_again(opened, remade_by_another_window):
    skip_on_windows("Windows does not delete a file that is open")
    first, second = opened(), opened()
    first.dismiss("before")
    shutil.rmtree(Path(first.path).parent)
    if remade_by_another_window:
        second.dismiss("theirs")

    first.dismiss("ours")

    assert opened().dismissals() == ({"ours", "theirs"} if remade_by_another_window else {"ours"})


def test_a_newer_store_is_refused_and_untouched(opened, notices):
    store = opened()
    os.makedirs(os.path.dirname(store.path))
    with closing(sqlite3.connect(store.path)) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 99")
    before = Path(store.path).read_bytes()

    store.dismiss("f1")
    store.prune()

    assert store.dismissals() == {"f1"}
    assert Path(store.path).read_bytes() == before
    assert len(notices) == 1 and "newer Fornax" in notices[0]


def test_a_writer_that_is_killed_leaves_whole_writes(opened, notices):
    script = (
        "from fornax_lsp.store import Store\n"
        "store = Store()\n"
        "for n in range(10**9):\n"
        "    store.add_fingerprints({f'{n} {k}': ['x' * 2000] for k in range(50)})\n"
        "    print(n, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as writer:
        for _ in range(5):
            writer.stdout.readline()
        writer.kill()

    rows = opened().fingerprints("")

    assert len(rows) >= 250 and len(rows) % 50 == 0
    assert notices == []


def test_the_stop_hook_can_afford_the_store_and_the_receipt():
    script = "import sys, fornax_lsp.store, fornax_lsp.board.receipt; print({'pydantic', 'pygls'} & set(sys.modules))"

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
