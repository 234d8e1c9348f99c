"""The package's exceptions and warnings."""

import inspect
import warnings
from pathlib import Path


class StickbreakError(Exception):
    """The base of this package's errors."""


class InputError(StickbreakError, ValueError):
    """The data or an argument cannot be used. The message says what to change."""


class ProgramError(StickbreakError, RuntimeError):
    """The program was not found, or failed, as it does on a full disk."""


class VersionError(ProgramError):
    """The program is not of a release that this package can use."""


class StickbreakWarning(UserWarning):
    """Something bears on the results, such as rows that were left out."""


class ConvergenceWarning(StickbreakWarning):
    """The fit needs more sampling, so its results are rough."""


def warn(message: str, category: type[Warning]) -> None:
    """Issue a warning from the line of the caller's code that led here."""
    here = Path(__file__).parent
    frame, level = inspect.currentframe(), 1
    while frame and Path(frame.f_code.co_filename).parent == here:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
