import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.resources import manual_folder
from svm_desktop.contracts.steps import STEPS, parse_step
from tests.spectra_cases import every_step


def test_settings_hold_each_step_in_full_and_in_the_order_in_which_it_runs():
    typed = ["select", " Savgol : derivative = 2 ", "pca:components=3.0", "crop:low=1e3", "snv:"]
    assert Settings(steps=typed).steps == (
        "savgol:window=15,order=2,derivative=2",
        "crop:low=1000",
        "snv",
        "select:k=20,by=ftest",
        "pca:components=3",
    )
    assert Settings(steps="snv") == Settings(steps=("snv",))


@pytest.mark.parametrize("text", list(every_step()))
def test_a_step_reads_back_and_has_its_words(text):
    step = parse_step(text)
    assert step.text == text and step.summary and step.sentence.endswith(".")


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("svn", "no step “svn”; did you mean “snv”"),
        ("normalize", "did you mean “normalise”"),
        ("zzz", "the steps are crop, cut"),
        ("savgol:windw=5", "no key “windw”; did you mean “window”"),
        ("snv:k=1", "takes none"),
        ("select:20", "like select:k=20"),
        ("log:offset=0,5", "a point in decimals"),
        ("select:k=0", "k must be a whole number from 1"),
        ("select:k=2.5", "not 2.5"),
        ("select:k=", "k must be"),
        ("select:k=1,k=2", "twice"),
        ("select:by=chi2", "one of “ftest” and “rfe”"),
        ("log:offset=inf", "a finite number"),
        ("baseline:smoothness=-1", "above 0"),
        ("crop", "needs a range"),
        ("crop:low=1800,high=900", "swap"),
        ("savgol:window=3,order=3", "longer than the order"),
        ("savgol:order=1,derivative=2", "raise the order to 2"),
        ([("snv", {})], "must be a text"),
        (5, "must be a text"),
        (["snv"] * 21, "at most 20"),
    ],
)
def test_a_wrong_step_is_refused_with_a_remedy(steps, words):
    with pytest.raises(InputError, match=words):
        Settings(steps=steps)


def test_the_manual_gives_every_step_with_its_defaults():
    manual = (manual_folder() / "preparation-steps.md").read_text(encoding="utf-8")
    for name, kind in STEPS.items():
        is_open = any(key.default is None for key in kind.keys.values())
        keys = ",".join(f"{key}=" for key in kind.keys)
        assert f"`{f'{name}:{keys}' if is_open else parse_step(name).text}`" in manual
