"""Makes a fit."""

from collections.abc import Hashable, Iterable
from typing import Literal

import numpy as np
import pandas as pd

from ._call import Call, as_table, local, texts
from ._fit import Fit
from ._types import Data, Document, Duration, File, Names

KINDS = ("angles", "directions", "parts", "circular", "axial", "values")
LABELS = ("group", "id", "labels")


def fit(
    data: Data,
    *,
    angles: Names = None,
    directions: Names = None,
    parts: Names = None,
    circular: Names = None,
    axial: Names = None,
    values: Names = None,
    unit: Literal["deg", "rad"] | None = None,
    period: float | None = None,
    group: Hashable = None,
    given: Names = None,
    id: Hashable = None,
    count: Hashable = None,
    labels: Hashable = None,
    resolution: float | str | Iterable[float | str] | None = None,
    na: Names = None,
    keep: Names = None,
    complete_rows: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    no_header: bool = False,
    kernel: str | None = None,
    mixing: Literal["single", "dp", "hdp"] | None = None,
    prior: Document | None = None,
    expect_components: float | None = None,
    sampler: Literal["default", "paper"] | None = None,
    chains: int | None = None,
    seed: int | None = None,
    warmup: int | None = None,
    draws: int | None = None,
    thin: int | None = None,
    threads: int | None = None,
    max_time: Duration | None = None,
    output: File | None = None,
    checkpoint: Duration | None = None,
    force: bool = False,
    quiet: bool = False,
) -> Fit:
    """Fit a mixture. The arguments are the flags of `stickbreak fit`, and None leaves one at its default.

    The chains run until they converge. An interrupt stops them, and the fit so far is returned
    with a `ConvergenceWarning`. `Fit.resume` continues it.

    Parameters
    ----------
    data
        A data frame, an array or the path of a file. An array's columns are named 0, 1 and so on,
        and are all `values` unless you say otherwise.
    angles, directions, parts, circular, axial, values
        Exactly one names the columns to fit: angles from 0° to 90°, non-negative coordinates, the parts
        of a composition, one angle of period 360° or of 180°, or real measurements.
    unit, period
        The unit of angles, or one full turn in it, such as 24 for hours.
    group
        The column of groups, which share components in their own proportions.
    given
        Numeric covariates, on which the density is to depend.
    id, count, labels
        The columns of each row's name, of how often it occurred, and of known classes to compare with.
    resolution
        The step to which values were rounded, for all columns or for each. 0 means exact.
    na, keep
        Further codes for a missing value, and values that are real though they look like a code.
    complete_rows
        Skip every row that has a missing value.
    sheet, encoding, decimal, no_header
        For a file: its worksheet, encoding and decimal mark, and whether its first row is data.
    kernel, mixing, sampler
        The shape of a component, the kind of mixture, and the algorithm.
    prior
        "default", "paper", a JSON file, or a dictionary with that file's content.
    expect_components
        Sets the concentration's prior so that about this many components are expected.
    chains, seed, warmup, draws, thin, threads
        `draws` is for each chain, and turns automatic stopping off. `threads` never changes the draws.
    max_time
        Stop after this long: seconds, a timedelta, or a text such as "20m".
    output, checkpoint, force
        Also save the fit to this file, about this often while it runs, even if the file exists.
    quiet
        Show no progress or notes, here or in the fit's methods.

    Examples
    --------
    >>> fit = stickbreak.fit(leaves, angles="angle_deg", group="species")
    >>> leaves["cluster"] = fit.clusters()["cluster"]
    """
    options = {name: value for name, value in locals().items() if name != "data"}
    table = as_table(data)
    unnamed = isinstance(data, np.ndarray) and all(options[kind] is None for kind in KINDS)
    if unnamed and isinstance(table, pd.DataFrame):
        options["values"] = table.columns
    tags = [name for role in LABELS for name in texts(options[role])]
    columns = [name for role in (*KINDS, "given", "count") for name in texts(options[role])]
    with Call() as call:
        source = call.send_table("data", table, columns + tags, tags)
        saved = call.path("fit.sbfit", "the fit") if output is None else local(output)
        run = call.run("fit", source, **options | {"output": saved, "no_summary": True})
        return Fit(saved.read_bytes(), run, table, quiet=quiet)
