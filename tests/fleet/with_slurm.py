"""`warpgauge fleet slurm` and the health check on a real Slurm. scripts/test-fleet runs this."""

import json
import os
import signal
import subprocess

import pytest
from fleet.made_up import FakeNode
from fleet.slurm_cluster import SlurmCluster, eventually
from programs import BIN, ROOT

HANG_ON = "if node == {!r}: mark('hangs'); time.sleep(600)"


@pytest.fixture
def programs(tmp_path):
    node = FakeNode(tmp_path / "bin")
    node.set_probe("gpus = len(os.environ['CUDA_VISIBLE_DEVICES'].split(','))")
    return node


@pytest.fixture
def slurm(tmp_path, request):
    """Three nodes with two GPUs each, unless the test says otherwise."""
    with SlurmCluster(tmp_path / "slurm", gpus=getattr(request, "param", (2, 2, 2))) as cluster:
        yield cluster


def start(slurm, programs, *options):
    out = programs.folder.parent / "runs of 100%j $(today)"
    (peers := programs.folder / "no-peers").mkdir(exist_ok=True)
    return subprocess.Popen(
        [BIN / "warpgauge", "fleet", "slurm", "--out", out, "--bin-dir", programs.folder, "--json",
         "--results", peers, "--", *options],
        env={**os.environ, **slurm.env}, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def finish(process, expect):
    """The report, with the progress that was shown and what happened to each missing node."""
    out, progress = process.communicate(timeout=240)
    print(progress)
    assert process.returncode == expect and out
    report = json.loads(out)
    return {**report, "progress": progress,
            "missing": {n["node"]: n["missing"] for n in report["nodes"] if n["missing"]}}


def passed(report):
    return {gpu["label"] for gpu in report["gpus"]
            if gpu["verdict"] == "pass" and not gpu["outlier"]}


def gpus_of(*nodes):
    return {f"{node} GPU {index}" for node in nodes for index in range(2)}


@pytest.mark.parametrize("slurm", [(2, 3, 2)], indirect=True)
def test_every_gpu_of_the_partition_is_checked_though_the_nodes_differ(slurm, programs):
    report = finish(start(slurm, programs), expect=0)
    assert passed(report) == gpus_of("n1", "n2", "n3") | {"n2 GPU 2"}
    assert "3 of 3 nodes done" in report["progress"]


# The first node runs the job's script, so its death ends the whole job.
@pytest.mark.parametrize("dying, healthy", [("n3", "n1"), ("n1", "n3")])
def test_a_healthy_node_one_with_a_slow_gpu_and_one_that_dies(slurm, programs, dying, healthy):
    programs.set_suite("global", "if (node, gpu) == ('n2', 1): factor = 1.09")
    programs.set_suite("memtest", HANG_ON.format(dying))
    process = start(slurm, programs, "--nodes=3")
    eventually(lambda: programs.times("hangs"))
    slurm.power_off(dying)
    report = finish(process, expect=1)
    assert passed(report) == gpus_of(healthy) | {"n2 GPU 0"}
    assert (report["gpus"][0]["label"], report["gpus"][0]["outlier"]) == ("n2 GPU 1", True)
    assert report["missing_nodes"] == [dying] and "went down" in report["missing"][dying]
    assert slurm.ask("squeue", "-h", "--states=running,pending") == ""


def test_a_drained_node_and_one_with_too_few_gpus_are_results(slurm, programs):
    slurm.ask("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=fan | broken")
    programs.set_probe("gpus = 1 if node == 'n3' else 2")
    report = finish(start(slurm, programs, "-w", "n[1-3]"), expect=1)
    assert "drained (fan | broken)" in report["missing"]["n1"]
    assert "only 1 of its 2 GPUs" in report["missing"]["n3"] and "n2" not in report["missing"]


def test_a_node_that_goes_down_while_the_job_waits_holds_up_no_other(slurm, programs):
    slurm.ask("sbatch", "-w", "n2", "--output=/dev/null", "--wrap=sleep 600")
    process = start(slurm, programs, "--exclude=n3")
    eventually(lambda: slurm.ask("squeue", "-h", "--name=warpgauge", "--states=pending"))
    slurm.ask("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=repair")
    report = finish(process, expect=1)
    assert passed(report) == gpus_of("n1") and report["missing_nodes"] == ["n2"]


def test_slurm_may_pick_the_nodes(slurm, programs):
    report = finish(start(slurm, programs, "-N1"), expect=0)
    assert passed(report) == gpus_of("n1")


def test_a_node_that_outlasts_the_time_limit_is_a_result(slurm, programs):
    programs.set_suite("memtest", "while node == 'n2': print(flush=True); time.sleep(1)")
    report = finish(start(slurm, programs, "--time=1", "--nodelist=n1,n2"), expect=1)
    assert passed(report) == gpus_of("n1") and "time limit" in report["missing"]["n2"]


def test_ctrl_c_cancels_the_job(slurm, programs):
    programs.set_suite("global", HANG_ON.format("n1"))
    process = start(slurm, programs, "-wn1")
    eventually(lambda: programs.times("hangs"))
    process.send_signal(signal.SIGINT)
    assert "Cancelled job" in process.communicate(timeout=60)[1] and process.returncode == 1
    eventually(lambda: slurm.ask("squeue", "-h", "--states=all", "-o%T") == "CANCELLED")


def test_what_sbatch_refuses_is_shown_in_its_words(slurm, programs):
    process = start(slurm, programs, "--gres=gpu:9")
    assert "sbatch: error" in process.communicate(timeout=60)[1] and process.returncode == 1


@pytest.fixture
def hook(tmp_path, programs):
    """The shipped script, with settings that lead it to the stand-ins."""
    programs.set_probe("gpus = 2")
    (tmp_path / "settings").write_text(
        f"warpgauge={BIN}/warpgauge; lock={tmp_path}/lock-$SLURMD_NODENAME\n"
        f"failed_runs={tmp_path}/failed; options=(--bin-dir {programs.folder} --stall-limit 5)\n")
    path = tmp_path / "hook"
    path.write_text(
        f"#!/bin/sh\nexport SLURM_CONF={tmp_path}/slurm/slurm.conf\n"
        f"export WARPGAUGE_HOOK_SETTINGS={tmp_path}/settings\n"
        f"exec {ROOT}/deploy/slurm-health-check >>{tmp_path}/said-$SLURMD_NODENAME 2>&1\n")
    path.chmod(0o755)
    return path


def said(hook, node):
    path = hook.with_name(f"said-{node}")
    return path.read_text() if path.exists() else ""


def test_the_epilog_drains_only_the_node_whose_gpu_failed(tmp_path, programs, hook):
    programs.set_suite("global", "if (node, gpu) == ('n2', 1): factor = 1.5\n"
                       + HANG_ON.format("n3"))
    with SlurmCluster(tmp_path / "slurm", f"Epilog={hook}") as slurm:
        slurm.ask("srun", "-N3", "--gres=gpu:1", "true")
        eventually(lambda: slurm.ask("sinfo", "-hN", "-o%T").split() == ["idle", "drained", "idle"])
        assert slurm.ask("sinfo", "-h", "-nn2", "-o%E").startswith(
            "warpgauge: GPU 1 (GPU-n2-1): This GPU's memory is too slow")
    assert (said(hook, "n1"), said(hook, "n3")) == (
        "warpgauge: pass\n", "warpgauge: inconclusive\n")
    assert len(list(tmp_path.glob("failed/*/*.raw.txt"))) == 2


def test_the_epilog_leaves_a_node_alone_that_has_another_job(tmp_path, programs, hook):
    with SlurmCluster(tmp_path / "slurm", f"Epilog={hook}") as slurm:
        slurm.ask("sbatch", "-wn1", "--gres=gpu:1", "--output=/dev/null", "--wrap=sleep 600")
        eventually(lambda: slurm.ask("squeue", "-h", "--states=running"))
        slurm.ask("srun", "-wn1", "--gres=gpu:1", "true")
        assert "may have a job" in eventually(lambda: said(hook, "n1"))
    assert programs.times("global starts") == {}


def test_a_job_that_arrives_during_a_health_check_waits_for_its_end(tmp_path, programs, hook):
    programs.set_probe("gpus = int(node == 'n1')")
    programs.set_suite("global", "time.sleep(3)")
    more = f"HealthCheckProgram={hook}\nHealthCheckInterval=600\nProlog={hook}"
    with SlurmCluster(tmp_path / "slurm", more) as slurm:
        eventually(lambda: "pass" in said(hook, "n1"))  # slurmd checks its node as it starts.
        programs.events_path.unlink()
        with subprocess.Popen(hook, env={"SLURMD_NODENAME": "n1"}):
            eventually(lambda: programs.times("global starts"))
            seen = slurm.ask("srun", "-wn1", "cat", programs.events_path)
    assert "memtest ends" in seen
