"""Turns arguments into a request for the program, in a temporary folder."""

import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pandas as pd

from ._errors import InputError
from ._frames import label, read_frame, write_frame
from ._program import PROTOCOL, Run, can_redraw
from ._types import Data, File


def as_table(data: Data) -> pd.DataFrame | Path:
    """Return the caller's data as a data frame, or as the path of a file."""
    if isinstance(data, str | os.PathLike):
        return local(data)
    if isinstance(data, pd.DataFrame):
        return data
    # pandas would drop the names of a Polars or Arrow table's columns.
    convert = getattr(data, "to_pandas", None)
    table: Any = convert() if convert else data
    return pd.DataFrame(table)


def local(path: File) -> Path:
    """Return a path that the program cannot take for its stdin or stdout, as it would take "-"."""
    expanded = Path(path).expanduser()
    return expanded.absolute() if expanded == Path("-") else expanded


def texts(value: object) -> list[str]:
    """Return the values of an argument as the program takes them."""
    if isinstance(value, bool | np.bool_):
        return [str(value)]
    if isinstance(value, timedelta):
        return [label(value.total_seconds())]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [label(item) for item in value]
    return [] if value is None else [label(value)]


class Call:
    """One command, with the files that it reads and writes. Leaving its `with` block removes them."""

    def __init__(self) -> None:
        self._temporary = TemporaryDirectory(prefix="stickbreak-")
        self.folder = Path(self._temporary.name)
        self.result = self.folder / "result"
        self._names: dict[str, str] = {}
        self._index: pd.Index[Any] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._temporary.cleanup()

    def path(self, file: str, name: str) -> Path:
        """Return the path for a temporary file, which messages call `name`."""
        path = self.folder / file
        self._names[str(path)] = name
        return path

    def send_fit(self, saved: bytes, name: str = "the fit", file: str = "fit") -> Path:
        """Write a fit for the program to read."""
        path = self.path(file + ".sbfit", name)
        path.write_bytes(saved)
        return path

    def send_table(
        self, name: str, table: pd.DataFrame | Path, columns: Collection[str], labels: Collection[str]
    ) -> Path:
        """Write some columns of the argument `name` for the program to read, unless it is a file."""
        if isinstance(table, Path):
            return table
        present = [label(key) for key in table.columns]
        # Given them all, the program resolves first:last, or suggests the name that was meant.
        if set(columns) <= set(present):
            table = table.loc[:, [key in columns or key in labels for key in present]]
        path, self._index = self.path(name, name), table.index
        write_frame(path, table, labels)
        return path

    def run(self, command: str, *arguments: object, **options: object) -> Run:
        """Run a command. An option that is None or False is left out."""
        request = {
            "protocol": PROTOCOL,
            "language": "python",
            "live": can_redraw(),
            "command": command,
            "arguments": [str(argument) for argument in arguments],
            "options": {
                name: self._option(name, value)
                for name, value in options.items()
                if value is not None and value is not False
            },
            "names": self._names,
        }
        (self.folder / "request.json").write_text(json.dumps(request))
        run = Run(self.folder)
        try:
            run.finish(resumable=command in ("fit", "resume"))
        except InputError as error:
            raise InputError(self._with_index(str(error))) from None
        return run

    def table(self) -> pd.DataFrame:
        """Return the table that the command wrote."""
        return read_frame(self.result)

    def _option(self, name: str, value: object) -> list[str]:
        if isinstance(value, Mapping):  # in place of a JSON file
            path = self.path(name + ".json", name)
            path.write_text(json.dumps(value, default=lambda array: array.tolist()))
            return [str(path)]
        return texts(value)

    def _with_index(self, message: str) -> str:
        """Add the index of the row that a message names, since the program counts rows from 1."""
        found = re.search(r": row (\d+)\b", message)
        if not found or self._index is None or not 0 < (row := int(found[1])) <= len(self._index):
            return message
        return f"{message} (row {row} has the index {self._index[row - 1 : row].tolist()[0]!r})"
