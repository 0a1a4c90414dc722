"""The basic commands: the File, Edit and View menus, the mouse tools, the lock and Train."""

from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.workbench.edit_menu import EditMenu
from svm_desktop.views.workbench.file_menu import FileMenu
from svm_desktop.views.workbench.solver_details import SolverDetails
from svm_desktop.views.workbench.table_lock import TableLock
from svm_desktop.views.workbench.toolbox import Toolbox
from svm_desktop.views.workbench.training_status import TrainingStatus
from svm_desktop.views.workbench.view_menu import ViewMenu


def install(shell: Shell) -> None:
    for feature in (
        FileMenu,
        Toolbox,
        EditMenu,
        TableLock,
        ViewMenu,
        TrainingStatus,
        SolverDetails,
    ):
        shell.register(feature(shell))
