import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.project.file import load_project
from svm_desktop.project.file.archive import VERSION
from tests.project.file.examples import assert_same, full_contents, pack, unpack


def test_a_project_cut_off_at_any_byte_is_refused(saved):
    with saved.open("r+b", buffering=0) as file:
        for size in reversed(range(saved.stat().st_size)):
            file.truncate(size)
            with pytest.raises(
                InputError, match="is damaged: it is cut short" if size else "empty"
            ):
                load_project(saved)


@pytest.mark.parametrize("stride", [4, pytest.param(1, marks=pytest.mark.full)])
def test_a_changed_byte_is_refused_or_changes_nothing(saved, stride):
    whole, expected = saved.read_bytes(), full_contents()
    random = np.random.default_rng(0)
    # The archive's own headers, at both ends, are where a reader is most easily misled.
    places = [
        *range(50),
        *range(len(whole) - 150, len(whole)),
        *random.integers(0, len(whole), 300),
    ]
    for place in places[::stride]:
        changed = bytearray(whole)
        changed[place] ^= 1 << random.integers(8)
        saved.write_bytes(changed)
        try:
            loaded = load_project(saved)
        except InputError:
            continue
        assert_same(loaded, expected)


@pytest.mark.parametrize("data", [b"a,b\n1,2\n", b"{}", pickle.dumps([1]), bytes(5000)])
def test_a_foreign_file_is_named_as_such(saved, data):
    saved.write_bytes(data)
    with pytest.raises(InputError, match="is not an SVM Desktop project"):
        load_project(saved)


@pytest.mark.parametrize("member", ["xl/workbook.xml", "project.json"])
def test_another_programs_archive_is_foreign(saved, member):
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr(member, '{"version": 1}')
    with pytest.raises(InputError, match="is not an SVM Desktop project"):
        load_project(saved)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="could not be opened: no such file"):
        load_project(tmp_path / "gone.svmproj")
    with pytest.raises(InputError, match="is not an SVM Desktop project"):
        load_project(tmp_path)


def test_a_newer_file_asks_for_an_update(saved):
    pack(saved, {"format": "svm-desktop project", "version": VERSION + 1, "anything": []}, b"")
    with pytest.raises(InputError, match=rf"newer SVM Desktop \(format {VERSION + 1}"):
        load_project(saved)


@pytest.mark.parametrize(("key", "name"), [("task", "ranking"), ("step", "wavelet")])
def test_a_task_or_step_of_a_later_release_is_never_skipped(saved, key, name):
    document, block = unpack(saved)
    model = document["model"]
    (model if key == "task" else model["preprocessor"]["steps"][1])[key] = name
    with pytest.raises(InputError, match=f"uses the {key} “{name}”, which needs a newer"):
        load_project(pack(saved, document, block))


def test_damage_is_located(saved):
    document, block = unpack(saved)
    document["model"]["ensemble"]["machines"][1]["intercept"] = "nan"
    with pytest.raises(InputError, match=r"\(at model.ensemble.machines.1.intercept\)"):
        load_project(pack(saved, document, block))


def test_a_model_of_other_data_is_refused(saved):
    document, block = unpack(saved)
    document["project"]["roles"]["features"].pop()
    with pytest.raises(InputError, match="the features are not those of the table"):
        load_project(pack(saved, document, block))


def peak_memory_of_refusal(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            load_project(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("bomb", ["project.json", "arrays.bin"])
@pytest.mark.parametrize("honest", [True, False])
def test_an_archive_bomb_is_refused_before_it_unpacks(saved, bomb, honest):
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[bomb] += b" " * 2**26
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
        if not honest:
            archive.getinfo(bomb).file_size = 1000
    assert peak_memory_of_refusal(saved, "unpacks to more" if honest else "damaged") < 2**23


def test_one_array_cannot_be_named_again_and_again(saved):
    document, _ = unpack(saved)
    rows = 100_000
    ids = {"type": "int64", "shape": [rows], "at": 0}
    columns = [{"name": str(place), "values": ids} for place in range(2000)]
    document["project"]["table"] = {"ids": ids, "columns": columns}
    pack(saved, document, np.arange(rows, dtype="<i8").tobytes())
    assert peak_memory_of_refusal(saved, "past the end of the data") < 2**23


def test_endless_nesting_is_refused(saved):
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.json", "[" * 1_000_000)
    with pytest.raises(InputError, match="is damaged"):
        load_project(saved)
