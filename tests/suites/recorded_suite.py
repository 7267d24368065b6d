"""A log in tests/suites/NAME/recorded/, with the helpers of `Recording`."""

from programs import ROOT
from runs import Run
from suites.microbench.recording import Recording


class RecordedSuite(Recording):
    def __init__(self, suite, folder, name="h100"):
        Run.__init__(self, ROOT / "tests/suites" / suite / "recorded" / f"{name}.json")
        self.suite = suite
        self.path = folder / "run.json"


def joined_run(**logs):
    """One made-up run from the logs of several suites: `joined_run(arithmetic="h100")`. It starts
    with the global suite of release 1's log."""
    run = Run().only("global")
    for suite, name in logs.items():
        run.records += RecordedSuite(suite, ROOT, name).block(suite)
        run.one("plan")["suites"].append(suite)
    return run.set_gpu(**run.one("fingerprint")["gpu"])
