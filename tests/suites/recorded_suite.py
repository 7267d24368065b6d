"""A log in tests/suites/NAME/recorded/, with the helpers of `Recording`."""

from programs import ROOT
from runs import Run
from suites.microbench.recording import Recording


class RecordedSuite(Recording):
    def __init__(self, suite, folder, name="h100"):
        Run.__init__(self, ROOT / "tests/suites" / suite / "recorded" / f"{name}.json")
        self.suite = suite
        self.path = folder / "run.json"
