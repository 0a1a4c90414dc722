"""The Learn page: the lessons and the teaching tools."""

from svm_desktop.views.learn.bumps.tool import BumpsTool
from svm_desktop.views.learn.classes.tool import ClassesTool
from svm_desktop.views.learn.compare.tool import CompareTool
from svm_desktop.views.learn.explain.tool import ExplainTool
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.folds.tool import FoldsTool
from svm_desktop.views.learn.forces.tool import ForcesTool
from svm_desktop.views.learn.kernel.tool import KernelTool
from svm_desktop.views.learn.lessons.authoring import LessonAuthoring
from svm_desktop.views.learn.lessons.listing import add_lessons
from svm_desktop.views.learn.lift.tool import LiftTool
from svm_desktop.views.learn.loss.tool import LossTool
from svm_desktop.views.learn.luck.tool import LuckTool
from svm_desktop.views.learn.margin.tool import MarginTool
from svm_desktop.views.learn.playback.tool import PlaybackTool
from svm_desktop.views.learn.side_view.tool import SideViewTool
from svm_desktop.views.learn.support.tool import SupportTool
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    explorer = shell.register(Explorer(shell))
    for tool in (
        MarginTool,
        SideViewTool,
        SupportTool,
        ForcesTool,
        ExplainTool,
        PlaybackTool,
        LossTool,
        LiftTool,
        KernelTool,
        BumpsTool,
        FoldsTool,
        ClassesTool,
        CompareTool,
        LuckTool,
    ):
        explorer.add(tool(shell))
    add_lessons(shell)
    shell.register(LessonAuthoring(shell))
