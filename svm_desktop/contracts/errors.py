"""Failures that a user can act on. Each message is one sentence that names the cause."""


class SvmError(ValueError):
    """Base of every refusal. Anything else that is raised is a fault in the program."""


class InputError(SvmError):
    """A file, table or parameter cannot be used."""


class StepError(InputError):
    """A preparation step cannot take its rows.

    `step` is its text, and `remedy` has other values for its keys that would do, if any are known.
    """

    def __init__(
        self, message: str, step: str, remedy: dict[str, float | str] | None = None
    ) -> None:
        super().__init__(message)
        self.step, self.remedy = step, remedy or {}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (str(self), self.step, self.remedy)


class KernelOverflowError(SvmError):
    """The kernel's values are too large for floating point."""


class NotSeparableError(SvmError):
    """A hard margin was asked of classes that overlap in feature space."""


class ConvergenceWarning(UserWarning):
    """A fit ended before it met the optimality conditions."""


class UnseenCategoryWarning(UserWarning):
    """A row to predict holds a word that training never saw."""


class PreparationWarning(UserWarning):
    """A preparation step could not do just what was asked, and adapted."""
