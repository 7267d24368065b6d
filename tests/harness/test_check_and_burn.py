"""`check` with no file, and `--burn`, over programs that replay real runs."""

import json
import re
import signal
import subprocess

import pytest
from harness.fake_programs import FakePrograms, lines
from harness.test_run import eventually
from programs import BIN, ROOT, errors, on_terminal, warnings, warpgauge
from runs import CHECKED, Run

# Prints its windows, then waits. Like the real burn, it ends with 0 when it is told to stop.
BURN = """
import signal
signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
open("arguments", "w").write(" ".join(sys.argv[1:]))
time.sleep({seconds})
print({records!r}, flush=True)
open("burning", "w").close()
time.sleep({lingers})
"""


@pytest.fixture
def fake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fake = FakePrograms(tmp_path / "bin", Run(CHECKED))
    for suite in fake.run.one("plan")["suites"]:
        fake.replay(suite)
    return fake


def burn_two_windows(fake, lingers):
    """Returns the recorded burn's duration, which the run must ask for."""
    burn = Run(ROOT / "tests/suites/burn/recorded/h100-mixed.json")
    windows = burn.series("burn")[:2]
    fake.write("burn", BURN.format(
        records=lines([fake.run.one("device"), *windows]), lingers=lingers,
        seconds=windows[0]["seen"]["start_ms"] / 1e3
        + sum(sum(window["samples_ns"]) for window in windows) / 1e9))
    return burn.one("suite_begin", "burn")["options"]["seconds"]


def test_check_measures_saves_and_answers_in_one_screen(fake, folder, tmp_path):
    done = warpgauge("check", "--bin-dir", fake.folder, "--results", folder)
    of_the_tests = "- The host was busy", "- Errors were not checked"
    screen = [line for line in done.stdout.splitlines() if not line.startswith(of_the_tests)]
    assert done.stdout.startswith("PASS. ") and len(screen) <= 24
    for words in "Memory, reading", "FP32", "Tensor cores", "Link, GPU to host", "Errors":
        assert words in done.stdout
    (saved,) = tmp_path.glob("h100-*.json")
    assert errors(saved) == set() and saved.name in done.stderr
    assert set(json.loads(saved.read_text())["suites"]) == set(fake.run.one("plan")["suites"])


def test_a_check_says_what_it_left_out_and_stays_comparable(fake, folder, tmp_path):
    warpgauge("check", "--bin-dir", fake.folder, "--results", folder)
    (saved,) = tmp_path.glob("h100-*.json")
    suites = json.loads(saved.read_text())["suites"]
    for name, left_out in ("global", "vendor_copy"), ("tensor", "vendor_bf16"):
        assert (suites[name]["options"], suites[name]["canonical"]) == ({"scope": "verdict"}, True)
        assert "`warpgauge run` measures it" in suites[name]["skipped"][left_out]
    assert "no fast FP4" in suites["tensor"]["skipped"]["vendor_fp4"]


def test_a_wrong_answer_fails_the_check_even_if_the_other_suites_cannot_run(fake):
    for suite in fake.run.one("plan")["suites"]:
        fake.write(suite, "sys.exit(77)")
    fake.write("tensor", "print('gemm_fp16 was wrong', file=sys.stderr); sys.exit(65)")
    answer = json.loads(warpgauge("check", "--bin-dir", fake.folder, "--json", expect=1).stdout)
    (gpu,) = answer["gpus"]
    assert (answer["verdict"], gpu["index"], gpu["causes"][0]["code"]) == (
        "fail", 0, "wrong_answer")


def test_without_a_gpu_the_check_is_inconclusive_and_says_why(fake):
    fake.write("probe", "print('no NVIDIA driver is loaded', file=sys.stderr); sys.exit(77)")
    answer = json.loads(warpgauge("check", "--bin-dir", fake.folder, "--json", expect=3).stdout)
    assert answer["gpus"] == [] and "no NVIDIA driver" in answer["reason"]


def test_a_burn_that_is_ended_by_sigterm_keeps_its_windows(fake, tmp_path):
    seconds = burn_two_windows(fake, lingers=600)
    harness = subprocess.Popen([BIN / "warpgauge", "run", "--bin-dir", fake.folder, "--suite",
                                "burn", "--burn", f"{seconds}s", "--out", "run.json"])
    eventually((tmp_path / "burning").exists)
    harness.send_signal(signal.SIGTERM)
    assert harness.wait(60) == 1
    assert (tmp_path / "arguments").read_text() == f"--device 0 --seconds {seconds}"
    assert errors("run.json") == set() and "partial_run" in warnings("run.json")
    burn = json.loads((tmp_path / "run.json").read_text())["suites"]["burn"]
    assert burn["canonical"] and len(burn["metrics"]["sustained"]["points"]) == 2


def test_a_burn_shows_how_it_goes_on_a_terminal(fake):
    fake.probe(sm_clock_khz=1_395_000, temperature_c=61, power_mw=696_000)
    shown = on_terminal("run", "--bin-dir", fake.folder, "--suite", "burn",
                        "--burn", burn_two_windows(fake, lingers=2))
    assert re.search(r"0:2\d left, \d+ TFLOP/s, 0 errors, 61 C, 1395 MHz, 696 W", shown)


def test_wrong_words_make_a_run_exit_with_1(fake):
    fake.run = Run(ROOT / "tests/suites/memtest/recorded/h100-stuck-bit.json")
    fake.probe()
    fake.replay("memtest")
    done = warpgauge("run", "--bin-dir", fake.folder, "--suite", "memtest", expect=1)
    assert "FAULT: wrong word at offset 0x" in done.stderr and "Valid: " in done.stderr
