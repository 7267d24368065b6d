"""Health and telemetry, from a made-up probe to the log, the private file and the reports."""

import csv
import json

import pytest
from harness.fake_programs import FakePrograms
from programs import errors, warpgauge
from runs import log_of


@pytest.fixture
def fake(tmp_path):
    return FakePrograms(tmp_path / "bin")


def measure(fake, suite="global", **options):
    out = fake.folder.parent / "run.json"
    done = warpgauge("run", "--bin-dir", fake.folder, "--suite", suite, "--out", out, **options)
    assert errors(out) == set()
    return out, json.loads(out.read_text())["suites"], done.stdout


def test_only_the_rise_of_a_counter_is_public(fake):
    fake.probe(counters={"ecc_corrected": 918273, "pcie_replays": 50, "xid_events": 0},
               lifetime_counters={"ecc_corrected": 7654321},
               later=[{}, {"counters": {"ecc_corrected": 918280, "pcie_replays": 2,
                                        "xid_events": 1, "xid_13": 1}}])
    out, suites, report = measure(fake, env={"SLURM_JOB_ID": "4242", "WARPGAUGE_NODE": "node-x7"})
    # The replays' counter was reset, so its rise is unknown.
    assert suites["global"]["conditions"]["counters"] == {
        "ecc_corrected": 7, "xid_events": 1, "xid_13": 1}
    assert "ECC corrected 7 errors" in report and "FAIL" not in report
    node = json.loads(out.with_suffix(".node.txt").read_text())
    assert [node[key] for key in ("node", "index", "uuid", "serial", "job_id")] == [
        "node-x7", 0, "GPU-made-up-0", "S0", "4242"]
    assert node["counters"]["lifetime_ecc_corrected"] == 7654321
    public = out.read_text() + log_of(out).read_text() + report
    assert not any(secret in public for secret in ("918280", "7654321", "node-x7", "made-up"))
    named = warpgauge("report", out, "--identify").stdout
    assert "node-x7" in named and "GPU-made-up-0" in named and "S0" in named


def test_a_private_file_of_another_run_names_nobody(fake):
    out, _, _ = measure(fake)
    private = out.with_suffix(".node.txt")
    private.write_text(json.dumps({**json.loads(private.read_text()), "run": "another"}))
    done = warpgauge("check", out, "--identify", expect=3)
    assert "made-up" not in done.stdout and "run.node.txt" in done.stderr


def test_what_the_driver_does_not_say_is_unknown_and_not_zero(fake):
    fake.probe(counters={"pcie_replays": 0}, states={})
    _, suites, report = measure(fake)
    assert suites["global"]["conditions"]["counters"] == {"pcie_replays": 0}
    assert "Uncorrected ECC errors unknown" in " ".join(report.split())


def test_a_crash_on_a_lost_gpu_is_a_hardware_error(fake):
    fake.probe(states={"gpu_lost": 0}, later=[{}, {"states": {"gpu_lost": 1}}])
    fake.write("global", "sys.exit('cudaMalloc failed with cudaErrorUnknown')")
    _, suites, report = measure(fake, expect=1)
    assert suites["global"]["failure"] == "hardware_error"
    assert "FAIL. This GPU has fallen off the bus." in report


def test_every_format_shows_clock_temperature_and_power_under_load(fake):
    fake.probe(sm_clock_khz=1_917_000, temperature_c=73, power_mw=613_000,
               channels={"memory_clock_mhz": 2619})
    out, suites, _ = measure(fake)
    telemetry = suites["global"]["telemetry"]
    assert set(telemetry["sm_clock_mhz"]) == {1917} and telemetry["time_ms"][0] >= 150
    for form in "text", "markdown", "html":
        shown = warpgauge("report", out, "--format", form).stdout.split("Under load")[1][:2000]
        assert all(figure in shown for figure in ("1917", "2619", "73", "613"))
    expected = {"sm_clock_mhz": 1917, "temperature_c": 73, "power_w": 613}
    shown = json.loads(warpgauge("report", out, "--json").stdout)["suites"]["global"]["under_load"]
    assert expected.items() <= shown.items() and shown["memory_temperature_c"] is None
    rows = csv.DictReader(warpgauge("report", out, "--format", "csv").stdout.splitlines())
    assert expected.items() <= {row["statistic"]: float(row["value"]) for row in rows
                                if row["metric"] == "under_load"}.items()


@pytest.mark.parametrize("reading", [
    {"other_gpu_processes": 1, "states": {"utilization_percent": 97}},
    {"states": {"memory_in_use": 1, "utilization_percent": 30}}, None])
def test_memtest_and_burn_are_skipped_on_a_gpu_that_is_in_use(fake, reading):
    if reading:
        fake.probe(**reading)
    else:
        fake.run.one("device", "global")["seen"] = {"watched_ns": 50_000_000, "lost_ns": 11_700_000}
        fake.replay("global")
    markers = [fake.hang(suite) for suite in ("memtest", "burn")]
    _, suites, report = measure(fake, "global,memtest,burn")
    assert [suites[name]["status"] for name in ("memtest", "burn")] == ["skipped"] * 2
    assert "in use" in suites["memtest"]["reason"] and not any(m.is_symlink() for m in markers)
    assert "INCONCLUSIVE. This GPU is shared" in report
