"""Many two-column files as one table."""

import numpy as np
import pytest
from scipy.interpolate import make_interp_spline

import svm_desktop as svm
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Cancelled, Progress
from svm_desktop.data.reading import (
    AmbiguousTableError,
    ReadOptions,
    TableSource,
    TrainingSchema,
    import_table,
    spectrum_files,
)
from svm_desktop.data.roles import suggest_roles
from tests.data.reading.saved_spectra import AXIS, save_folders, save_spectrum, spectrum


def batch(training, path):
    roles = suggest_roles(training.frame, training.label, training.left_out)
    schema = TrainingSchema(training.frame, roles.label, roles.features, training.given)
    return import_table(path, schema.batch_options()).frame


def test_folders_become_the_label_and_files_the_rows_in_counting_order(tmp_path):
    save_folders(tmp_path, 11)
    (tmp_path / "oak" / ".DS_Store").write_bytes(bytes(9))
    imported = import_table(tmp_path)
    frame, roles = imported.frame, suggest_roles(imported.frame, imported.label, imported.left_out)
    assert frame["file"].tolist() == [f"{at}.csv" for at in range(11)] * 2
    assert frame["folder"].tolist() == ["ash"] * 11 + ["oak"] * 11
    assert (roles.label, roles.features) == ("folder", tuple(str(x) for x in AXIS))
    np.testing.assert_array_equal(frame.iloc[13, 2:], spectrum(AXIS, "oak", 2))
    assert imported.notes == ()


def test_files_may_differ_in_form_direction_and_rounding(tmp_path):
    y = spectrum(AXIS, "ash", 0)
    files = [
        save_spectrum(tmp_path / "a.txt", AXIS, y, "Instrument: X1\nScans: 32\n\n", "\t"),
        save_spectrum(tmp_path / "b.csv", AXIS[::-1], y[::-1], ""),
        save_spectrum(tmp_path / "c.dpt", AXIS + 0.0001, y, "", " "),
        save_spectrum(tmp_path / "d.txt", AXIS, y, "#Time (s)=\t10\n#Maker=\tX\nXYDATA\n", "\t"),
    ]
    with files[-1].open("a") as file:
        file.write("\n[Comments]\nScans\t32\n")
    imported = TableSource.of(files).read(ReadOptions(), SILENT)
    np.testing.assert_array_equal(imported.frame.iloc[:, 2:], [y] * 4)
    assert imported.notes == ()
    assert suggest_roles(imported.frame, imported.label, imported.left_out).label is None


def test_other_axes_are_interpolated_only_on_request_and_never_extrapolated(tmp_path):
    other = np.arange(1003.0, 1300, 7)
    save_folders(tmp_path, 2)
    save_spectrum(tmp_path / "oak" / "odd.csv", other, spectrum(other, "oak", 5))
    with pytest.raises(AmbiguousTableError, match=r"“odd\.csv” has 43 points from 1003") as raised:
        import_table(tmp_path)
    (options,) = raised.value.readings.values()
    frame = import_table(tmp_path, options).frame
    line = make_interp_spline(other, spectrum(other, "oak", 5), k=1)
    np.testing.assert_allclose(frame.iloc[-1, 2:].astype(float), line(AXIS[1:]))
    np.testing.assert_array_equal(frame.iloc[0, 2:], spectrum(AXIS, "ash", 0)[1:])
    save_spectrum(tmp_path / "oak" / "far.csv", other + 500, other)
    with pytest.raises(InputError, match=r"“far\.csv”.*too little"):
        import_table(tmp_path, options)


def test_a_file_that_was_cut_short_is_left_out_by_name(tmp_path):
    save_folders(tmp_path, 2)
    save_spectrum(tmp_path / "ash" / "a.csv", AXIS[:8], spectrum(AXIS[:8], "ash", 5))
    with pytest.warns(UserWarning, match=r"Left out “a\.csv”, covering far less"):
        assert svm.read_table(tmp_path).shape == (4, len(AXIS) + 2)


def test_a_new_spectrum_that_is_shifted_by_part_of_a_step_can_be_interpolated(tmp_path):
    save_folders(tmp_path / "old", 2)
    table, step = svm.read_table(tmp_path / "old"), AXIS[1] - AXIS[0]
    schema = TrainingSchema(table, "folder", tuple(table.columns[2:]))
    save_spectrum(tmp_path / "near.csv", AXIS + step / 3, AXIS + step / 3)
    with pytest.raises(AmbiguousTableError) as raised:
        import_table(tmp_path / "near.csv", schema.batch_options())
    (options,) = raised.value.readings.values()
    row = import_table(tmp_path / "near.csv", options).frame[list(schema.features)].iloc[0]
    np.testing.assert_allclose(row.iloc[1:], AXIS[1:], atol=0.01)
    save_spectrum(tmp_path / "far.csv", AXIS + 3.5 * step, AXIS)
    with pytest.raises(InputError, match="it lacks 3 points from 1000"):
        import_table(tmp_path / "far.csv", options)


def test_a_stray_file_is_named_and_tables_are_refused(tmp_path):
    save_folders(tmp_path, 2)
    (tmp_path / "README.txt").write_text("Measured in May.\n")
    with pytest.warns(UserWarning, match="1 file with no spectrum: “README.txt”"):
        assert len(svm.read_table(tmp_path)) == 4
    tables = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in tables:
        path.write_text("x,y,kind\n1,2,a\n3,4,b\n5,6,a\n")
    with pytest.raises(InputError, match=r"“a\.csv”.*3 columns.*append"):
        TableSource.of(tables).read(ReadOptions(), SILENT)


def test_deeper_folders_get_a_column_of_their_own(tmp_path):
    for kind in ("ash", "oak"):
        save_spectrum(tmp_path / kind / "tree 1" / "a.csv", AXIS, spectrum(AXIS, kind, 0))
    frame = import_table(tmp_path).frame
    assert frame.iloc[1, :3].tolist() == ["a.csv", "oak", "oak/tree 1"]


def test_a_batch_is_one_file_or_a_folder_on_the_axis_of_training(tmp_path):
    training = import_table(save_folders(tmp_path / "training", 3))
    wider = np.arange(900, 1300, 5)
    new = save_spectrum(tmp_path / "new" / "a.csv", wider, np.sqrt(wider).round(4))
    for path in (new, new.parent):
        frame = batch(training, path)
        assert "folder" not in frame  # Its name is no class, so it must not be scored as one.
        np.testing.assert_array_equal(frame.iloc[0, 2:], np.sqrt(AXIS).round(4))
    assert set(batch(training, tmp_path / "training" / "oak")["folder"]) == {"oak"}
    training.frame.to_csv(tmp_path / "table.csv", index=False)
    assert len(batch(training, tmp_path / "table.csv")) == 6
    with pytest.raises(InputError, match="the model needs 40 points"):
        batch(training, save_spectrum(new, AXIS[5:], np.sqrt(AXIS[5:])))


def test_reading_stops_at_cancel_and_at_the_limit(tmp_path, monkeypatch):
    save_folders(tmp_path, 3)
    progress = Progress(lambda done, _: progress.cancel() if done > 0.4 else None)
    with pytest.raises(Cancelled):
        import_table(tmp_path, progress=progress)
    monkeypatch.setattr(spectrum_files, "MAX_FILES", 5)
    with pytest.raises(InputError, match="limit of 5"):
        import_table(tmp_path)
