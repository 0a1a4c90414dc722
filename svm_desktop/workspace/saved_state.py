"""How a document stands to its project file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.file import Contents, load_project
from svm_desktop.project.state import Project
from svm_desktop.workspace.permutations import permutation_test_in, restore_permutation_test
from svm_desktop.workspace.search import restore_searches, searches_in
from svm_desktop.workspace.workspace import Document, new_document

_KEY = "saved"


@dataclass(frozen=True)
class FileVersion:
    """A file as this window last saw it. `stamp` changes when anyone else saves it."""

    path: Path
    stamp: tuple[int, ...]

    @property
    def changed_elsewhere(self) -> bool:
        """A file that is gone can simply be written again."""
        return version_of(self.path).stamp not in (self.stamp, ())


def version_of(path: Path) -> FileVersion:
    try:
        status = path.stat()
    except OSError:
        return FileVersion(path.absolute(), ())
    return FileVersion(path.absolute(), (status.st_mtime_ns, status.st_size))


@dataclass(frozen=True)
class SavedState:
    """`contents` is the work as last saved or as first opened; None for recovered work."""

    contents: Contents | None
    file: FileVersion | None = None


def saved_state(document: Document) -> SavedState:
    """The first call, which comes as a document opens, takes it as untouched."""
    if _KEY not in document.extras:
        set_saved_state(document, SavedState(contents_of(document)))
    return document.extras[_KEY]


def set_saved_state(document: Document, state: SavedState) -> None:
    document.extras[_KEY] = state


def has_unsaved_work(document: Document) -> bool:
    """Edits, searches, kept models, shuffles and opening the final test are work."""
    saved = saved_state(document).contents
    if saved is None or saved.project is not document.history.project:
        return True
    if saved.log.of_final_test != document.log.of_final_test:
        return True
    if saved.kept is not document.kept or saved.permutation_test is not permutation_test_in(
        document
    ):
        return True
    searches = searches_in(document)[0]
    return [search.cells for search in searches] != [search.cells for search in saved.searches]


def name_of(document: Document) -> str:
    file = saved_state(document).file
    return document.history.project.source.name if file is None else file.path.name


def contents_of(document: Document) -> Contents:
    project = document.history.project
    model = _model_of(document, project)
    test = permutation_test_in(document)
    view, searches = document.own_view, searches_in(document)
    log, kept = document.log, document.kept
    return Contents(project, model, view, *searches, log, test, kept, document.page)


def _model_of(document: Document, project: Project) -> Model | None:
    """Only a model, and only a calibration, that the project's settings would give."""
    if document.trained is None:
        return None
    (trained_on, model), settings = document.trained, project.settings
    if not (trained_on.same_model(project) and model.can_decide(settings)):
        return None
    fits = settings.probability and model.settings.calibration == settings.calibration
    return replace(model, settings=settings, calibration=model.calibration if fits else None)


def read_document(path: Path, progress: Progress) -> Document:
    version = version_of(path)  # Before reading, so that a save in between counts as a change.
    contents = load_project(path, progress)
    document = new_document(contents.project, contents.view, contents.model)
    document.log, document.kept, document.page = contents.log, contents.kept, contents.page
    restore_searches(document, contents.searches, contents.searches_stale)
    restore_permutation_test(document, contents.permutation_test)
    set_saved_state(document, SavedState(contents_of(document), version))
    return document
