import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from reapipe.evidence import DamagedEntry, Store, seal
from reapipe.refusal import Refusal

EVIDENCE = seal("inspect", {}, (), "x" * 200_000)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "cache")


def put_with_room_for_half(store, on_overflow):
    """Put from a process whose files may not grow past 100 kB: the kernel fails the write, or kills it there."""
    script = f"""
import resource, signal, sys
from reapipe.evidence import Store, seal
signal.signal(signal.SIGXFSZ, signal.{on_overflow})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
Store(sys.argv[1]).put(seal("inspect", {{}}, (), "x" * 200_000), "key")
"""
    return subprocess.run([sys.executable, "-c", script, store.root], capture_output=True, text=True)


def test_reading_an_empty_store_creates_nothing(store):
    assert (store.get(EVIDENCE.id), store.lookup("key"), store.ids(), store.keys()) == (None, None, [], [])
    assert not store.root.exists()


def test_entries_are_private_and_survive_a_move(store, tmp_path):
    store.put(EVIDENCE, "key")
    moved = Store(store.root.rename(tmp_path / "elsewhere"))
    assert moved.get(moved.lookup("key")) == EVIDENCE
    assert (moved.ids(), moved.keys()) == ([EVIDENCE.id], ["key"])
    assert {stat.S_IMODE(path.stat().st_mode) for path in moved.root.glob("*/*")} == {0o600}


@pytest.mark.parametrize("damage", [b"", EVIDENCE.bytes[:999], seal("other", {}, (), 1).bytes], ids=len)
def test_damage_is_reported_and_putting_again_repairs_it(store, damage):
    store.put(EVIDENCE, "key").write_bytes(damage)
    store.key_path("key").write_bytes(damage)
    with pytest.raises(DamagedEntry):
        store.get(EVIDENCE.id)
    with pytest.raises(DamagedEntry):
        store.lookup("key")
    store.put(EVIDENCE, "key")
    assert store.get(store.lookup("key")) == EVIDENCE


def test_readers_see_whole_entries_while_others_write(store):
    def put_and_get(number):
        store.put(seal("inspect", {}, (), str(number // 8) * 100_000), "key")
        return store.get(store.lookup("key"))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(put_and_get, range(80)))
    assert (len(store.ids()), store.unfinished()) == (10, [])


def test_a_full_disk_is_refused_and_leaves_nothing(store):
    assert "cache: resource_constraint: Cannot write" in put_with_room_for_half(store, "SIG_IGN").stderr
    assert list(store.root.glob("*/*")) == []


def test_a_writer_killed_halfway_leaves_no_entry(store):
    assert put_with_room_for_half(store, "SIG_DFL").returncode < 0
    assert (store.ids(), store.lookup("key"), len(store.unfinished())) == ([], None, 1)
    store.put(EVIDENCE)
    assert store.get(EVIDENCE.id) == EVIDENCE


def test_putting_what_is_there_writes_nothing_so_a_read_only_cache_serves(store):
    store.put(EVIDENCE, "key")
    before = {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in store.root.rglob("*")}
    store.put(EVIDENCE, "key")
    assert before == {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in store.root.rglob("*")}


def test_a_cache_that_cannot_be_made_is_refused(store):
    store.root.write_text("a file")
    assert store.get(EVIDENCE.id) is None
    with pytest.raises(Refusal, match="Cannot write to the cache"):
        store.put(EVIDENCE)


def test_a_name_cannot_leave_the_cache(store):
    with pytest.raises(Refusal, match="cannot name a cache entry"):
        store.get("../outside")
    with pytest.raises(Refusal, match="cannot name a cache entry"):
        store.link("../outside", EVIDENCE.id)
