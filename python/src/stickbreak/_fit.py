"""A fit, and what can be asked of it."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

import pandas as pd

from ._call import Call, as_table, local, texts
from ._errors import InputError
from ._program import Run
from ._rows import Rows
from ._types import By, Data, Document, Duration, File, Loss, Names, Numbers, Reading
from ._views import Figure, Summary

if TYPE_CHECKING:
    import xarray


class Fit:
    """A fitted mixture, as `stickbreak.fit` and `stickbreak.load` return it.

    It is held in memory, and can be pickled. Each method runs the command of the same name,
    and its arguments are that command's flags. Several take these:

    by, loss
        `by="component"` divides the rows by single components, and so does a `loss`.
    level
        The probability of each interval, by default 0.95.
    groups, largest
        Only these groups, or this many of the largest.
    contrast
        Two groups: answer for the first less the second.
    draws
        Give each draw's values, in place of their mean and interval.
    """

    def __init__(self, saved: bytes, run: Run, data: pd.DataFrame | Path, *, quiet: bool) -> None:
        self.quiet = quiet
        self._take(saved, run)
        self._rows = self._rows_of(data)
        if self._rows.index is None:
            self._rows = replace(self._rows, index=pd.RangeIndex(self._about["rows"]))

    def _take(self, saved: bytes, run: Run) -> None:
        self._saved, self._interrupted = saved, run.interrupted
        self._text: str = run.latest["fit"]["text"]
        self._about = run.latest["fit"]["value"]

    def __repr__(self) -> str:
        return self._text

    @property
    def converged(self) -> bool:
        """Whether the density has converged. The summary also judges the number of components."""
        return bool(self._about["converged"])

    def summary(self, *, by: By | None = None, loss: Loss | None = None, diagnostics: bool = False) -> Summary:
        """Return the findings and verdicts. `diagnostics` adds the figures behind those to the text."""
        with Call() as call:
            run = self._run(call, "summary", json=True, by=by, loss=loss, diagnostics=diagnostics)
            return Summary(json.loads(call.result.read_bytes()), run.latest["summary"]["text"])

    def clusters(self, *, by: By | None = None, loss: Loss | None = None, all: bool = False) -> pd.DataFrame:
        """Return each row's cluster, from 1, and its probability. `all` adds those of every cluster.

        The table has the index of the data. A row that was skipped has missing values.
        """
        return self._rows.aligned(self._table("clusters", by=by, loss=loss, all=all))

    def predict(
        self,
        new: Data,
        *,
        by: By | None = None,
        loss: Loss | None = None,
        all: bool = False,
        **reading: Unpack[Reading],
    ) -> pd.DataFrame:
        """Return the log density and cluster of new rows, under their index.

        `p_new` is the probability that a row is in none of the clusters. A small `p_tail` marks
        an atypical row. Columns without names are taken in the fit's order.
        """
        _check(reading)
        with Call() as call:
            path, rows = self._send(call, "new", new)
            self._run(call, "predict", path, by=by, loss=loss, all=all, **reading)
            return rows.aligned(call.table())

    def density(
        self,
        at: Data | None = None,
        *,
        grid: int | None = None,
        level: float | None = None,
        pooled: bool = False,
        draws: bool = False,
        **reading: Unpack[Reading],
    ) -> pd.DataFrame:
        """Return the density and its credible band, on a grid of `grid` cells a side, or `at` some rows.

        Rows that hold only covariates each get a grid. `pooled` puts the groups together.
        """
        options = {"grid": grid, "level": level, "pooled": pooled, "draws": draws}
        return self._table_at("density", at, reading, options)

    def estimate(
        self,
        *,
        above: Numbers | None = None,
        between: Numbers | None = None,
        quantiles: Numbers | None = None,
        zeniths: Numbers | None = None,
        leaf_types: bool = False,
        groups: Names = None,
        largest: int | None = None,
        contrast: Names = None,
        at: Data | None = None,
        level: float | None = None,
        by: By | None = None,
        loss: Loss | None = None,
        draws: bool = False,
        **reading: Unpack[Reading],
    ) -> pd.DataFrame:
        """Return each column's mean, spread, median and modes, for all the rows and for each group.

        `above`, `between` and `quantiles` add shares and quantiles. For leaf angles, `zeniths` adds the
        projection function and `leaf_types` de Wit's types. `at` holds the covariates to answer at.
        """
        options = {name: value for name, value in locals().items() if name not in ("self", "at", "reading")}
        return self._table_at("estimate", at, reading, options)

    def weights(
        self,
        *,
        contrast: Names = None,
        level: float | None = None,
        by: By | None = None,
        loss: Loss | None = None,
    ) -> pd.DataFrame:
        """Return each cluster's weight in each group. With the cluster "other", a group's sum to 1."""
        table = self._table("weights", contrast=contrast, level=level, by=by, loss=loss)
        return self._rows.with_groups(table, "group")

    def distances(
        self,
        *,
        groups: Names = None,
        largest: int | None = None,
        level: float | None = None,
        order: bool = False,
    ) -> pd.DataFrame:
        """Return the total variation between each two groups, or an `order` that keeps like ones together."""
        table = self._table("distances", groups=groups, largest=largest, level=level, order=order)
        return self._rows.with_groups(table, "group", "other")

    def components(self, *, level: float | None = None, draws: bool = False) -> pd.DataFrame:
        """Return the weight and parameters of each major component."""
        return self._table("components", level=level, draws=draws)

    def impute(self, *, level: float | None = None) -> pd.DataFrame:
        """Return an estimate of each missing or censored cell, under the index of its row."""
        return self._rows.indexed(self._table("impute", level=level))

    def simulate(self, rows: int | None = None, *, seed: int | None = None) -> pd.DataFrame:
        """Draw rows from the posterior predictive, by default as many as were fitted."""
        with Call() as call:
            call.run("simulate", rows=rows, seed=seed, **{"from": call.send_fit(self._saved)})
            return self._rows.with_groups(call.table(), self._about.get("group", ""))

    def draws(self) -> pd.DataFrame:
        """Return the draws of the number of components, the log likelihood and the concentrations."""
        return self._table("export")

    def to_arviz(self) -> "xarray.DataTree":
        """Return those draws for ArviZ, with each row's log likelihood. It needs the extra `arviz`."""
        import xarray

        with Call() as call:
            store = call.path("draws.zarr", "the draws")
            self._run(call, "export", format="zarr", output=store)
            return xarray.load_datatree(store, engine="zarr", consolidated=False)

    def plot(
        self,
        kind: str | None = None,
        *,
        group: Hashable = None,
        columns: Names = None,
        width: int | None = None,
        truth: Document | None = None,
        by: By | None = None,
        loss: Loss | None = None,
    ) -> Figure:
        """Draw one figure, by default the best for the data, `width` pixels wide.

        The kinds are density, rose, contour, octant, ternary, pairs, given, groups, estimates, overlay,
        distances, weights, clusters, coclustering, check, trace and rank. `truth` adds a known mixture.
        """
        options = {"group": group, "columns": columns, "width": width, "truth": truth, "by": by, "loss": loss}
        draw = partial(_draw, self._saved, [kind] if kind else [], options)
        return Figure(draw(None), draw)

    def report(
        self,
        output: File,
        *,
        truth: Document | None = None,
        by: By | None = None,
        loss: Loss | None = None,
    ) -> None:
        """Write one HTML page of findings, figures and methods."""
        with Call() as call:
            self._run(call, "report", output=local(output), truth=truth, by=by, loss=loss)

    def save(self, output: File, *, force: bool = False) -> None:
        """Write the fit for `stickbreak.load`, R or the command. Only `force` replaces a file."""
        with Call() as call:
            self._run(call, "save", local(output), force=force)

    def resume(
        self,
        *,
        draws: int | None = None,
        threads: int | None = None,
        max_time: Duration | None = None,
        output: File | None = None,
        checkpoint: Duration | None = None,
        force: bool = False,
    ) -> Self:
        """Continue the chains in place, to convergence or to `draws` a chain in all, and return the fit.

        The other arguments are those of `stickbreak.fit`.
        """
        if output is not None:
            self.save(output, force=force)
        with Call() as call:
            saved = call.send_fit(self._saved) if output is None else local(output)
            options = {"draws": draws, "threads": threads, "max_time": max_time, "checkpoint": checkpoint}
            run = call.run("resume", saved, no_summary=True, quiet=self.quiet, **options)
            if "fit" in run.latest:  # or it was finished already
                self._take(saved.read_bytes(), run)
        return self

    def _run(self, call: Call, command: str, *arguments: object, **options: object) -> Run:
        return call.run(command, call.send_fit(self._saved), *arguments, quiet=self.quiet, **options)

    def _table(self, command: str, **options: object) -> pd.DataFrame:
        with Call() as call:
            self._run(call, command, **options)
            return call.table()

    def _table_at(self, command: str, at: Data | None, reading: Reading, options: Mapping[str, object]) -> pd.DataFrame:
        _check(reading)
        if at is None:
            return self._rows.with_groups(self._table(command, **options, **reading), "group")
        with Call() as call:
            path, rows = self._send(call, "at", at)
            self._run(call, command, at=path, **options, **reading)
            table = call.table()
        if command == "density" and table["row"].is_unique:  # they are points, with one line each
            return rows.aligned(table, has_ids=False)
        return self._rows.with_groups(rows.indexed(table), "group")

    def _send(self, call: Call, name: str, data: Data) -> tuple[Path, Rows]:
        table, about = as_table(data), self._about
        given = about.get("given", [])
        columns, tags = about["columns"] + given, [about[role] for role in ("id", "group") if role in about]
        if isinstance(table, pd.DataFrame) and isinstance(table.columns, pd.RangeIndex):
            table = _named(name, table, columns, given)
        path = call.send_table(name, table, columns, tags)
        return path, self._rows_of(table)

    def _rows_of(self, table: pd.DataFrame | Path) -> Rows:
        return Rows.of(table, self._about.get("id"), self._about.get("group"))


def _named(name: str, table: pd.DataFrame, columns: list[str], given: list[str]) -> pd.DataFrame:
    """Name an array's columns after the fit's data and covariates, or after the covariates alone."""
    if set(columns) <= set(texts(table.columns)):  # the fit was made from an array too
        return table
    for names in columns, given:
        if len(names) == table.shape[1]:
            return table.set_axis(names, axis=1)
    raise InputError(f"`{name}` has no column names, and its width is {table.shape[1]}, but the fit has {columns}")


def _check(reading: Reading) -> None:
    if unknown := sorted(reading.keys() - Reading.__optional_keys__):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")


def _draw(saved: bytes, kind: list[str], options: Mapping[str, object], output: File | None) -> str:
    with Call() as call:
        call.run("plot", call.send_fit(saved), *kind, output=local(output) if output else "-", **options)
        return call.result.read_text(encoding="utf-8")


def load(path: File, data: Data | None = None, *, quiet: bool = False) -> Fit:
    """Open a fit that `Fit.save`, R or the command wrote.

    The file holds no index, and holds groups as text. Give the `data` that were fitted to get
    results under their index, with their own groups.
    """
    path = local(path)
    with Call() as call:
        run = call.run("open", path)
    table, about = path if data is None else as_table(data), run.latest["fit"]["value"]
    if isinstance(table, pd.DataFrame):
        surplus = len(table) - about["rows"]
        if surplus < 0 or (surplus > 0 and not about["counted"]):
            raise InputError(f"`data` has {len(table)} rows, but {path} was fitted to {about['rows']}")
    return Fit(path.read_bytes(), run, table, quiet=quiet)


def compare(fits: Mapping[str, Fit], *, quiet: bool = False) -> pd.DataFrame:
    """Rank named fits of the same data by how well they predict, best first."""
    with Call() as call:
        paths = [call.send_fit(fit._saved, name, str(i)) for i, (name, fit) in enumerate(fits.items())]
        call.run("compare", *paths, quiet=quiet)
        return call.table().set_index("fit")
