import json
import shutil

import pytest

from programs import ROOT, warpgauge
from runs import RECORDED, Run, log_of

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@pytest.fixture
def check(tmp_path, published):
    """Checks a run, and that the words, the JSON and the exit code all give this verdict."""
    def checked(run, verdict, results=published):
        path = run.save(tmp_path / "mine" / "run.json", name="Test Member")
        arguments = ["check", path, "--results", results]
        text = warpgauge(*arguments, expect=EXIT_CODES[verdict]).stdout
        answer = json.loads(warpgauge(*arguments, "--json", expect=EXIT_CODES[verdict]).stdout)
        assert answer["verdict"] == verdict and f"{verdict.upper()}. " in text
        assert max(map(len, text.splitlines())) <= 100
        for found in answer["causes"] + answer["remarks"]:
            assert found["message"] in " ".join(text.split())
        return answer
    return checked


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "results").mkdir()
    return tmp_path / "results"


def again(seed=1):
    return Run().repeat(seed)


def codes(circumstances):
    return [found["code"] for found in circumstances]


def failed(answer):
    return {(f["suite"], f["metric"]) for f in answer["figures"] if f["standing"] == "failed"}


def capped(run):
    return run.set_gpu(power_limit_mw=300_000)


def with_link_at(percent_of_peak, run, recorded):
    for key in "pinned_h2d", "pinned_d2h":
        now = recorded["suites"]["memcpy"]["metrics"][key]["percent_of_peak"]
        run.scale(now / percent_of_peak, "memcpy", key)
    return run


def test_a_second_honest_run_passes(check, recorded):
    answer = check(again().scale(1.03), "pass")
    assert answer["peers"] == [recorded["id"]] and answer["causes"] == []


def test_a_slower_host_is_only_a_remark(check):
    run = again().scale(2, "launch").scale(1 / 0.75, "memcpy")
    run.one("fingerprint")["host"]["cpu"] = "Another CPU"
    assert "slow_host" in codes(check(run, "pass")["remarks"])


def test_a_gpu_that_takes_15_percent_longer_fails(check):
    answer = check(again().scale(1.15), "fail")
    read = next(f for f in answer["figures"] if (f["suite"], f["metric"]) == ("global", "read"))
    assert read["percent_of_peers"] == pytest.approx(100 / 1.15, abs=0.01)
    assert {f["subject"] for f in answer["figures"] if f["standing"] == "failed"} == {"gpu"}
    assert codes(answer["causes"]) == ["unexplained"]


def test_one_slow_suite_is_enough_to_fail(check):
    suites = {f["suite"] for f in check(again(), "pass")["figures"]
              if f["can_fail"] and f["subject"] == "gpu"}
    assert "global" in suites
    for suite in suites:
        assert {name for name, _ in failed(check(again().scale(1.15, suite), "fail"))} == {suite}


@pytest.mark.parametrize("fields, cause", [
    ({"pcie_width": 8}, "narrow_link"), ({"pcie_generation": 4}, "old_link"), ({}, "unexplained")])
def test_a_halved_link_fails_with_its_cause(check, fields, cause):
    answer = check(again().set_gpu(**fields).scale(2, "memcpy"), "fail")
    assert failed(answer) == {("memcpy", "pinned_h2d"), ("memcpy", "pinned_d2h")}
    assert codes(answer["causes"]) == [cause]
    assert "slow_host" not in codes(answer["remarks"])


def test_a_link_that_carries_over_half_its_peak_has_a_slow_host(check, folder, recorded):
    with_link_at(88, again(2), recorded).save(folder / "fast-host.json")
    answer = check(with_link_at(53, again(), recorded), "pass", folder)
    assert "slow_host" in codes(answer["remarks"])
    check(with_link_at(30, again().scale(3, "memcpy", "pinned_both"), recorded), "fail", folder)


def test_a_link_that_is_fast_at_times_has_busy_neighbours(check):
    run = again().scale(2, "memcpy")
    run.series("memcpy", "pinned_d2h")[0]["samples_ns"][7] = 6_500_000  # 41 GB/s, once.
    assert "slow_host" in codes(check(run, "pass")["remarks"])


@pytest.mark.parametrize("readings, cause", [
    ({"other_gpu_processes": 1}, "busy_gpu"),
    ({"readings": 4, "throttled_readings": 4, "throttle_reasons": ["thermal"]}, "throttled")])
def test_a_condition_is_a_cause_only_of_the_suite_that_it_touched(check, readings, cause):
    during, elsewhere = again().scale(1.2, "global"), again().scale(1.2, "global")
    during.one("conditions", "global")["during"].update(readings)
    elsewhere.one("conditions", "launch")["during"].update(readings)
    assert codes(check(during, "fail")["causes"]) == [cause]
    answer = check(elsewhere, "fail")
    assert cause in codes(answer["remarks"]) and cause not in codes(answer["causes"])


def test_a_capped_card_is_held_against_stock_cards_and_its_like(check, folder):
    Run().save(folder / "stock.json")
    capped(again(2)).scale(1.2).save(folder / "capped.json")
    answer = check(capped(again()).scale(1.2), "fail", folder)
    assert codes(answer["causes"]) == ["power_capped"]
    assert any("same cap it would pass" in remark["message"] for remark in answer["remarks"])


def test_a_cap_that_costs_nothing_is_a_remark(check):
    assert "power_capped" in codes(check(capped(again()), "pass")["remarks"])


def test_capped_cards_do_not_excuse_a_slow_stock_card(check, folder):
    Run().save(folder / "stock.json")
    for seed in 2, 3:
        capped(again(seed)).scale(1.2).save(folder / f"capped-{seed}.json")
    assert len(check(again().scale(1.2), "fail", folder)["peers"]) == 1


def test_a_mig_slice_is_named_and_not_held_against_whole_gpus(check):
    answer = check(again().only("global").set_gpu(mig=True, mig_profile="7g.80gb"), "inconclusive")
    assert answer["peers"] == [] and "mig_slice" in codes(answer["remarks"])


def test_one_odd_peer_does_not_move_the_verdict(check, folder):
    for seed, factor in (2, 1), (3, 1), (4, 1.5):
        again(seed).scale(factor).save(folder / f"{seed}.json")
    check(again().scale(1.15), "fail", folder)


def test_a_run_is_not_its_own_peer_under_any_name(check):
    run = Run()
    run.one("plan")["started_at"] = "2031-01-01T00:00:00Z"
    assert check(run, "inconclusive")["peers"] == []
    assert check(run.only("global"), "inconclusive")["peers"] == []


def test_without_peers_the_answer_is_the_percent_of_peak(check, folder, recorded):
    metrics = recorded["suites"]["global"]["metrics"]
    lowest = min(metrics[key]["percent_of_peak"] for key in ("read", "write", "copy"))
    assert f"{lowest:.1f}% of the hardware's peak" in check(Run(), "inconclusive", folder)["reason"]
    check(Run().scale(lowest / 61), "inconclusive", folder)
    assert "59.0%" in check(Run().scale(lowest / 59), "fail", folder)["reason"]


def test_a_run_of_the_host_alone_cannot_clear_the_gpu(check):
    assert "no figure" in check(again().only("launch"), "inconclusive")["reason"]


def test_a_crashed_suite_cannot_be_outvoted(check):
    run = again()
    run.remove(*run.series("memcpy"))
    run.one("suite_end", "memcpy").update(status="failed", reason="wrong bytes", exit_code=1)
    assert "wrong bytes" in check(run, "inconclusive")["reason"]


def test_a_partial_run_says_what_was_not_judged(check):
    assert "not_measured" in codes(check(again().only("global"), "pass")["remarks"])


def test_a_damaged_peer_is_named_but_other_gpus_are_not_read(check, folder):
    Run().save(folder / "stock.json")
    (folder / "other-1sm-1gb").mkdir()
    (folder / "other-1sm-1gb/damaged.json").write_text("{")
    check(again(), "pass", folder)
    (folder / "damaged.json").write_text("{")
    assert "damaged.json" in warpgauge("check", RECORDED, "--results", folder, expect=1).stderr


def test_an_edited_run_gets_no_verdict(tmp_path, published):
    path = again().scale(1.5).save(tmp_path / "run.json")
    shutil.copy(log_of(RECORDED), log_of(path))
    assert warpgauge("check", path, "--results", published, expect=1).stdout == ""


def test_real_runs_from_a_quiet_and_a_busy_host_pass_against_each_other(tmp_path):
    for path in (ROOT / "results").glob("h100-*/2026-12-25-*"):
        shutil.copy(path, tmp_path)
    runs = list(tmp_path.glob("*.json"))
    assert len(runs) >= 10
    for path in runs:
        warpgauge("check", path, "--results", tmp_path)
