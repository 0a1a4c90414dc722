"""The experiments on noise and the forest, as tools outside a lesson."""

import pytest

from svm_desktop.contracts.errors import InputError
from tests.workflows.actions import open_tool, press


def test_the_experiments_run_on_any_project_and_restore_their_state(app):
    app.sample("Wave")
    tool = open_tool(app, "Flattering scores")
    first = tool.options()
    app.click_tab(tool.tabs, "Copies")
    press(app, "Keep copies in one fold")
    before = dict(tool.facts)
    assert before["claimed"] > before["honest"] + 0.3 and tool.second.isVisible()
    assert list(tool.scores.numbers().mean()) == pytest.approx(
        [100 * before["claimed"], 100 * before["honest"]]
    )
    state = tool.options()
    press(app, "New noise")
    assert tool.facts["honest"] != before["honest"]
    tool.reset()
    assert tool.options() == first
    for name, value in state.items():
        tool.set_option(name, value)
    app.settle()
    assert tool.facts == before
    for name, value in (("amount", 7), ("points", "many"), ("seed", 0.5), ("cure", 1)):
        with pytest.raises(InputError, match=name):
            tool.set_option(name, value)


def test_compare_adds_a_forest_and_restores_its_state(app):
    tool = open_tool(app, "Compare")
    first = tool.options()
    assert not tool.trees.isVisible() and len(tool.cards["generative"].outline_layer.outlines) == 4
    press(app, "Keep this model")
    app.click(tool.boxes["forest"])
    app.wait(tool.trees.isVisible)
    app.choose(tool.trees, "1 tree")
    app.settle()
    state, facts = tool.options(), dict(tool.facts)
    assert len(tool.maps.shown) == 5 and "boxes" in tool.cards["forest"].subtitle.text()
    assert app.window.width() == 1280
    tool.reset()
    assert tool.options() == first
    for name, value in state.items():
        tool.set_option(name, value)
    app.settle()
    assert all(tool.facts[name] == facts[name] for name in ("pinned", "trees", "forest_accuracy"))
    with pytest.raises(InputError, match="trees"):
        tool.set_option("trees", 7)
