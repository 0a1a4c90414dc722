"""What the report says differently for each task."""

from svm_desktop.export.report.tasks.classification import ClassificationReport
from svm_desktop.export.report.tasks.novelty import NoveltyReport
from svm_desktop.export.report.tasks.regression import RegressionReport
from svm_desktop.export.report.tasks.task import TaskReport
from svm_desktop.results.fit import Fit

_REPORTS: dict[str, type[TaskReport]] = {
    "classification": ClassificationReport,
    "regression": RegressionReport,
    "novelty": NoveltyReport,
}


def task_report(fit: Fit) -> TaskReport:
    return _REPORTS[fit.model.task.name](fit)
