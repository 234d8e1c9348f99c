"""Bayesian nonparametric mixtures for angles, compositions and measurements.

`fit` takes a data frame and returns a `Fit`, whose methods give tables and figures.
`Mixture` is the same model as a scikit-learn estimator.
"""

from typing import TYPE_CHECKING

from ._errors import (
    ConvergenceWarning,
    InputError,
    ProgramError,
    StickbreakError,
    StickbreakWarning,
    VersionError,
)
from ._fit import Fit, compare, load
from ._fitting import fit
from ._program import program
from ._views import Figure, Summary

if TYPE_CHECKING:
    from ._mixture import Mixture as Mixture

__all__ = [
    "ConvergenceWarning",
    "Figure",
    "Fit",
    "InputError",
    "ProgramError",
    "StickbreakError",
    "StickbreakWarning",
    "Summary",
    "VersionError",
    "compare",
    "fit",
    "load",
    "program",
]


def __getattr__(name: str) -> type:
    # scikit-learn is optional, and takes a second to import.
    if name != "Mixture":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from ._mixture import Mixture
    except ImportError as error:
        raise ImportError("stickbreak.Mixture needs scikit-learn 1.6 or later: install it") from error
    return Mixture
