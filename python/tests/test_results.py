import json
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import stickbreak


@pytest.fixture(scope="module")
def files(birds, command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("command")
    data, saved = folder / "birds.csv", folder / "birds.sbfit"
    birds.to_csv(data)
    command("fit", data, "--values=bill,mass", "--group=site", "--seed=3", "--no-summary", "-o", saved)
    return data, saved


@pytest.mark.parametrize(
    ("method", "options", "line"),
    [
        ("clusters", {"all": True}, "clusters FIT --all"),
        ("clusters", {"loss": "binder"}, "clusters FIT --loss binder"),
        ("predict", {"new": ..., "all": True}, "predict FIT DATA --all"),
        ("density", {"grid": 9, "level": 0.8}, "density FIT --grid 9 --level 0.8"),
        ("density", {"at": ...}, "density FIT --at DATA"),
        ("weights", {}, "weights FIT"),
        ("estimate", {"quantiles": [0.1, 1 / 3]}, "estimate FIT --quantiles 0.1,0.3333333333333333"),
        ("estimate", {"contrast": ["north", "south"]}, "estimate FIT --contrast north,south"),
        ("distances", {}, "distances FIT"),
        ("components", {}, "components FIT"),
        ("simulate", {"rows": 5, "seed": 2}, "simulate --from FIT -n 5 --seed 2"),
        ("draws", {}, "export FIT"),
    ],
)
@pytest.mark.filterwarnings("ignore:On this grid")
def test_tables_are_the_commands_to_the_last_digit(birds, fit, files, command, method, options, line):
    want = command(*({"DATA": files[0], "FIT": files[1]}.get(word, word) for word in line.split()))
    got = getattr(fit, method)(**{name: birds if value is ... else value for name, value in options.items()})
    want = want.drop(columns="row", errors="ignore")
    assert list(got.columns) == list(want.columns)
    assert got.to_numpy().tolist() == want.to_numpy().tolist()


def test_the_summary_is_the_commands_with_advice_for_python(fit, files):
    want = json.loads(subprocess.check_output([stickbreak.program(), "summary", files[1], "--json"]))
    summary = fit.summary()
    assert summary["partition"] == want["partition"]
    assert "The data form 2 clusters." in str(summary)
    assert "`fit.weights()`" in str(summary)
    assert "--" not in str(summary)
    assert fit.converged
    assert "The density has converged" in repr(fit)


def test_a_file_or_an_array_gives_what_its_frame_does(birds, fit, files):
    from_file = stickbreak.fit(files[0], values="bill:mass", group="site", seed=3)
    assert from_file.clusters()["probability"].to_dict() == dict(enumerate(fit.clusters()["probability"]))
    array = birds[["bill", "mass"]].to_numpy()
    from_frame = stickbreak.fit(birds, values="bill:mass")
    for either in stickbreak.fit(array), from_frame:
        assert_frame_equal(either.predict(array), from_frame.predict(birds).reset_index(drop=True))
    with pytest.raises(stickbreak.InputError, match="`new` has no column names, and its width is 1"):
        fit.predict([1, 2])


def test_a_fit_is_saved_and_pickled_whole(birds, fit, files, tmp_path):
    path = tmp_path / "-a b; $(x).sbfit"
    fit.save(path)
    for copy in (
        pickle.loads(pickle.dumps(fit)),
        stickbreak.load(path, birds),
        stickbreak.load(files[1], birds),
    ):
        assert_frame_equal(copy.clusters(), fit.clusters(), check_exact=True)
    assert stickbreak.load(path).clusters().index.equals(pd.RangeIndex(len(birds)))
    with pytest.raises(stickbreak.InputError, match="`data` has 119 rows"):
        stickbreak.load(path, birds[1:])


def test_no_file_is_replaced_unless_forced(birds, fit, tmp_path):
    path = tmp_path / "thesis"
    path.write_text("years of work")
    for write in fit.save, lambda output: stickbreak.fit(birds, values="bill", output=output):
        with pytest.raises(stickbreak.InputError, match="replace it with `force`"):
            write(path)
    assert path.read_text() == "years of work"
    fit.save(path, force=True)
    assert stickbreak.load(path).converged


def test_figures_show_and_save(fit, tmp_path):
    figure = fit.plot("density", group="north")
    assert figure._repr_svg_() != fit.plot("density")._repr_svg_()
    for name, start in {"a.svg": figure.svg.encode(), "a.png": b"\x89PNG", "a.pdf": b"%PDF"}.items():
        figure.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    fit.report(tmp_path / "a.html")
    assert "The data form 2 clusters." in (tmp_path / "a.html").read_text()


def test_arviz_takes_the_draws(fit):
    import arviz

    draws = fit.to_arviz()
    assert np.array_equal(draws.posterior["log_lik"].to_numpy().ravel(), fit.draws()["log_lik"])
    assert arviz.loo(draws).elpd == pytest.approx(fit.summary()["lpml"], abs=1)


def test_fits_are_compared_by_name(birds):
    fits = {mixing: stickbreak.fit(birds, values="bill", mixing=mixing) for mixing in ("single", "dp")}
    assert list(stickbreak.compare(fits).index) == ["dp", "single"]


def test_a_prior_can_be_a_dictionary(birds):
    fit = stickbreak.fit(birds, values="bill", prior={"concentration": {"M": {"fixed": np.float32(0.25)}}})
    assert fit.summary()["concentration"]["M"]["mean"] == 0.25
