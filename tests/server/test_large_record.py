"""Work on one GPU leaves the runs of the others unread. benchmarks/server.py shows the time."""

import json

import pytest

from mail_server import eventually
from programs import warpgauge
from runs import Run, log_of

H100 = "h100-80gb-hbm3-132sm-80gb"
OTHER_GPU = "made-up-132sm-80gb"


def add_damaged_run(service):
    """Whatever reads this run names it."""
    path = service.results / OTHER_GPU / "damaged.json"
    path.parent.mkdir()
    path.write_text("{")
    log_of(path).write_text("{")


def test_approve_does_not_read_the_runs_of_other_gpus(service):
    run_id, _ = service.submit()
    service.stop()
    add_damaged_run(service)
    assert service.operate("review", "approve", run_id).stderr == ""


def test_samples_published_under_another_gpu_are_still_duplicates(service):
    run = Run().only("global")
    queued = service.upload(service.new_run(run)).body
    run.set_gpu(name="Made up").save(service.results / OTHER_GPU / "run.json")
    eventually(lambda: service.sql("SELECT * FROM published_files"))
    assert "published already" in service.operate(
        "review", "approve", queued["id"], expect=1).stderr
    service.withdraw(queued["receipt"])
    again = service.new_run(Run().only("global"))
    assert service.upload(again).body["error"] == "duplicate"

    run.repeat(1).save(service.results / OTHER_GPU / "run.json")
    assert service.upload(again).status == 201


@pytest.mark.parametrize("query", ["h100", "NVIDIA H100", "h10", H100])
def test_browse_reads_only_the_gpus_that_it_is_asked_for(stopped, query):
    Run().only("global").save(stopped.results / H100 / "filed.json")
    Run().only("global").repeat(1).save(stopped.results / "by-hand/unfiled.json")
    add_damaged_run(stopped)
    shown = json.loads(warpgauge("browse", query, "--results", stopped.results, "--json").stdout)
    assert [(gpu["key"], gpu["run_count"]) for gpu in shown["gpus"]] == [(H100, 2)]


def test_browse_reads_every_gpu_for_a_cpu(stopped):
    for name, slug in ("Made up", OTHER_GPU), ("Other", "other-132sm-80gb"):
        run = Run().only("nbody").repeat(name).set_gpu(name=name)
        run.one("fingerprint")["host"]["cpu"] = "Made up CPU"
        run.save(stopped.results / slug / "run.json")
    shown = json.loads(warpgauge("browse", "made", "--results", stopped.results, "--json").stdout)
    assert [group["run_count"] for group in shown["gpus"] + shown["cpus"]] == [1, 2]
