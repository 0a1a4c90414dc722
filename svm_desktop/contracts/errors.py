"""Failures that a user can act on. Each message is one sentence that names the cause."""


class SvmError(ValueError):
    """Base of every refusal. Anything else that is raised is a fault in the program."""


class InputError(SvmError):
    """A file, table or parameter cannot be used."""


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
