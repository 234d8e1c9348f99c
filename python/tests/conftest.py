import io
import subprocess
import tempfile

import numpy as np
import pandas as pd
import pytest

import stickbreak


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """Every test also checks that no temporary file is left."""
    folder = tmp_path_factory.mktemp("it's a $temporary ünï folder")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.glob("stickbreak-*"))


@pytest.fixture(scope="session")
def command():
    """Runs the program as a shell user would, and returns its table."""

    def run(*arguments):
        out = subprocess.run([stickbreak.program(), *map(str, arguments)], capture_output=True, check=True)
        return pd.read_csv(io.BytesIO(out.stdout), float_precision="round_trip") if out.stdout else None

    return run


@pytest.fixture(scope="session")
def birds():
    """Two clusters at two sites, at full precision, under an index that is out of order."""
    rng = np.random.default_rng(1)
    large = rng.random(120) < np.repeat([0.2, 0.8], 60)
    return pd.DataFrame(
        {
            "bill": rng.normal(40 + 15 * large),
            "mass": rng.normal(3 + 2 * large, 0.2),
            "site": pd.Categorical(np.repeat(["south", "north"], 60), ["south", "west", "north"], ordered=True),
            "large": large,
        },
        index=pd.Index([f"bird {i}" for i in rng.permutation(120)], name="ring"),
    )


@pytest.fixture(scope="session")
def fit(birds):
    return stickbreak.fit(birds, values=["bill", "mass"], group="site", seed=3, quiet=True)
