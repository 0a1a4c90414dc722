"""Results that the window already holds, so that an export need not compute them again."""

from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.scores import Scores
from svm_desktop.workspace.search import Searches


def known_evaluation(shell: Shell, fit: Fit) -> Evaluation | None:
    """None while the window is still scoring, or has yet to nest the search."""
    known = shell.feature(Scores).current
    return known if known is not None and known.fit is fit and not known.optimistic else None


def known_searches(shell: Shell) -> tuple[SearchResult, ...]:
    searches = Searches.of(shell.workspace)
    return tuple(result for result in searches.results if not searches.outdated_by(result))
