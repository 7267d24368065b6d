"""Prometheus's own checker on our metrics. scripts/test-fleet runs this."""

import subprocess

from fleet.made_up import LOST, FakeFleet, FakeNode
from programs import warpgauge


def assert_accepted(text):
    done = subprocess.run(["promtool", "check", "metrics"], input=text, text=True,
                          capture_output=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    assert "warpgauge_gpu_verdict" in text and "warpgauge_gpu_figure" in text


def test_a_fleets_metrics_are_accepted(tmp_path):
    fleet = FakeFleet(tmp_path / "runs")
    fleet.add_node('a "name"\\\n', 3)
    fleet.add("n2", 0, fleet.run(1.5).set_conditions(states={"nvlinks_up": 16}))
    fleet.add(None, 0)
    fleet.note({"node": "n3", "asked_at": "2020-01-01T00:00:00Z", "expected_gpus": 8})
    assert_accepted(
        warpgauge("fleet", "report", fleet.folder, "--format", "prometheus", expect=1).stdout)


def test_a_nodes_metrics_are_accepted(tmp_path):
    node = FakeNode(tmp_path / "bin", gpus=2)
    node.set_probe(f"unreachable = [{LOST}]")
    assert_accepted(warpgauge("check", "--bin-dir", node.folder, "--out", tmp_path, "--identify",
                              "--format", "prometheus", expect=1).stdout)
