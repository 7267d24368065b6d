"""Derivations, bounds and cross-checks, on edits of logs recorded on a real H100."""

import pytest
from suites.microbench.recording import multiply
from suites.recorded_suite import RecordedSuite


@pytest.fixture
def run(tmp_path):
    return RecordedSuite("arithmetic", tmp_path)


def test_a_real_h100_is_close_to_its_limits_and_draws_no_warning(run):
    value = {key: metric["value"] for key, metric in run.result()["metrics"].items()}
    for key, limit in [("fp32", 256), ("fp64", 128), ("fp16", 512)]:
        assert 0.97 * limit < value[f"{key}_per_clock"] < limit
        assert value[key] == pytest.approx(132 * limit * 1980e-6, rel=0.03)
    assert value["clock"] == pytest.approx(1980, rel=0.005)
    assert value["slowest_sm"] < 1.01
    assert {finding["code"] for finding in run.findings()["warnings"]} <= {
        "dirty_build", "partial_run"}


def test_a_slow_clock_leaves_the_figure_a_clock_alone(run):
    per_clock, clock = run.value("fp32_per_clock"), run.value("clock")
    run.scale(1.6)
    for key in ("fp32", "fp64", "fp16"):
        seen = run.at(f"{key}_cycles")[0]["seen"]
        seen["median_ns"] = round(seen["median_ns"] * 1.6)
    assert run.value("fp32_per_clock") == per_clock
    assert run.value("clock") == pytest.approx(clock / 1.6, rel=1e-4)
    assert run.caveats() == ""


def test_crippled_units_give_fewer_samples_and_a_valid_run(tmp_path):
    run = RecordedSuite("arithmetic", tmp_path, "h100-slow-units")
    assert len(run.at("fp32")[0]["samples_ns"]) < 40
    assert run.value("fp32_per_clock") == pytest.approx(8, rel=0.02)
    assert run.caveats() == ""


def test_points_carry_the_sms_own_numbers_gaps_and_all(run):
    run.at("sm_numbers")[0]["values"] = [0, 1, 2, 40, 143]
    run.at("sm_cycles")[0]["values"] = [3_000_000] * 3 + [3_600_000, 3_000_000]
    metric = run.result()["metrics"]["slowest_sm"]
    assert metric["value"] == 1.2
    assert {p["sm"]: p["value"] for p in metric["points"]} == {0: 1, 1: 1, 2: 1, 40: 1.2, 143: 1}
    assert run.errors() == set()


@pytest.mark.parametrize("numbers", [[0] * 132, list(range(131))])
def test_sms_without_a_number_of_their_own_are_an_error(run, numbers):
    run.at("sm_numbers")[0]["values"] = numbers
    assert run.errors() == {"inconsistent"}


@pytest.mark.parametrize("name", ["fp32_cycles", "fp64_cycles", "fp16_cycles"])
def test_more_operations_a_cycle_than_an_sm_has_units_are_an_error(run, name):
    multiply(run.at(name), 0.95)
    assert run.errors() == {"impossible"}


def test_one_sm_that_is_faster_than_its_lanes_is_an_error(run):
    run.at("sm_cycles")[0]["values"][5] //= 2
    assert run.errors() == {"impossible"}


def test_a_rate_above_the_product_of_its_factors_is_an_error(run):
    assert run.scale(0.9, name="fp64").errors() == {"inconsistent"}


def test_a_rate_far_below_the_product_is_a_warning(run):
    assert "other work shared the GPU" in run.scale(1.5, name="fp32").caveats()


def test_work_on_half_of_the_sms_is_named_as_a_share(run):
    run.scale(2, name="fp32").at("fp32")[0]["seen"]["sms"] = 66
    assert "all 132 SMs, found it on 66" in run.caveats()


def test_a_wrong_sm_is_named_and_its_records_cannot_be_dropped(tmp_path):
    run = RecordedSuite("arithmetic", tmp_path, "h100-wrong-sm")
    result = run.result()
    assert result["status"] == "ok"
    assert [fault["at"] for fault in result["faults"]] == [{"sm": 123}] * 3
    assert run.errors() == set()
    assert run.remove(*run.all("fault")).errors() == {"inconsistent"}
