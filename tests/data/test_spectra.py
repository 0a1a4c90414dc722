import numpy as np
import pytest

from svm_desktop.data.spectra import find_spectrum


def spectrum_of(positions):
    return find_spectrum(tuple(map(str, positions)))


@pytest.mark.parametrize(
    ("names", "positions", "unit"),
    [
        ("900|902|904", [900, 902, 904], ""),
        ("900 nm|902 nm|904nm", [900, 902, 904], "nm"),
        ("900_nm|902_nm|904_nm", [900, 902, 904], "nm"),
        ("1650.5 cm-1|1649 cm-1|1647.5 cm-1", [1647.5, 1649, 1650.5], "cm-1"),
        ("4 (1/cm)|5 (1/cm)|6 (1/cm)", [4, 5, 6], "1/cm"),
        ("1,125|1,25|1,375|1,5", [1.125, 1.25, 1.375, 1.5], ""),
        ("0,125|0,250|0,375", [0.125, 0.25, 0.375], ""),
        ("998|999|1,000|1,001", [998, 999, 1000, 1001], ""),
        ("999.5|1,000.5|1,001.5", [999.5, 1000.5, 1001.5], ""),
        ("−0.1 ppm|0 ppm|1e-1 ppm", [-0.1, 0, 0.1], "ppm"),
        ("age|900 nm|2020|902 nm|904 nm", [900, 902, 904], "nm"),
    ],
)
def test_names_that_are_a_spectrum(names, positions, unit):
    names = tuple(names.split("|"))
    found = find_spectrum(names)
    assert (found.positions.tolist(), found.unit) == (positions, unit)
    assert found.names == tuple(names[at] for at in found.columns)
    assert found.descending == (unit == "cm-1") and not found.is_numbering


@pytest.mark.parametrize(
    "names",
    [
        "x1|x2|x3",
        "1000_at|1001_at|1002_at",
        "M12759_at|D49950_at|U22376_cds2_s_at",
        "1a|2a|3a",
        "2019|2020|income",
        "1st|2nd|3rd",
        "2020-01-01|2020-01-02|2020-01-03",
        "nan|inf|1e999|1|2",
        "1 of 3|2 of 3|3 of 3",
    ],
)
def test_names_that_are_not(names):
    assert find_spectrum(tuple(names.split("|"))) is None


def test_names_that_only_count_the_columns():
    assert spectrum_of(range(5)).is_numbering and spectrum_of(range(1, 5)).is_numbering


@pytest.mark.parametrize(
    ("positions", "breaks"),
    [
        (np.delete(np.arange(100), [40]), [40]),
        (np.r_[0:30, 90:120, 300:330], [30, 60]),
        (np.r_[0:50, 50:300:5], []),  # Another detector, with a coarser step.
        (np.round(1e7 / np.arange(4000, 10000, 16), 2), []),  # Wavenumbers as wavelengths.
        (np.round(np.arange(400, 700, 1.3)), []),
        (np.round(np.r_[400:550:1.3, 600:700:1.3]), [116]),
    ],
)
def test_gaps_in_the_axis(positions, breaks):
    assert spectrum_of(positions).breaks.tolist() == breaks


def test_points_that_are_dropped_leave_a_gap():
    spectrum = spectrum_of(np.r_[0:10, 50:60])
    left = spectrum.among([name for name in spectrum.names if name not in ("0", "4")])
    assert [left.positions[part][0] for part in left.stretches] == [1, 5, 50]
