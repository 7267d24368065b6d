"""Derivations, bounds and cross-checks, on edits of a log recorded on a real H100."""

import json

import pytest
from programs import warpgauge
from suites.microbench.recording import multiply
from suites.recorded_suite import RecordedSuite

LIMITS = {"fp16": 4096, "bf16": 4096, "tf32": 2048, "fp8": 8192, "int8": 8192, "fp64": 256}


@pytest.fixture
def run(tmp_path):
    return RecordedSuite("tensor", tmp_path)


def slow_loop(run, name, factor):
    [loop] = run.at(name)
    multiply([loop], factor)
    loop["seen"]["median_ns"] = round(loop["seen"]["median_ns"] * factor)


def test_a_real_h100_is_at_its_limit_in_every_type_and_lacks_only_fp4(run):
    result = run.result()
    for key, limit in LIMITS.items():
        assert 0.995 * limit < result["metrics"][f"{key}_per_clock"]["value"] <= limit
    assert result["skipped"] == {"vendor_fp4": "this GPU's tensor cores have no fast FP4"}
    assert run.caveats() == ""


def test_a_product_counts_two_operations_for_each_term(run):
    run.at("gemm_bf16")[0]["samples_ns"] = [2_000_000] * 12
    assert run.value("gemm_bf16") == pytest.approx(2 * 8192**3 / 2e-3 / 1e12)


def test_a_loops_rate_is_that_of_all_sms_over_its_time(run):
    run.at("fp16")[0]["seen"]["median_ns"] = 1_250_000
    operations = 132 * 2048 * 2 * (2 * 64 * 256 * 64)
    assert run.value("fp16") == pytest.approx(operations / 1.25e-3 / 1e12)


def test_a_loop_that_lost_half_of_its_instructions_is_impossible(run):
    slow_loop(run, "tf32", 0.5)
    assert run.errors() == {"impossible"}


def test_cycles_that_do_not_fit_their_time_are_an_error(run):
    multiply(run.at("int8"), 2)
    assert run.errors() == {"inconsistent"}


@pytest.mark.parametrize("name", ["gemm_fp16", "vendor_fp8", "vendor_fp64"])
def test_a_product_beyond_the_tensor_cores_is_impossible(run, name):
    multiply(run.at(name), 0.5)
    assert run.errors() == {"impossible"}


def test_a_product_that_outruns_its_own_instruction_draws_a_warning(run):
    slow_loop(run, "bf16", 2)
    assert "something slowed the loop" in run.caveats()


def test_tensor_cores_at_half_speed_fail_a_known_card_without_peers(run, tmp_path):
    def verdict():
        (tmp_path / "no peers").mkdir(exist_ok=True)
        return json.loads(warpgauge("check", run.save(run.path), "--results", tmp_path / "no peers",
                                    "--json", expect=None).stdout)["verdict"]
    assert verdict() != "fail"
    slow_loop(run, "fp8", 2)
    assert verdict() == "fail"


def test_without_cublaslt_only_the_vendors_metrics_are_skipped(run):
    for series in run.series("tensor"):
        if (name := series["name"]).startswith("vendor_"):
            series.clear()
            series.update(type="skip", name=name, reason="the cuBLASLt library was not found")
    result = run.result()
    assert all(key.startswith("vendor_") for key in result["skipped"])
    assert result["skipped"]["vendor_bf16"] == "the cuBLASLt library was not found"
    assert len(result["metrics"]) == 15
    assert run.errors() == set()


def test_a_vendors_figure_must_give_the_librarys_version(run):
    del run.at("vendor_bf16")[0]["seen"]["cublaslt_version"]
    assert run.errors() == {"missing_record"}
