import json

import pytest

from programs import warpgauge
from runs import RECORDED, Run
from verdicts import check, folder  # noqa: F401


@pytest.fixture(scope="session")
def recorded():
    """The report of the recorded run, from which tests take its figures and names."""
    return json.loads(warpgauge("report", RECORDED, "--json").stdout)


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A record that holds the recorded run alone."""
    return Run().save(tmp_path_factory.mktemp("results") / "recorded.json").parent
