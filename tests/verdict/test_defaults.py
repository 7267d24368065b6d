"""One run has one verdict, and what goes wrong around it never becomes a pass. The runs are made
up from one that was recorded on an H100."""

import json
import os
import shutil
import stat
import subprocess

import pytest
from fleet.made_up import FakeFleet, FakeNode
from programs import BIN, ROOT, warpgauge
from runs import CHECKED, RELEASE_1, Run, log_of
from verdicts import codes, states, words

WRONG = {"reason": "a wrong sum", "failure": "wrong_answer"}
SLOW_MEMORY = "factor = 2"


@pytest.fixture
def fleet(tmp_path):
    return FakeFleet(tmp_path / "runs")


def answer_of(*arguments, expect):
    return json.loads(warpgauge(*arguments, "--json", expect=expect).stdout)


def from_every_command(path):
    """The verdict, reason and causes that each command gives for the only run of a folder."""
    found = [answer_of("check", path, expect=None),
             answer_of("check", path.parent, expect=None)["gpus"][0],
             answer_of("report", path, expect=0)["verdict"],
             answer_of("fleet", "report", path.parent, expect=None)["gpus"][0]]
    first, *others = [[one[key] for key in ("verdict", "reason", "causes", "checks")]
                      for one in found]
    assert others == [first] * 3
    assert words(warpgauge("report", path).stdout).startswith(f"{first[0].upper()}. {first[1]}")
    return found[0]


def test_a_run_that_was_cut_short_is_inconclusive_whoever_asks(fleet):
    run = fleet.run()
    run.one("plan")["suites"].append("memtest")
    answer = from_every_command(fleet.add("n1", 0, run))
    assert (answer["verdict"], codes(answer["causes"])) == ("inconclusive", ["partial_run"])


def test_a_wrong_answer_has_one_cause_and_action_whoever_asks(fleet):
    answer = from_every_command(fleet.add("n1", 0, fleet.run().end("arithmetic", **WRONG)))
    assert [(cause["code"], cause["action"]) for cause in answer["causes"]] == [
        ("wrong_answer", "repair")]
    assert states(answer)["arithmetic"] == "failed"


def test_a_real_check_of_fewer_series_checks_all_that_a_longer_one_did():
    scoped = answer_of("check", CHECKED.with_name("scoped-check.json"), expect=0)
    assert states(scoped) == states(answer_of("check", CHECKED, expect=0))


def test_counters_that_were_not_read_are_not_checked():
    assert states(answer_of("check", CHECKED, expect=0))["error_counters"] == "passed"
    assert states(answer_of("check", RELEASE_1, expect=0))["error_counters"] == "not_checked"
    text = words(warpgauge("check", RELEASE_1).stdout)
    assert "none seen" not in text and "Errors were not checked. The run holds no" in text
    assert "error counters" not in text.split("NVIDIA")[0]
    assert "error counters" in text.split("Not checked: ")[1]


def test_the_last_line_starts_with_what_the_user_can_check_and_leaves_out_what_does_not_apply():
    line = words(warpgauge("check", RELEASE_1).stdout).split("Not checked: ")[1]
    assert "sustained load (check with --burn 10m)" in line and "network" not in line
    assert line.rindex(")") < line.index("the kernel's log")
    assert states(answer_of("check", CHECKED, expect=0))["network"] == "not_applicable"


@pytest.mark.parametrize("form, check, action", [
    ("text", "Not checked: ", "repair or replace"),
    ("markdown", "| not checked | sustained load |", "repair or replace"),
    ("html", "sustained load</td>", "repair or replace"),
    ("prometheus", 'check="sustained_load",state="not_checked"} 1', 'action="repair"} 1')])
def test_every_format_has_the_checks_and_the_action(fleet, form, check, action):
    path = fleet.add("n1", 0, fleet.run().end("arithmetic", **WRONG))
    text = words(warpgauge("check", path, "--format", form, expect=1).stdout)
    assert check in text and action in text


def test_the_figure_of_a_headline_is_in_the_table_beside_its_peers(fleet):
    answer = answer_of("check", path := fleet.add(None, 0, fleet.run(1.52)), expect=1)
    title = answer["reason"].split('"')[1]
    figure = min((one for one in answer["figures"] if one["standing"] == "failed"),
                 key=lambda one: one["percent_of_peers"])
    row = next(line for line in warpgauge("check", path, expect=1).stdout.splitlines()
               if line.startswith("FAIL  ") and title[:20] in line)
    assert f"{figure['value']:.0f}" in row and f"{figure['peers']['median']:.0f}" in row


def test_a_card_that_fails_by_its_own_evidence_is_no_peer(tmp_path, folder):
    def made(seed):
        return Run(RELEASE_1).only("global", "nbody").repeat(seed)
    made(1).save(folder / "good.json")
    for seed in (2, 3):
        made(seed).scale(2, "global").scale(1.3, "nbody").save(folder / f"bad-{seed}.json")
    slow = made(4).scale(1.2, "nbody").save(tmp_path / "slow.json")
    assert len(answer_of("check", slow, "--results", folder, expect=1)["peers"]) == 1
    assert answer_of("browse", "--results", folder, expect=0)["gpus"][0]["run_count"] == 1


@pytest.mark.parametrize("command", [["report"], ["fleet", "report"]])
def test_one_damaged_peer_is_named_and_the_rest_still_judge(tmp_path, folder, command):
    Run(RELEASE_1).save(folder / "good.json")
    (folder / "damaged.json").write_text('{"format": "warpgauge-results"')
    slow = Run(RELEASE_1).only("global", "nbody").repeat(1).scale(1.2, "nbody").save(
        tmp_path / "mine/slow.json")
    done = warpgauge(*command, slow if command == ["report"] else slow.parent, "--results", folder,
                     expect=None)
    assert "damaged.json" in done.stderr and "too slow" in words(done.stdout)


def test_a_verdict_names_a_tolerance_that_was_chosen():
    answer = answer_of("check", CHECKED, "--tolerance", "50", expect=0)
    assert answer["tolerance_percent"] == 50 and "50%" in answer["reason"]


@pytest.mark.parametrize("damage", ["private file", "newer private file", "notes", "hung node"])
def test_evidence_that_cannot_be_read_is_named_and_prevents_a_pass(fleet, damage):
    path = fleet.add("n1", 0, **({"from_the_future": 1} if damage.startswith("newer") else {}))
    name = "gpu0.node.txt"
    if damage == "private file":
        path.with_name(name).write_text("{")
    elif damage == "notes":
        (fleet.folder / (name := "1.fleet.txt")).write_text("[{")
    elif damage == "hung node":
        fleet.note({"node": (name := "n2"), "asked_at": "2020-01-01T00:00:00Z",
                    "problem": "It hung."})
    assert name in warpgauge("fleet", "report", fleet.folder, expect=1).stdout
    text = warpgauge("check", fleet.folder, expect=3).stdout
    assert text.startswith("INCONCLUSIVE") and name in text
    if "private" in damage:
        assert codes(answer_of("check", path, expect=3)["causes"]) == ["unreadable_file"]


def test_runs_of_one_day_are_ordered_by_their_time(fleet):
    for hour in (23, 9, 10):
        run = fleet.run().at(f"2026-01-01T{hour:02}:00:00Z")
        fleet.add("n1", 0, run.end("arithmetic", reason="a crash") if hour == 23 else run)
    text = warpgauge("check", fleet.folder, "--format", "prometheus", expect=3).stdout
    assert 'verdict="inconclusive"} 1' in text
    assert "warpgauge_last_check_timestamp_seconds 1767308400" in text


def test_gpus_are_not_counted_in_silence_without_private_files(fleet):
    fleet.add_node(None, 4)
    answer = answer_of("fleet", "report", fleet.folder, "--gpus", 8, expect=1)
    assert codes(answer["host"]["causes"]) == ["not_counted"]
    warpgauge("check", fleet.folder, "--expect", 8, expect=3)


@pytest.mark.parametrize("command", [["check"], ["fleet", "report"]])
def test_a_folder_with_odd_things_in_it_is_judged_with_each_run_once(fleet, command):
    fleet.add_node("n1", 4)
    shutil.copytree(fleet.folder / "run-1", fleet.folder / "copy")
    (fleet.folder / "lost+found").mkdir(mode=0)
    (fleet.folder / "here").symlink_to(fleet.folder)
    (fleet.folder / "loop").symlink_to("loop")
    for name in ("pipe.json", "pipe.fleet.txt"):
        os.mkfifo(fleet.folder / name)
    answer = answer_of(*command, fleet.folder, expect=0)
    assert [gpu["run_count"] for gpu in answer["gpus"]] == [1] * 4


@pytest.mark.parametrize("slower, code", [(1, 0), (2, 1)])
@pytest.mark.parametrize("command", [["check"], ["check", "--exit-codes", "slurm"],
                                     ["fleet", "report"]])
def test_a_full_standard_output_leaves_the_exit_code(fleet, command, slower, code):
    fleet.add("n1", 0, fleet.run(slower))
    with open("/dev/full", "w") as full:
        done = subprocess.run([BIN / "warpgauge", *command, fleet.folder], stdout=full, text=True,
                              stderr=subprocess.PIPE)
    assert done.returncode == code and "cannot write the output" in done.stderr


@pytest.fixture
def slow_node(tmp_path):
    node = FakeNode(tmp_path / "bin", gpus=1)
    node.set_suite("global", SLOW_MEMORY)
    return node


@pytest.mark.parametrize("obstacle", ["no folder", "full disk"])
def test_a_fail_stands_when_it_cannot_be_saved(slow_node, tmp_path, obstacle):
    (tmp_path / "file").touch()
    out = tmp_path / ("file/runs" if obstacle == "no folder" else "runs")
    limit = "trap '' XFSZ; ulimit -f 4; " if obstacle == "full disk" else ""
    done = subprocess.run(
        ["sh", "-c", limit + 'exec "$@"', "sh", BIN / "warpgauge", "check", "--json", "--bin-dir",
         slow_node.folder, "--out", out, "--exit-codes", "slurm"], capture_output=True, text=True)
    (gpu,) = json.loads(done.stdout)["gpus"]
    assert (done.returncode, gpu["verdict"]) == (1, "fail") and "not_saved" in codes(gpu["remarks"])


def test_run_exits_1_on_a_fail_keeps_the_earlier_run_and_hides_its_identity(slow_node, tmp_path):
    path = tmp_path / "mine.json"
    for source, target in ((RELEASE_1, path), (log_of(RELEASE_1), log_of(path))):
        shutil.copy(source, target)
    done = warpgauge("run", "--suite", "global", "--bin-dir", slow_node.folder, "--out", path,
                     expect=1)
    assert "FAIL. This GPU's memory is too slow" in done.stdout
    earlier = tmp_path / "mine-earlier-1.json"
    assert log_of(earlier).read_bytes() == log_of(RELEASE_1).read_bytes()
    assert earlier.read_bytes() == RELEASE_1.read_bytes() and str(earlier) in done.stderr
    assert stat.S_IMODE((tmp_path / "mine.node.txt").stat().st_mode) == 0o600


def test_a_folder_that_is_set_up_for_a_group_shares_the_private_files_with_it(tmp_path):
    node = FakeNode(tmp_path / "bin", gpus=1, skips_all=True)
    (out := tmp_path / "shared").mkdir()
    out.chmod(0o2775)
    warpgauge("check", "--bin-dir", node.folder, "--out", out, expect=3, umask=0o022)
    assert [stat.S_IMODE(path.stat().st_mode) for path in out.glob("*.node.txt")] == [0o640]


def test_every_published_run_passes():
    answer = answer_of("check", ROOT / "results", expect=0)
    assert len(answer["gpus"]) == len(list((ROOT / "results").glob("*/*.json")))
