"""The types of arguments."""

import os
from collections.abc import Hashable, Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal, TypeAlias, TypedDict

import pandas as pd
from numpy.typing import ArrayLike

File: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = pd.DataFrame | Mapping[str, ArrayLike] | ArrayLike | File
"""A data frame, what `pandas.DataFrame` makes one from, or a file that the command reads."""
Names: TypeAlias = Hashable | Iterable[Hashable]
"""One column, group or code, or several."""
Numbers: TypeAlias = float | Iterable[float]
Duration: TypeAlias = float | str | timedelta
"""Seconds, a timedelta, or a text such as "20m"."""
Document: TypeAlias = File | Mapping[str, Any]
"""A name that the program knows, a JSON file, or that file's content."""
By: TypeAlias = Literal["cluster", "component"]
Loss: TypeAlias = Literal["vi", "binder"]


class Reading(TypedDict, total=False):
    """How new rows are read. `stickbreak.fit` describes each."""

    na: Names
    keep: Names
    complete_rows: bool
    sheet: str
    encoding: str
    decimal: str
    no_header: bool
