import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import stickbreak
from stickbreak import Mixture

BRIEF = Mixture(chains=1, warmup=20, draws=10)


@pytest.fixture(scope="module")
def X(birds):  # noqa: N802
    return birds[["bill", "mass"]]


@pytest.fixture(scope="module")
def mixture(X):
    return Mixture(random_state=3).fit(X)


@parametrize_with_checks([BRIEF])
@pytest.mark.filterwarnings("ignore::stickbreak.StickbreakWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::stickbreak.ConvergenceWarning")
def test_names_of_columns_are_checked():
    check_dataframe_column_names_consistency("Mixture", BRIEF)


def test_it_agrees_with_fit(birds, X, mixture):
    predicted = stickbreak.fit(X, values=X.columns, seed=3).predict(X)
    assert np.array_equal(mixture.score_samples(X), predicted["log_density"])
    assert np.array_equal(mixture.predict(X), predicted["cluster"] - 1)
    assert adjusted_rand_score(birds["large"], mixture.labels_) == 1
    assert mixture.n_clusters_ == 2
    assert mixture.weights_ == pytest.approx(np.bincount(mixture.labels_) / len(X), abs=0.02)
    assert mixture.means_ == pytest.approx(X.groupby(mixture.labels_).mean().to_numpy())


def test_probabilities_sum_to_one_even_far_away(X, mixture):
    new = X[:4].copy()
    new.iloc[0], new.iloc[1, 0] = [-1234567.8, 2345678.9], np.nan
    probabilities = mixture.predict_proba(new)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(probabilities.argmax(axis=1), mixture.predict(new))


def test_an_empty_row_has_no_cluster(X, mixture):
    new = X[:3].copy()
    new.iloc[1] = np.nan
    with pytest.warns(stickbreak.StickbreakWarning, match="Skipped 1 row"):
        labels, score = mixture.predict(new), mixture.score(new)
    assert labels.tolist() == [mixture.labels_[0], -1, mixture.labels_[2]]
    assert score == pytest.approx(mixture.score(new.dropna()))


def test_samples_are_like_the_data(X, mixture):
    rows, labels = mixture.sample(4000)
    assert rows.mean(axis=0) == pytest.approx(X.mean().to_numpy(), rel=0.02)
    assert np.median(rows[labels == 0], axis=0) == pytest.approx(mixture.means_[0], rel=0.02)


def test_it_clones_and_pickles(X, mixture):
    for copy in clone(mixture).fit(X), pickle.loads(pickle.dumps(mixture)):
        assert np.array_equal(copy.predict_proba(X), mixture.predict_proba(X))


def test_it_works_in_a_pipeline_and_in_cross_validation(birds, X):
    pipeline = make_pipeline(StandardScaler(), Mixture())
    assert adjusted_rand_score(birds["large"], pipeline.fit_predict(X)) == 1
    scores = cross_val_score(pipeline, X, cv=3, n_jobs=2)
    single = cross_val_score(pipeline.set_params(mixture__mixing="single"), X, cv=3)
    assert (scores > single).all()


def test_it_fits_angles():
    angles = 90 * np.random.default_rng(1).beta(2, 5, size=(200, 1))
    grid = np.arange(0.05, 90, 0.1)[:, None]
    assert np.exp(Mixture("angles").fit(angles).score_samples(grid)).sum() * 0.1 == pytest.approx(1, abs=0.01)
