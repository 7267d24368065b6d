import json

import pytest

from programs import warpgauge
from runs import RECORDED, Run


def compared(a, b):
    return json.loads(warpgauge("compare", a, b, "--json").stdout)


def changes(comparison):
    return {(name, key): metric["change"] for name, suite in comparison["suites"].items()
            for key, metric in suite["metrics"].items() if metric["change"] != "same"}


def test_a_run_does_not_differ_from_itself():
    comparison = compared(RECORDED, RECORDED)
    assert changes(comparison) == {}
    assert not any(fact["differs"] for fact in comparison["fingerprints"].values())


def test_only_a_difference_past_the_noise_is_marked(tmp_path):
    run = Run().scale(1.25, "global", "read").scale(1.005, "global", "write")
    b = run.save(tmp_path / "b.json")
    comparison = compared(RECORDED, b)
    assert changes(comparison) == {("global", "read"): "worse"}
    assert comparison["suites"]["global"]["metrics"]["read"]["ratio"] == pytest.approx(0.8, 1e-5)
    marked = [line.split() for line in warpgauge("compare", RECORDED, b).stdout.splitlines()
              if line.endswith("* worse")]
    assert [(words[0], words[4]) for words in marked] == [("read", "0.800")]
    assert changes(compared(b, RECORDED)) == {("global", "read"): "better"}


def test_a_longer_time_is_worse_but_a_host_may_scatter_by_a_tenth(tmp_path):
    run = Run().scale(3, "launch", "sync").scale(1.08, "launch", "async")
    assert changes(compared(RECORDED, run.save(tmp_path / "b.json"))) == {
        ("launch", "sync"): "worse"}


def test_noisy_samples_widen_the_noise(tmp_path):
    run = Run()
    samples = run.series("global", "vendor_read")[0]["samples_ns"]
    samples[:] = [round(ns * (1 + i % 3 / 10)) for i, ns in enumerate(samples)]
    run.one("suite_end", "global")["wall_ns"] *= 2
    comparison = compared(RECORDED, run.save(tmp_path / "b.json"))
    metric = comparison["suites"]["global"]["metrics"]["vendor_read"]
    assert metric["ratio"] < 0.95 and metric["change"] == "same"


def test_a_point_that_moves_is_noticed_though_the_value_stays(tmp_path):
    run = Run()
    slowest = max(run.series("global", "read"), key=lambda series: min(series["samples_ns"]))
    slowest["samples_ns"] = [2 * ns for ns in slowest["samples_ns"]]
    run.one("suite_end", "global")["wall_ns"] *= 2
    b = run.save(tmp_path / "b.json")
    assert "differs at 1 of 5 points" in warpgauge("compare", RECORDED, b).stdout
    lines = warpgauge("compare", RECORDED, b, "--points").stdout.splitlines()
    assert [line.split()[0] for line in lines if line.endswith("* worse")] == ["operand"]


def test_differences_between_the_machines_are_marked(tmp_path):
    b = Run().set_gpu(driver_version="999.1").save(tmp_path / "b.json")
    facts = compared(RECORDED, b)["fingerprints"]
    assert [key for key, fact in facts.items() if fact["differs"]] == ["driver"]
    marked = [line for line in warpgauge("compare", RECORDED, b).stdout.splitlines()
              if line.startswith("*")]
    assert len(marked) == 1 and "Driver" in marked[0] and "999.1" in marked[0]


def test_a_suite_that_one_run_lacks_is_named(tmp_path):
    b = Run().only("global").save(tmp_path / "b.json")
    assert compared(RECORDED, b)["suites"]["launch"] == {
        "remarks": ["Not run in B."], "metrics": {}}


def test_text_fits_100_columns_with_long_names_too(tmp_path):
    run = Run()
    run.one("fingerprint")["host"]["cpu"] = "A made-up processor with a very long name " * 2 + "9"
    text = warpgauge("compare", run.save(tmp_path / "a.json"), RECORDED, "--points").stdout
    assert max(map(len, text.splitlines())) <= 100


def test_a_missing_file_is_named(tmp_path):
    done = warpgauge("compare", RECORDED, tmp_path / "absent.json", expect=1)
    assert "absent.json" in done.stderr
