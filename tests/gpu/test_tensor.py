"""The tensor suite on a real GPU: its own kernels, those of other cards, and spoilt results."""

import json

import pytest
from programs import errors, run, warpgauge


@pytest.fixture
def measure(tmp_path):
    def with_options(*options, expect=0, env=None):
        path = tmp_path / "run.json"
        warpgauge("run", "--suite", "tensor", "--out", path, *(["--", *options] if options else []),
                  expect=expect, env=env)
        assert errors(path) == set()
        return json.loads(path.read_text())["suites"]["tensor"]
    return with_options


def trial(*options, expect=0, env=None):
    """The program's series and skips, by name. A series is logged only once it is checked."""
    done = run("warpgauge-tensor", "--device", 0, "--trial", *options, expect=expect, env=env)
    if "has no code for" in done.stderr:
        pytest.skip(done.stderr)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    return {record["name"]: record for record in records if "name" in record}, done


def test_all_products_and_loops_give_right_answers_at_full_size(measure):
    suite = measure()
    assert (suite["status"], suite["canonical"]) == ("ok", True)
    assert {"gemm_fp16", "gemm_portable", "fp16", "fp16_per_clock"} <= set(suite["metrics"])
    assert not [reason for reason in suite.get("skipped", {}).values() if "refused" in reason]


@pytest.mark.parametrize("kernel, family, loops", [
    ("volta", 70, {"fp16"}),
    ("turing", 75, {"fp16", "int8"}),
    ("ada", 89, {"fp16", "bf16", "tf32", "int8", "fp8"}),
])
def test_the_kernels_of_other_cards_give_right_answers(kernel, family, loops):
    records, done = trial("--kernel", kernel, expect=None)
    assert done.returncode == 0, done.stderr
    assert {records[name]["work"]["family"] for name in loops} == {family}
    assert records["gemm_fp16"]["seen"]["family"] == min(family, 80)


def test_our_fp8_product_is_as_accurate_as_the_vendors_at_full_depth():
    done = run("warpgauge-tensor", "--device", 0)
    seen = {record.get("name"): record.get("seen")
            for record in map(json.loads, done.stdout.splitlines())}
    if not (seen.get("gemm_fp8") and seen.get("vendor_fp8")):
        pytest.skip("it needs a Hopper GPU and cuBLASLt")
    assert 0 < seen["gemm_fp8"]["error_ppb"] <= 1.01 * seen["vendor_fp8"]["error_ppb"]


def test_without_cublaslt_only_the_vendors_products_are_skipped():
    records, _ = trial(env={"WARPGAUGE_CUBLASLT": "libnothing.so"})
    skipped = {name for name, record in records.items() if record["type"] == "skip"}
    assert skipped == {name for name in records if name.startswith("vendor_")} != set()
    assert all("WARPGAUGE_CUBLASLT" in records[name]["reason"] for name in skipped)


def test_a_loop_that_differs_from_the_hosts_product_is_a_wrong_answer():
    records, done = trial("--inject", "loop", expect=65)
    assert "the fp16 loop gave a wrong answer" in done.stderr
    assert "fp16" not in records


def test_one_wrong_result_in_a_product_is_a_wrong_answer(measure):
    suite = measure("--inject", "product", expect=1, env={"WARPGAUGE_CUBLASLT": "libnothing.so"})
    assert (suite["status"], suite["failure"]) == ("failed", "wrong_answer")
    assert "gemm_fp16 gave a wrong answer: 1 of its" in suite["reason"]
