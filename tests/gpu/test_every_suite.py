"""One run of every suite in the build, on the first GPU."""

import json

import pytest
from gpu.built import SUITES
from programs import findings, warpgauge


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    path = tmp_path_factory.mktemp("every-suite") / "run.json"
    short_burn = ["--burn", "2s"] if "burn" in SUITES else []
    done = warpgauge("run", "--suite", ",".join(SUITES), *short_burn, "--out", path, expect=None)
    assert path.exists(), done.stderr
    return done, path


def test_the_run_succeeds_and_is_valid(measured):
    done, path = measured
    assert findings(path)["errors"] == []
    assert done.returncode == 0, done.stderr
    assert json.loads(path.read_text())["gpu"], "no GPU was found"


@pytest.mark.parametrize("name", SUITES)
def test_a_suite_gives_figures_and_finds_no_fault(measured, name):
    suite = json.loads(measured[1].read_text())["suites"][name]
    if suite["status"] == "skipped":
        pytest.skip(suite["reason"])
    assert suite["status"] == "ok", suite["reason"]
    assert suite["metrics"]
    assert not suite.get("faults")
