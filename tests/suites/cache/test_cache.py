"""Derivations, bounds and cross-checks of the cache suite, on edits of real logs."""

import pytest
from suites.microbench.recording import multiply
from suites.recorded_suite import RecordedSuite

KIB, MIB = 1 << 10, 1 << 20


@pytest.fixture
def run(tmp_path):
    return RecordedSuite("cache", tmp_path, "h200")


def stretch(all_series, factor):
    """As if these series had taken `factor` times as long, by both clocks."""
    multiply(all_series, factor)
    for series in all_series:
        if "median_ns" in series.get("seen", {}):
            series["seen"]["median_ns"] = round(series["seen"]["median_ns"] * factor)


def chases(run, least_bytes, most_bytes):
    return [series for series in run.at("chase")
            if least_bytes <= series["at"]["footprint_bytes"] <= most_bytes]


def test_the_recorded_run_is_valid_and_shows_every_level(run):
    assert run.caveats() == ""
    result = run.result()
    assert not result.get("skipped")
    assert {key: metric["value"] for key, metric in result["metrics"].items()} == pytest.approx({
        "shared_bandwidth": 132 * 512 * MIB / 2126496, "shared_per_clock": 512 * MIB / 4199463,
        "l1_bandwidth": 132 * 512 * MIB / 2128704, "l1_per_clock": 512 * MIB / 4203209,
        "l2_bandwidth": 35425640448 / 3780960, "shared_latency": 58487 / 2048,
        "l1_latency": 32, "l2_latency": 281.8, "l2_far_latency": 512.5, "dram_latency": 663.4,
        "latency": 664.1, "dram_latency_ns": 663.4 / 1.98,
        "l1_size": 240 * KIB, "l2_size": 26880 * KIB, "l2_far_size": 57600 * KIB}, rel=1e-3)


def test_an_h100_shows_the_sizes_of_its_caches(tmp_path):
    h100 = RecordedSuite("cache", tmp_path, "h100")
    assert h100.caveats() == ""
    metrics = h100.result()["metrics"]
    # At 256 KiB a quarter of the steps already miss L1.
    assert [metrics[key]["value"] for key in ("l1_size", "l2_size", "l2_far_size")] == [
        240 * KIB, 25 * MIB, 50 * MIB]


@pytest.mark.parametrize("name, factor", [
    ("shared_read", 0.75), ("l1_read", 0.75), ("shared_read_cycles", 0.9), ("l1_read_cycles", 0.9),
    ("l2_read", 0.15), ("shared_chase", 0.1)])
def test_a_figure_past_the_hardware_is_an_error(run, name, factor):
    stretch(run.at(name), factor)
    assert run.errors() == {"impossible"}


@pytest.mark.parametrize("footprint_bytes, cycles, errors", [
    (512 * KIB, 25, set()), (8 * MIB, 25, {"impossible"}),
    (8 * MIB, 35, set()), (180 * MIB, 35, {"impossible"})])
def test_each_point_is_bounded_by_the_level_that_could_hold_it(run, footprint_bytes, cycles,
                                                               errors):
    [series] = run.at("chase", footprint_bytes=footprint_bytes)
    stretch([series], cycles * 2048 / series["samples_cycles"][0])
    assert run.errors() == errors


def test_more_cycles_than_the_clock_can_count_are_an_error(run):
    multiply(run.at("chase", footprint_bytes=8 * MIB), 1.5)
    assert run.errors() == {"inconsistent"}


def test_an_interrupted_point_is_a_warning_and_moves_no_level(run):
    stretch(run.at("chase", footprint_bytes=64 * KIB), 20)
    assert "probably interrupted" in run.caveats()
    assert run.value("l1_size") == 240 * KIB


def test_an_l2_that_holds_far_less_than_cuda_reports_is_a_warning(run):
    for series in chases(run, 15 * MIB, 60 * MIB):
        stretch([series], 660 * 2048 / series["samples_cycles"][0])
    assert "that CUDA reports" in run.caveats()
    result = run.result()
    assert result["metrics"]["l2_size"]["value"] == 8 * MIB
    assert set(result["skipped"]) == {"l2_far_latency", "l2_far_size"}


def test_an_l2_slower_than_the_memory_bus_is_a_warning(run):
    stretch(run.at("l2_read"), 2.5)
    assert "of the memory bus" in run.caveats()


def test_cycles_that_a_display_kept_preempting_cost_only_their_own_figure(run):
    [series] = run.at("l1_read_cycles")
    series.clear()
    series.update(type="skip", name="l1_read_cycles", reason="preempted")
    assert run.errors() == set()
    assert run.result()["skipped"] == {"l1_per_clock": "preempted"}
