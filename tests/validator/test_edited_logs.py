"""A log must hold its workload, whole and once. The edits are made up; the run is real."""

import copy
import json
import random
import shutil

import pytest
from programs import errors, findings, warnings, warpgauge
from runs import RECORDED, Run, log_of


def beside_recorded_results(path, log_text):
    shutil.copyfile(RECORDED, path)
    log_of(path).write_text(log_text)
    return path


def rederived(path, log_text):
    """With fresh results where the log gives any, as a forger would."""
    beside_recorded_results(path, log_text)
    warpgauge("derive", log_of(path), "--out", path, expect=None)
    return path


def still_valid(folder):
    return [file["file"] for file in findings(folder)["files"] if file["valid"]]


def test_any_changed_sample_shows_in_the_old_results(tmp_path):
    chance = random.Random(2)
    for number in range(20):
        run = Run()
        series = chance.choice(run.series())
        samples = next(value for value in series.values() if isinstance(value, list))
        samples[chance.randrange(len(samples))] += 1
        beside_recorded_results(tmp_path / f"{number}.json", run.text())
    assert still_valid(tmp_path) == []


@pytest.mark.parametrize("damage", ["dropped", "repeated"])
def test_a_record_of_any_type_is_needed_exactly_once(tmp_path, damage):
    chance = random.Random(3)
    records = Run().records
    # A machine without NVML logs no telemetry, so a suite may lack it.
    optional = {"telemetry"} if damage == "dropped" else set()
    for kind in sorted({record["type"] for record in records} - optional):
        alike = [index for index, record in enumerate(records) if record["type"] == kind]
        for index in chance.sample(alike, min(len(alike), 6 if kind == "series" else 2)):
            run = Run()
            run.records[index:index + 1] = [] if damage == "dropped" else [records[index]] * 2
            rederived(tmp_path / f"{kind}-{index}.json", run.text())
    assert still_valid(tmp_path) == []


def test_a_log_cut_inside_a_block_is_damaged(tmp_path):
    chance = random.Random(4)
    text = log_of(RECORDED).read_text()
    for number in range(20):
        cut = text[:chance.randrange(1, len(text) - 2)]
        assert '"suite_end"' not in cut.splitlines()[-1] or not cut.rstrip().endswith("}")
        beside_recorded_results(tmp_path / f"{number}.json", cut)
    assert still_valid(tmp_path) == []
    assert errors(tmp_path) == {"truncated_log"}


def test_a_log_that_ends_between_blocks_is_a_valid_partial_run(tmp_path):
    run = Run()
    del run.records[run.records.index(run.block("memcpy")[0]):]
    path = run.save(tmp_path / "run.json")
    assert errors(path) == set() and "partial_run" in warnings(path)
    assert list(json.loads(path.read_text())["suites"]) == ["global"]


def insert_after(run, record, *new):
    index = next(i for i, other in enumerate(run.records) if other is record) + 1
    run.records[index:index] = copy.deepcopy(new)


def swap_first_points(run):
    first, second = run.series("global", "read")[:2]
    first["at"], second["at"] = second["at"], first["at"]


def rename_suite(run):
    run.one("suite_begin")["suite"] = run.one("plan")["suites"][0] = "made-up"


@pytest.mark.parametrize("code, edit", [
    ("missing_record", lambda run: run.remove(*run.series("global", "vendor_read"))),
    ("missing_record", lambda run: run.remove(*run.block("global"))),
    ("repeated_record", lambda run: run.records.extend(run.block("global"))),
    ("repeated_record", lambda run: insert_after(run, run.series()[0], run.series()[0])),
    ("foreign_record", lambda run: insert_after(run, run.series()[0], run.series("memcpy")[0])),
    ("foreign_record", lambda run: insert_after(run, run.series()[0], {"type": "note"})),
    ("foreign_record", lambda run: insert_after(
        run, run.series()[0], {"type": "skip", "name": "read", "reason": "both"})),
    ("sample_count", lambda run: run.series()[0]["samples_ns"].pop()),
    ("sample_count", lambda run: run.series()[0]["samples_ns"].clear()),
    ("sample_count", lambda run: run.series()[0]["samples_ns"].append(1234567)),
    ("malformed", lambda run: run.series()[0]["samples_ns"].append(-1)),
    ("malformed", lambda run: run.series()[0]["samples_ns"].append(2**53 + 1)),
    ("malformed", lambda run: run.series()[0]["samples_ns"].append(1.5)),
    ("newer_format", lambda run: run.series()[0].update(extra=1)),
    ("workload_mismatch", lambda run: run.series()[0]["work"].update(buffer_bytes=32 << 20)),
    ("workload_mismatch", lambda run: run.series()[0]["work"].update(seed=0)),
    ("workload_mismatch", lambda run: run.one("suite_begin").update(options={"fast": "1"})),
    ("workload_mismatch", swap_first_points),
    ("unknown_suite", lambda run: run.one("suite_begin").update(revision=99)),
    ("unknown_suite", rename_suite),
    ("inconsistent", lambda run: run.one("suite_end").update(exit_code=1)),
    ("inconsistent", lambda run: run.one("suite_end").update(status="failed")),
])
def test_a_log_that_departs_from_its_workload_is_an_error(tmp_path, code, edit):
    run = Run().only("global", "memcpy")
    edit(run)
    assert errors(rederived(tmp_path / "run.json", run.text())) == {code}


def test_a_virtual_gpu_without_managed_memory_loses_only_those_metrics(tmp_path):
    run = Run().only("launch")
    for name in ("managed_resident", "managed_touched"):
        run.remove(*run.series("launch", name))
        insert_after(run, run.series()[-1], {"type": "skip", "name": name, "reason": "a vGPU"})
    path = run.save(tmp_path / "run.json")
    launch = json.loads(path.read_text())["suites"]["launch"]
    assert errors(path) == set() and "variant_skipped" in warnings(path)
    assert set(launch["metrics"]) == {"async", "sync", "graph"}
    assert launch["skipped"] == {"managed_resident": "a vGPU", "managed_touched": "a vGPU"}


def test_a_failed_suite_gives_no_numbers(tmp_path):
    run = Run().only("global")
    run.one("suite_end").update(status="failed", reason="a wrong checksum", exit_code=1)
    path = run.save(tmp_path / "run.json")
    assert errors(path) == set() and "suite_failed" in warnings(path)
    assert json.loads(path.read_text())["suites"]["global"]["metrics"] == {}


@pytest.mark.parametrize("count, found", [(160, set()), (80, set()), (120, {"sample_count"})])
def test_a_series_has_todays_count_of_samples_or_that_of_release_2(tmp_path, count, found):
    run = Run().only("launch")
    del run.series("launch", "async")[0]["samples_ns"][count:]
    assert errors(run.save(tmp_path / "run.json")) == found
