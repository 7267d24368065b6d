"""What `warpgauge fleet slurm` and the health check ask of Slurm, with scripts in place of its
commands. with_slurm.py has the tests on a real one."""

import os
import subprocess

import pytest
from fleet.made_up import LOST, FakeNode
from programs import BIN, ROOT, warpgauge

SINFO = """login|cpu*|idle|(null)|none
g1|gpu|idle|gpu:h100:8(S:0-1)|none
g2|gpu|allocated|gpu:a:2(S:0,1),gpu:b:2,nic:4|none
g3|gpu|down*|gpu:8|Not responding
g4|gpu|mixed|gpu:8|none"""


@pytest.fixture
def commands(tmp_path):
    """Writes a command that notes its arguments in the file `calls`."""
    def write(name, code=""):
        path = tmp_path / name
        path.write_text(f'#!/bin/sh\necho {name} "$@" >>{tmp_path}/calls\n{code}\n')
        path.chmod(0o755)
    write.env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    write.calls = lambda name: [line for line in (tmp_path / "calls").read_text().splitlines()
                                if line.startswith(name)]
    return write


@pytest.fixture
def submit(tmp_path, commands):
    commands("sinfo", f"echo '{SINFO}'")
    commands("scontrol", 'echo "$3" | tr , "\\n"')
    commands("sbatch", "echo 'no account' >&2; exit 1")
    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfg1\r\n# spare\r\n\r\ng3\r\n")
    return lambda options, expect: warpgauge(
        "fleet", "slurm", "--out", "runs", "--", *options.split(), env=commands.env, cwd=tmp_path,
        expect=expect)


@pytest.mark.parametrize("options, wanted", [
    ("-p gpu", "%j.log --partition=gpu --gres=gpu:8 --nodes=2 --nodelist=g1,g4 "),
    ("-pgpu -N4 -A lab", "--partition=gpu -A lab --gres=gpu:8 --nodes=2 --nodelist=g1,g4 "),
    ("--partition=gpu --nodes 1 -xg2", "--gres=gpu:8 --nodes=1 --ntasks-per-node=1 "),
    ("-p gpu -x g1,g4", "--exclude=g1,g4 --gres=gpu:4 --nodes=1 --nodelist=g2 "),
    ("-w g1,g3 --gpus-per-node 2", "%j.log --gpus-per-node=2 --nodes=1 --nodelist=g1 "),
    ("-F list", "--gres=gpu:8 --nodes=1 --nodelist=g1 "),
])
def test_the_job_asks_for_the_nodes_that_are_meant_and_up(submit, commands, options, wanted):
    assert "sbatch failed: no account" in submit(options, expect=1).stderr
    assert wanted in commands.calls("sbatch")[0]


@pytest.mark.parametrize("options, cause", [
    ("", "--partition=gpu"), ("-p none", "no partition"), ("-w g9", "no node 'g9'"),
    ("-p gpu -N9", "asks for 9"), ("-p gpu --array=1-2", "--array"), ("-p", "needs a value"),
    ("-p gpu -C h100", "--constraint"), ("-w g1 -x g1", "no node to check"),
    ("-p gpu -N1", "--gpus-per-node")])
def test_options_that_mean_no_clear_set_of_nodes_submit_nothing(submit, commands, options, cause):
    assert cause in submit(options, expect=2).stderr and commands.calls("sbatch") == []


def test_a_pass_whose_nodes_are_all_down_is_a_report_without_a_job(submit, commands):
    assert "down* (Not responding)" in " ".join(submit("-w g3", expect=1).stdout.split())
    assert commands.calls("sbatch") == []


def test_a_job_that_leaves_nothing_points_to_the_folder(submit, commands):
    commands("sbatch", "echo '7;cluster'")
    commands("squeue", "echo 'FAILED|g1|g1|JobLaunchFailure'")
    assert "all nodes share the folder" in " ".join(submit("-w g1", expect=1).stdout.split())


@pytest.fixture
def node(tmp_path, commands):
    for name in ("squeue", "sinfo", "scontrol", "logger"):
        commands(name)
    commands("nvidia-smi", "echo 'Unable to determine the device handle'; exit 255")
    return FakeNode(tmp_path / "bin", gpus=2)


def health_check(node, commands):
    folder = node.folder.parent
    (folder / "settings").write_text(f"warpgauge={BIN}/warpgauge; lock={folder}/lock\n"
                                     f"failed_runs={folder}; options=(--bin-dir {node.folder})")
    return subprocess.run(
        ROOT / "deploy/slurm-health-check", check=True, text=True, capture_output=True,
        env={**commands.env, "SLURMD_NODENAME": "n1", "CUDA_VISIBLE_DEVICES": "0",
             "WARPGAUGE_HOOK_SETTINGS": folder / "settings"}).stdout


def test_the_health_check_drains_for_a_lost_gpu_but_not_for_a_doubt(node, commands):
    node.set_probe("sys.exit('no driver')")
    assert "inconclusive" in health_check(node, commands) and commands.calls("scontrol") == []
    node.set_probe(f"gpus, unreachable = 1, [{LOST}]")
    health_check(node, commands)
    assert commands.calls("scontrol") == [
        "scontrol update NodeName=n1 State=DRAIN Reason=warpgauge: GPU (00000000:3B:00.0): "
        "This GPU has fallen off the bus."]


def test_the_health_check_touches_only_idle_gpus(node, commands):
    for squeue in ("echo 12", "exit 1"):
        commands("squeue", squeue)
        assert "may have a job" in health_check(node, commands)
    commands("squeue")
    commands("nvidia-smi", "echo GPU-n1-0; case $1 in --query-gpu=*) echo GPU-n1-1; esac")
    assert health_check(node, commands) == "warpgauge: pass\n"
    assert set(node.times("global starts")) == {1}
