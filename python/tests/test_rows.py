from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_series_equal

import stickbreak
from stickbreak._frames import read_frame, write_frame

pytestmark = pytest.mark.filterwarnings("ignore::stickbreak.ConvergenceWarning")
BRIEF = {"chains": 1, "warmup": 20, "draws": 10}


def test_results_follow_the_index(birds, fit):
    assert (fit.clusters()["cluster"].groupby(birds["large"]).nunique() == 1).all()
    assert_series_equal(fit.clusters()["group"], birds["site"], check_names=False)
    assert fit.weights()["group"].dtype == birds["site"].dtype
    new = birds.iloc[[5, 3, 5]].set_index("large", append=True)
    predicted = fit.predict(new)
    assert predicted.index.equals(new.index)
    assert predicted["cluster"].tolist() == fit.clusters()["cluster"].iloc[[5, 3, 5]].tolist()


def test_a_skipped_row_keeps_its_place(birds):
    gappy = birds.astype({"bill": "Float64"}).assign(row=pd.date_range("2020-01-01", periods=len(birds)))
    gappy.loc[gappy.index[[1, 2]], "bill"] = pd.NA
    gappy.loc[gappy.index[2], "mass"] = np.nan
    gappy.loc[gappy.index[-1], "site"] = np.nan
    with pytest.warns(stickbreak.StickbreakWarning, match="Skipped 2 rows") as warned:
        fit = stickbreak.fit(gappy, values=["bill", "mass"], group="site", id="row", **BRIEF)
    assert warned[0].filename == __file__
    with pytest.warns(stickbreak.StickbreakWarning, match="Skipped 2 rows"):
        tables = fit.clusters(), fit.predict(gappy)
    for table in tables:
        assert list(table.index[table["cluster"].isna()]) == list(gappy.index[[2, -1]])
        assert_series_equal(table["data_row"], gappy["row"], check_names=False)
    assert fit.impute()["column"].to_dict() == {gappy.index[1]: "bill"}
    with pytest.warns(stickbreak.StickbreakWarning, match="Skipped 2 rows"):
        assert fit.density(gappy[:5])["density"].isna().tolist() == [False, True, True, False, False]


@pytest.mark.parametrize(
    "groups",
    [
        [
            "NA",
            "nan",
            "#N/A",
            "Total",
            "all",
            "=1+1",
            "'=1+1",
            " a",
            "a",
            '"',
            "a,b",
            "a\r\nb",
            "é",
            "e\u0301",
        ],
        ["$(touch x)", "--seed", "🐧", "007", "7"],
        [2007, 2**60 + 1, 2**60],
        [0.1 + 0.2, 0.3, 1e5],
        [True, False],
        [date(2020, 1, 2), date(2020, 2, 1)],
        pd.to_datetime(["2020-01-01 00:00:00.0", "2020-01-01 00:00:00.5"]),
        pd.date_range("2020-10-25", periods=4, freq="h", tz="Europe/London"),
        pd.cut([1, 5], 2),
    ],
)
def test_any_group_comes_back_as_it_was(birds, groups):
    groups = pd.Series(groups)
    name, column = '=a "b", c\n', "-x, y"
    data = pd.DataFrame({column: birds["bill"].to_numpy(), name: groups.take(np.arange(120) % len(groups)).array})
    fit = stickbreak.fit(data, values=column, group=name, **BRIEF)
    assert_series_equal(fit.weights()["group"].drop_duplicates().reset_index(drop=True), groups, check_names=False)
    assert set(fit.simulate(500)[name]) == set(groups)
    assert_series_equal(fit.predict(data)["group"], data[name], check_names=False)
    for group in groups:
        chosen = fit.estimate(groups=[group])
        assert set(chosen["group"]) == {group}
        assert set(chosen["column"]) == {column}


def test_a_group_is_known_in_another_type(birds):
    years = birds.assign(year=np.repeat([2007, 2008], 60))
    fit = stickbreak.fit(years, values="bill", group="year", **BRIEF)
    assert fit.predict(years.astype({"year": float}))["log_density"].equals(fit.predict(years)["log_density"])
    with pytest.warns(stickbreak.StickbreakWarning, match="has not seen"):
        fit.predict(years.assign(year=2009))


def test_answers_at_covariates_have_their_index(birds):
    fit = stickbreak.fit(birds, values="bill", given="mass", **BRIEF)
    at = pd.DataFrame({"mass": [3.0, 5.0]}, index=["small", "large"])
    means = fit.estimate(at=at).query("quantity == 'mean'")["estimate"]
    assert means.to_dict() == pytest.approx({"small": 40, "large": 55}, abs=1)
    assert fit.density(at, grid=200).index.value_counts().to_dict() == {"small": 200, "large": 200}


def test_text_is_read_as_the_command_reads_it(birds):
    data = birds.assign(bill=["<39" if x < 39 else x for x in birds["bill"]], notes=[[]] * len(birds))
    imputed = stickbreak.fit(data, values="bill:mass", **BRIEF).impute()
    assert list(imputed.index) == list(birds.index[birds["bill"] < 39])


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.floats(), st.text(st.characters(min_codepoint=1, max_codepoint=0xD7FF))), min_size=1))
def test_a_frame_reads_back(tmp_path_factory, rows):
    path, frame = tmp_path_factory.getbasetemp() / "frame", pd.DataFrame(rows, columns=["x", "text"])
    write_frame(path, frame, [])
    assert read_frame(path).equals(frame)
