from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    pass
