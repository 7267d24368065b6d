"""Every kernel of every suite, on small inputs, under compute-sanitizer's memory checker."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from gpu.built import SUITES
from programs import BIN

EXIT_UNSUPPORTED = 77
# Most of a trial's time goes into starting the sanitizer, so several run at once.
TRIALS_AT_ONCE = 5


def find_sanitizer():
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    path = os.pathsep.join([os.environ["PATH"], f"{toolkit}/bin"])
    found = shutil.which("compute-sanitizer", path=path)
    assert found, "there is no compute-sanitizer; install CUDA's, or leave these tests out with " \
                  "-k 'not sanitizer'"
    return found


@pytest.fixture(scope="module")
def trials(request):
    sanitizer = find_sanitizer()

    def trial(name):
        # The programs check each CUDA call themselves, and some ask questions whose answer is an
        # error code.
        return subprocess.run(
            [sanitizer, "--error-exitcode", "99", "--report-api-errors", "no",
             BIN / f"warpgauge-{name}", "--device", "0", "--trial"],
            capture_output=True, text=True, timeout=120)

    chosen = [item.callspec.params["name"] for item in request.session.items
              if item.module is request.module]
    with ThreadPoolExecutor(TRIALS_AT_ONCE) as pool:
        return {name: pool.submit(trial, name) for name in chosen}


@pytest.mark.parametrize("name", SUITES)
def test_the_sanitizer_finds_no_error(trials, name):
    done = trials[name].result()
    report = [line for line in done.stdout.splitlines() if line.startswith("=====")]
    assert report[-1:] == ["========= ERROR SUMMARY: 0 errors"] or (
        done.returncode == EXIT_UNSUPPORTED), "\n".join([*report[:40], done.stderr])
    if done.returncode == EXIT_UNSUPPORTED:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    assert '"type":"series"' in done.stdout
