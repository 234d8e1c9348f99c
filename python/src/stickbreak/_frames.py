"""Data frames to and from the program. internal/table/frame.go, in the Go source, gives the format."""

import json
from collections.abc import Collection
from datetime import datetime, time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype

MAGIC = b"stickbreak frame\n"
FLOAT = "<f8"


def label(value: object) -> str:
    """Return the text by which the program knows a value.

    A value keeps its text when its type changes, as when a gap turns a column of years into floats.
    """
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time():
        return str(value.date())
    return str(value)


def write_frame(path: Path, frame: pd.DataFrame, labels: Collection[str]) -> None:
    """Write a frame. The columns named in `labels` are written as text, even if they hold numbers."""
    columns: list[dict[str, Any]] = []
    values = []
    for key, column in frame.items():
        name = label(key)
        if name not in labels and (is_float_dtype(column) or is_integer_dtype(column)):
            columns.append({"name": name, "type": "number"})
            values.append(column.to_numpy(FLOAT, na_value=np.nan))
            continue
        try:
            places, levels = column.factorize()
        except TypeError:  # it holds lists, or the like
            places, levels = column.astype(str).factorize()
        columns.append({"name": name, "type": "text", "levels": [label(level) for level in levels]})
        values.append(np.where(places < 0, np.nan, places).astype(FLOAT))
    with path.open("wb") as file:
        file.write(MAGIC + json.dumps({"rows": len(frame), "columns": columns}).encode() + b"\n")
        for numbers in values:
            file.write(numbers.tobytes())


def read_frame(path: Path) -> pd.DataFrame:
    """Read a frame."""
    with path.open("rb") as file:
        file.readline()
        header = json.loads(file.readline())
        values = np.frombuffer(file.read(), FLOAT).reshape(len(header["columns"]), header["rows"])
    table: dict[str, Any] = {}
    for column, numbers in zip(header["columns"], values, strict=True):
        if column["type"] == "text":
            table[column["name"]] = np.array(column["levels"], object)[numbers.astype(int)]
        elif column["type"] == "integer":
            table[column["name"]] = pd.Series(numbers).astype("Int64" if np.isnan(numbers).any() else "int64")
        else:
            table[column["name"]] = numbers
    return pd.DataFrame(table)
