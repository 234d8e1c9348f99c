"""The model as a scikit-learn estimator."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._errors import InputError
from ._fitting import KINDS, fit
from ._types import By, Document, Duration, Names

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]


class Mixture(DensityMixin, BaseEstimator):  # type: ignore[misc]  # scikit-learn has no types
    """A Dirichlet process mixture, which finds its own number of clusters.

    It is used as `sklearn.mixture.GaussianMixture` is, and numbers clusters from 0 as that does.
    X may hold NaN. A row that holds nothing else has the label -1, and scores of NaN.

    Parameters
    ----------
    kind
        What the columns of X are.
    by
        Whether labels are clusters, or single components.
    seed, random_state
        Two names for the seed: the command's, and scikit-learn's, which also takes a RandomState.
    unit, period, resolution, na, keep, kernel, mixing, prior, expect_components
        As for `stickbreak.fit`.
    chains, warmup, draws, thin, threads, max_time, quiet
        The same.

    Attributes
    ----------
    result_
        The `Fit`, which gives the summary, figures and intervals. Its clusters are numbered from 1.
    labels_
        The cluster of each row that was fitted.
    n_clusters_
        The number of clusters.
    converged_
        Whether the density has converged.
    """

    def __init__(
        self,
        kind: Literal["angles", "directions", "parts", "circular", "axial", "values"] = "values",
        *,
        by: By = "cluster",
        unit: Literal["deg", "rad"] | None = None,
        period: float | None = None,
        resolution: float | str | Iterable[float | str] | None = None,
        na: Names = None,
        keep: Names = None,
        kernel: str | None = None,
        mixing: Literal["single", "dp"] | None = None,
        prior: Document | None = None,
        expect_components: float | None = None,
        chains: int | None = None,
        seed: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        warmup: int | None = None,
        draws: int | None = None,
        thin: int | None = None,
        threads: int | None = None,
        max_time: Duration | None = None,
        quiet: bool = True,
    ) -> None:
        self.kind, self.by, self.unit, self.period = kind, by, unit, period
        self.resolution, self.na, self.keep = resolution, na, keep
        self.kernel, self.mixing, self.prior, self.expect_components = (
            kernel,
            mixing,
            prior,
            expect_components,
        )
        self.chains, self.seed, self.random_state = chains, seed, random_state
        self.warmup, self.draws, self.thin = warmup, draws, thin
        self.threads, self.max_time, self.quiet = threads, max_time, quiet

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit the mixture. An interrupt is raised again, so that a search ends, with `result_` kept."""
        if self.kind not in KINDS:
            raise InputError(f"`kind` cannot be {self.kind!r}: give one of {', '.join(KINDS)}")
        table = self._table(X, reset=True, ensure_min_samples=2)
        options = self.get_params() | {self.kind: table.columns, "seed": self._seed()}
        for own in ("kind", "by", "random_state"):
            del options[own]
        self.result_ = fit(table, **options)
        if self.result_._interrupted:
            raise KeyboardInterrupt
        clusters = self.result_.clusters(by=self.by, all=True)
        self.labels_, self.n_clusters_ = _labels(clusters), _memberships(clusters).shape[1]
        self.converged_ = self.result_.converged
        return self

    @property
    def weights_(self) -> Floats:
        """The weight of each cluster. What they leave of 1 belongs to none."""
        return np.array([cluster["weight"]["mean"] for cluster in self._partition()])

    @property
    def means_(self) -> Floats:
        """The centre of each cluster's rows."""
        return np.array([cluster["centre"] for cluster in self._partition()])

    def fit_predict(self, X: ArrayLike, y: object = None) -> Labels:
        """Fit the mixture, and return each row's cluster."""
        return self.fit(X).labels_

    def predict(self, X: ArrayLike) -> Labels:
        """Return each row's most probable cluster."""
        return _labels(self._predict(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's probability of each cluster, given that it is in one of them.

        `result_.predict` gives the probability that it is in none.
        """
        table = self._predict(X, all=True)
        shares = _memberships(table)
        # Far from every cluster, all the probabilities round to 0.
        far = shares.sum(axis=1) == 0
        shares[far, _labels(table)[far]] = 1
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the log of each row's posterior predictive density."""
        return self._predict(X)["log_density"].to_numpy(float, copy=True)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Return the mean of those, over the rows that have one."""
        return float(np.nanmean(self.score_samples(X)))

    def sample(self, n_samples: int = 1) -> tuple[Floats, Labels]:
        """Draw rows from the posterior predictive, and return them with their most probable clusters."""
        check_is_fitted(self)
        rows = self.result_.simulate(n_samples, seed=self._seed())
        return rows.to_numpy(float, copy=True), _labels(self.result_.predict(rows, by=self.by))

    def _partition(self) -> Any:
        check_is_fitted(self)
        return self.result_.summary(by=self.by)["partition"]

    def _seed(self) -> int | None:
        if self.random_state is None:
            return self.seed
        if self.seed is not None:
            raise InputError("`seed` and `random_state` are the same thing: give only one")
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))

    def _table(self, X: ArrayLike, **checks: Any) -> pd.DataFrame:
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", **checks)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        return pd.DataFrame(values, columns=names)

    def _predict(self, X: ArrayLike, *, all: bool = False) -> pd.DataFrame:
        check_is_fitted(self)
        table = self._table(X, reset=False)
        return self.result_.predict(table, by=self.by, all=all, na=self.na, keep=self.keep)


def _labels(table: pd.DataFrame) -> Labels:
    return table["cluster"].fillna(0).to_numpy(np.int64) - 1


def _memberships(table: pd.DataFrame) -> Floats:
    return table.filter(regex=r"^p_\d+$").to_numpy(float, copy=True)
