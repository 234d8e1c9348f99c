import os
import pickle
import signal
import subprocess
import sys
import time
from datetime import timedelta

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import stickbreak

posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and scripts")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one of `angles`, `directions`"),
        ({"values": "bil"}, r'^data: there is no column "bil" \(the nearest is "bill"\)'),
        ({"values": "large"}, r'"False" is a logical value.* \(row 1 has the index \'bird \d+\'\)$'),
        ({"circular": "mass"}, '`unit="deg"`'),
        ({"values": "bill", "parts": "mass"}, "^`parts` and `values` each"),
        ({"values": "bill", "group": ["a", "b"] * 60}, "^`group` takes one name"),
        ({"values": "bill", "chains": 0}, "^`chains` cannot be"),
        ({"values": "bill", "expect_components": 0}, "^`expect_components=0`"),
    ],
)
def test_errors_name_arguments(birds, options, message):
    with pytest.raises(ValueError, match=message) as error:
        stickbreak.fit(birds, **options)
    assert error.type is stickbreak.InputError
    assert "--" not in str(error.value)


def test_a_misspelt_argument_is_a_type_error(birds, fit):
    with pytest.raises(TypeError, match="'levl'"):
        fit.density(levl=0.5)
    with pytest.raises(TypeError, match="'kep'"):
        fit.predict(birds, kep=1)


def test_an_unconverged_fit_warns_and_resumes(birds, tmp_path):
    with pytest.warns(stickbreak.ConvergenceWarning, match=r"`fit.resume\(\)`"):
        fit = stickbreak.fit(birds, values="bill", draws=5)
    assert not fit.converged
    for use in fit.clusters, fit.plot:
        with pytest.warns(stickbreak.ConvergenceWarning, match="^the fit has not converged"):
            use()
    fit.resume(draws=1500, output=tmp_path / "a.sbfit")
    assert_frame_equal(fit.draws(), stickbreak.fit(birds, values="bill", draws=1500).draws())
    assert stickbreak.load(tmp_path / "a.sbfit").converged


@pytest.mark.parametrize("redraws", [False, True])
@pytest.mark.filterwarnings("ignore::stickbreak.StickbreakWarning")
def test_progress_shows_unless_quiet(birds, capsys, monkeypatch, redraws):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: redraws)
    endless = {"values": "bill", "draws": 1000, "thin": 10_000, "max_time": timedelta(seconds=1.5)}
    stickbreak.fit(birds, **endless)
    shown = capsys.readouterr().err
    assert "Sampling after" in shown
    assert shown.endswith("\r" if redraws else "\n")
    stickbreak.fit(birds, **endless, quiet=True)
    assert capsys.readouterr().err == ""


ENDLESS = """
import pickle, sys, numpy, stickbreak
X, options = numpy.random.default_rng(1).normal(size=(99, 1)), dict(draws=1000, thin=10_000, quiet=False)
if sys.argv[1] == "fit":
    fit = stickbreak.fit(X, **options)
else:
    try:
        (mixture := stickbreak.Mixture(**options)).fit(X)
    except KeyboardInterrupt:
        fit = mixture.result_
pickle.dump(fit, sys.stdout.buffer)
"""


def start_endless(way):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        [sys.executable, "-c", ENDLESS, way],
        stdout=pipe,
        stderr=pipe,
        env=environment,
        start_new_session=True,
    )
    assert any(b"sweep" in line for line in process.stderr)
    return process


@posix
@pytest.mark.parametrize(("way", "send"), [("fit", "kill"), ("fit", "killpg"), ("mixture", "kill")])
def test_an_interrupt_keeps_the_fit(way, send):
    process = start_endless(way)
    getattr(os, send)(process.pid, signal.SIGINT)  # a terminal sends it to the whole group
    kept, said = process.communicate(timeout=60)
    assert b"ConvergenceWarning: interrupted" in said
    with pytest.warns(stickbreak.ConvergenceWarning):
        assert np.isfinite(pickle.loads(kept).clusters()["probability"]).sum() == 99


@posix
def test_a_killed_caller_leaves_nothing_behind(scratch):
    process = start_endless("fit")
    assert list(scratch.iterdir())
    process.kill()
    process.communicate()
    deadline = time.monotonic() + 60
    while list(scratch.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(scratch.iterdir())


@posix
@pytest.mark.parametrize(
    ("script", "error", "message"),
    [
        ("echo stickbreak version v0.0.1", stickbreak.VersionError, "wrong version.*v0.0.1"),
        (
            """echo '{"kind":"started","text":""}'; echo oh >&2; exit 9""",
            stickbreak.ProgramError,
            "status 9. oh",
        ),
        (None, stickbreak.ProgramError, "STICKBREAK_BIN is .* not a program"),
    ],
)
def test_a_wrong_program_is_named(birds, tmp_path, monkeypatch, script, error, message):
    program = tmp_path / "other"
    if script:
        program.write_text("#!/bin/sh\n" + script)
        program.chmod(0o700)
    monkeypatch.setenv("STICKBREAK_BIN", str(program))
    with pytest.raises(error, match=message):
        stickbreak.fit(birds, values="bill")


def test_a_program_of_another_protocol_is_named(birds, monkeypatch):
    monkeypatch.setattr("stickbreak._call.PROTOCOL", 0)
    with pytest.raises(stickbreak.VersionError, match="calls itself 'stickbreak version"):
        stickbreak.fit(birds, values="bill")
