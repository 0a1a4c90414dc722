"""Random actions of several steps, which single clicks would seldom get through."""

from PySide6.QtWidgets import QLineEdit

from svm_desktop.data.editing.formulas import reference
from svm_desktop.data.generators import SHAPES
from svm_desktop.data.samples import SAMPLES
from svm_desktop.project.view import view_kinds
from svm_desktop.views.data.page import DataPage
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.preparation.panel import PreparationPanel
from tests.monkey.controls import controls_in, entries_of, menus_in, title_of
from tests.monkey.dialogs import click_entry
from tests.monkey.files import MARKUP, NOISE, SPECTRA, TABLES

CLASSES = "classification"
_FORMULAS = (
    "{0} + {1}",
    "{0} * {1} - 2",
    "{0} / {1}",
    "{0} > 1",
    "log({0})",
    "{0} ^ 400",
    "{0} / ({1} - {1})",
    "{0} +",
    "nonsense({0})",
)
_WITH_MANY_FEATURES = (f"{SPECTRA}.csv", f"{NOISE}.csv", "mixed.csv", "wide.csv")
_VALUES = ("0", "1", "0,5", "1; 2", "-1; 3", "north", "1e300", MARKUP[1])


def _controls_on(run, part):
    return [each for each in controls_in(run.shell.window) if part.isAncestorOf(each)]


def _command(run, menu_name, titles):
    """Chooses one of the menu's entries that start so, if one is switched on."""
    menu = run.shell.commands.menus[menu_name]
    named = [(title_of(e), e) for e in entries_of(menu) if title_of(e).startswith(titles)]
    if named:
        menu.popup(run.shell.window.pos())
        click_entry(menu, run.user.pick(named))
        run.catch_up()


def mend_the_table(run):
    user, page = run.user, run.shell.feature(DataPage)
    run.shell.pages.show("data")
    run.catch_up()
    user.click(page.columns.view, user.random_point(page.columns.view))
    _command(run, "Data", ("Add a col", "Cut", "Rename", "Declare", "Keep", "Join", "Append"))
    if (form := page.form) is None:
        return
    columns = list(run.shell.workspace.project.table.columns)
    for control in _controls_on(run, form):
        if page.form is not form or control in (form.accept, form.cancel):
            continue
        if control.accessibleName() == "Formula":
            names = map(reference, user.random.choices(columns, k=2))
            control.setFocus()
            user.type(user.random.choice(_FORMULAS).format(*names), finish=False)
        elif isinstance(control, QLineEdit) and (not control.text() or user.chance(0.2)):
            control.setFocus()
            user.type(user.random.choice([*_VALUES, *columns[:1]]), finish=False)
        elif user.chance(0.4):
            user.use(control)
        run.catch_up()
    if page.form is form and user.chance(0.85):
        user.use(form.accept)


def prepare_the_features(run):
    panel = run.shell.feature(PreparationPanel)
    if not panel.isVisible():
        run.shell.pages.show("model")
    if not panel.add.isVisible():  # Two features are offered no steps.
        run.shell.documents.open_file(run.folder / run.user.random.choice(_WITH_MANY_FEATURES))
        run.catch_up()
    if panel.add.isVisible() and (not panel.rows or run.user.chance(0.4)):
        run.user.use(panel.add)
    for _ in range(2):
        run.catch_up()
        run.user.use_one_of(_controls_on(run, panel))


def work_on_spectra(run):
    shell, user = run.shell, run.user
    if not shell.workspace.project.source.name.startswith(SPECTRA):
        shell.documents.open_file(run.folder / f"{SPECTRA}.csv")
    shell.pages.show("model")
    run.catch_up()
    if "spectra" in view_kinds(shell.workspace.project):
        shell.workspace.set_view(kind="spectra")
    for _ in range(3):
        run.catch_up()
        if (plot := shell.pages.stand_in) is None:
            return
        if user.chance(0.5):
            user.drag(plot)
        else:
            user.use_one_of(_controls_on(run, plot.parentWidget()))


def search_automatically(run):
    _command(run, "Model", ("Auto",))
    for _ in range(2):
        run.user.use_one_of(_controls_on(run, run.shell.pages.current.widget or run.shell.window))
        run.catch_up()


def shuffle_the_labels(run):
    page = run.shell.feature(EvaluatePage)
    run.shell.pages.show("evaluate")
    if page.tabs.isTabVisible(page.tabs.indexOf(page.permutation)):
        page.tabs.setCurrentWidget(page.permutation)
        pane = page.permutation.content
        run.catch_up()
        if pane.count.isEnabled():
            pane.count.setFocus()
            run.user.type("20", finish=False)
            run.user.press("Return")
        run.user.use(pane.button)


def change_the_task(run):
    switch = run.shell.panels.data.switch
    if not switch.task.isVisible():
        run.shell.pages.show("model")
    for box in (switch.task, switch.normal):
        if box.isVisible():
            run.user.use(box)
            run.catch_up()


def open_another_task(run):
    titles = [each.title for each in (*SAMPLES.values(), *SHAPES.values()) if each.task != CLASSES]
    if run.user.chance(0.5):
        name = run.user.random.choice([name for name in TABLES if name.startswith("a ")])
        run.user.log.append(name)
        run.shell.documents.open_file(run.folder / f"{name}.csv")
        return
    menu = menus_in(run.shell.window)["File", "Samples"]
    menu.popup(run.shell.window.pos())
    named = [(title_of(each), each) for each in entries_of(menu)]
    wanted = (*titles, "Blank canvas for")
    click_entry(menu, run.user.pick([each for each in named if each[0].startswith(wanted)]))


def weigh_the_rows(run):
    """By a column that can serve, which few of those picked at random could."""
    project, columns = run.shell.workspace.project, run.shell.feature(DataPage).columns
    numbers = project.table.select_dtypes("number")
    fit = [name for name in numbers if name != project.roles.label and (numbers[name] >= 0).all()]
    if not fit:
        run.shell.documents.open_file(run.folder / "weights.csv")
        return
    run.shell.pages.show("data")
    run.catch_up()
    if columns.isVisible() and run.shell.workspace.project.table is project.table:
        columns.go_to(run.user.random.choice(fit))
        columns.menu.popup(run.shell.window.pos())
        named = [(title_of(each), each) for each in entries_of(columns.menu)]
        click_entry(columns.menu, run.user.pick([e for e in named if e[0].startswith("Weigh")]))


ANALYSING_ACTIONS = {
    change_the_task: 5,
    open_another_task: 5,
    weigh_the_rows: 2,
    mend_the_table: 8,
    prepare_the_features: 7,
    work_on_spectra: 3,
    search_automatically: 2,
    shuffle_the_labels: 3,
}
