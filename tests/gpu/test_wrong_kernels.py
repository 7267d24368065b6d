"""Real suites in which one thread of one kernel is wrong. CMakeLists.txt says how."""

import json

import pytest
from gpu.built import helper_program
from programs import BIN, errors, warpgauge

REASONS = {
    "global": "write at operand_bytes=1 left 1 words wrong",
    "concurrency": "left 4 words wrong",
    "cache": "l2_read read wrong values in 1 thread",
}


@pytest.mark.parametrize("name", REASONS)
def test_a_wrong_kernel_gives_no_figure_and_fails_the_gpu(tmp_path, name):
    programs, path = tmp_path / "bin", tmp_path / "run.json"
    programs.mkdir()
    (programs / "warpgauge-probe").symlink_to(BIN / "warpgauge-probe")
    (programs / f"warpgauge-{name}").symlink_to(helper_program(f"wrong-{name}"))
    warpgauge("run", "--suite", name, "--bin-dir", programs, "--out", path, expect=1)

    suite = json.loads(path.read_text())["suites"][name]
    assert (suite["status"], suite["failure"]) == ("failed", "wrong_answer")
    assert REASONS[name] in suite["reason"]
    assert not suite["metrics"]
    assert errors(path) == set()
    no_peers = tmp_path / "no-peers"
    no_peers.mkdir()
    checked = warpgauge("check", path, "--results", no_peers, "--json", expect=1).stdout
    assert json.loads(checked)["verdict"] == "fail"
    assert "wrong_answer" in checked
