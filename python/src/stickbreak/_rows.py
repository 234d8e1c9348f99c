"""Lines the program's tables up with the caller's rows, and gives labels back their types."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ._frames import label


@dataclass(frozen=True)
class Rows:
    """What is remembered of a table that the caller gave."""

    index: "pd.Index[Any] | None"
    """None for a file of unknown length, whose rows go by their places, from 0."""
    ids: "pd.Series[Any] | None" = None
    groups: "pd.Series[Any] | None" = None

    @classmethod
    def of(cls, table: pd.DataFrame | Path, id: str | None, group: str | None) -> Self:
        """Remember a table's index, and copies of its id and group columns."""
        if isinstance(table, Path):
            return cls(None)
        columns = {label(key): column.copy() for key, column in table.items() if label(key) in (id, group)}
        return cls(table.index.copy(), columns.get(id or ""), columns.get(group or ""))

    def indexed(self, table: pd.DataFrame) -> pd.DataFrame:
        """Replace a table's `row`, which counts from 1, by the caller's index."""
        places = table["row"].to_numpy(int) - 1
        return table.drop(columns="row").set_axis(places if self.index is None else self.index.take(places))

    def aligned(self, table: pd.DataFrame, *, has_ids: bool = True) -> pd.DataFrame:
        """Index a table that has a line for each row used. A row that was skipped gets missing values."""
        if self.index is None:
            return self.indexed(table)
        table = table.set_index(table["row"] - 1).drop(columns="row")
        if len(table) < len(self.index):
            table = table.astype(dict.fromkeys(table.select_dtypes("integer"), "Int64"))
            table = table.reindex(range(len(self.index)))
        if self.ids is not None and has_ids:
            table[table.columns[0]] = self.ids.array
        if self.groups is not None and "group" in table:
            table["group"] = self.groups.array
        return table.set_axis(self.index)

    def with_groups(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """Replace the names of groups in some columns by the caller's own values."""
        if self.groups is None:
            return table
        groups = self.groups.dropna().drop_duplicates()
        known = {label(group): place for place, group in enumerate(groups)}
        for name in filter(table.__contains__, columns):
            lines, names = table[name].factorize()
            places = np.array([known.get(text, -1) for text in names], int)
            if (places >= 0).all():
                table[name] = groups.array.take(places[lines])
            else:  # it also has names of the program's own, such as "all"
                table[name] = np.where(places >= 0, groups.to_numpy(object)[places], names)[lines]
        return table
