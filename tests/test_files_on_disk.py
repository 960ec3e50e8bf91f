import csv
import errno
import os
import subprocess
import sys

import h5py
import numpy as np
import pytest

from layershift import InputError, hashing, store
from layershift.stages.probe import PROBES


def test_labels_are_no_formulas_in_a_spreadsheet_and_come_back_as_typed(tmp_path):
    labels = ["=1+1", "-LRB-", "@x", "'=1", "'tis", "NA", "007", "null", ""]
    path = tmp_path / "probes.csv"
    PROBES.write(path, [{"label": label, "value": -0.5, "layer": 3} for label in labels])
    with path.open() as stream:
        rows = list(csv.DictReader(stream))
    assert not any(row["label"].startswith(("=", "-", "@", "+")) for row in rows)
    assert {(row["value"], row["layer"], row["seed"]) for row in rows} == {("-0.5", "3", "")}
    assert list(PROBES.read(path)["label"]) == labels


def test_a_row_with_an_unknown_column_is_not_written(tmp_path):
    with pytest.raises(ValueError, match="no column 'valeu'"):
        PROBES.write(tmp_path / "probes.csv", [{"value": 1}, {"valeu": 2}])
    assert list(tmp_path.iterdir()) == []


def test_a_failed_write_leaves_no_hdf5_file(tmp_path):
    with pytest.raises(ZeroDivisionError), store.create(tmp_path / "a.h5", {}) as file:
        file["x"] = 1 / 0
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_or_newer_hdf5_file_is_named(write, tmp_path):
    with pytest.raises(InputError, match="delete it"), store.read(write("bad.h5", "junk")):
        pass
    with h5py.File(tmp_path / "new.h5", "w") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match="Upgrade"), store.read(tmp_path / "new.h5"):
        pass


def test_a_remembered_hash_does_not_survive_an_edit_that_keeps_the_date(write, monkeypatch):
    monkeypatch.setattr(hashing, "_REMEMBER_FROM_BYTES", 0)
    path = write("big.txt", "one")
    before, stat = hashing.file_hash(path), path.stat()
    assert hashing.file_hash(path) == before
    write("other.txt", "two").replace(path)
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert hashing.file_hash(path) != before


def test_a_changed_byte_is_blamed_on_its_own_file_among_several_open_ones(tmp_path):
    paths = [tmp_path / f"{name}.h5" for name in ("hurt", "fine")]
    for path in paths:
        with store.create(path, {}) as file:
            store.Layers.add(file, "cls", (2, 300, 8), "text")
            file["cls"][:] = 1.5
    content = bytearray(paths[0].read_bytes())
    content[content.index(np.float32(1.5).tobytes() * 9)] ^= 1
    paths[0].write_bytes(content)
    with (
        pytest.raises(InputError, match=r"hurt\.h5.*delete it"),
        store.read(paths[0]) as hurt,
        store.read(paths[1]),
    ):
        hurt["cls"][0]
    with pytest.raises(KeyError), store.read(paths[1]) as fine:
        fine["mean"]


def test_a_file_that_a_notebook_writes_to_is_called_in_use(tmp_path):
    with store.create(path := tmp_path / "a.h5", {}):
        pass
    code = "import h5py, sys; f = h5py.File(sys.argv[1], 'a'); print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, path], **pipes) as notebook:
        notebook.stdout.readline()
        with pytest.raises(InputError, match="is in use") as error, store.read(path):
            pass
    assert "delete" not in str(error.value)


def test_results_work_on_a_file_system_without_locks(tmp_path, monkeypatch):
    def without_locks(*arguments, locking=None, **options):
        if locking is not False:
            raise OSError(errno.ENOLCK, "Unable to open file (unable to lock file, errno = 37)")
        return real(*arguments, locking=False, **options)

    real = h5py.File
    monkeypatch.setattr(h5py, "File", without_locks)
    with store.create(tmp_path / "a.h5", {"a": 1}):
        pass
    with store.read(tmp_path / "a.h5") as file:
        assert file.attrs["a"] == 1 and store.is_whole(tmp_path / "a.h5")
