"""`warpgauge fleet report` on made-up fleets."""

import csv
import json
import re
import shutil

import pytest
from fleet.made_up import LOST, FakeFleet
from programs import ROOT, warpgauge
from runs import Run, log_of
from suites.recorded_suite import RecordedSuite
from verdicts import codes

LONG_AGO, LATER = "2020-01-01T00:00:00Z", "2099-01-01T00:00:00Z"


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    fleet = FakeFleet(tmp_path_factory.mktemp("healthy") / "runs")
    fleet.add_node("n9", 4)
    fleet.add_node("n10", 4)
    return fleet


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "no-peers").mkdir()
    return FakeFleet(tmp_path / "runs")


@pytest.fixture
def fleet(empty, healthy):
    shutil.copytree(healthy.folder, empty.folder)
    empty.count = healthy.count
    return empty


def shown(fleet, *flags, expect):
    return warpgauge("fleet", "report", fleet.folder, "--results", fleet.folder.parent / "no-peers",
                     *flags, expect=expect).stdout


def report(fleet, *flags, expect):
    return json.loads(shown(fleet, "--json", *flags, expect=expect))


def accused(answer):
    return [(gpu["label"], gpu["verdict"], gpu["outlier"]) for gpu in answer["gpus"]
            if gpu["outlier"] or gpu["verdict"] != "pass"]


def remark(answer, code):
    return next(found["message"] for found in answer["remarks"] if found["code"] == code)


def test_a_healthy_fleet_passes(fleet):
    answer = report(fleet, expect=0)
    assert [(gpu["node"], gpu["index"]) for gpu in answer["gpus"]] == [
        (node, index) for node in ("n9", "n10") for index in range(4)]
    assert (accused(answer), answer["missing_nodes"], answer["unreadable"]) == ([], [], [])
    text = shown(fleet, expect=0)
    assert text.startswith("PASS. 8 GPUs on 2 nodes") and "links between GPUs" in text


def test_the_real_published_runs_have_no_outlier():
    answer = json.loads(warpgauge("fleet", "report", ROOT / "results", "--json").stdout)
    assert len(answer["gpus"]) >= 13 and accused(answer) == []


@pytest.mark.parametrize("suite", ["global", "arithmetic"])
def test_a_card_6_percent_slow_is_an_outlier_and_one_3_percent_slow_is_not(fleet, suite):
    for index, slower in enumerate([1, 1.03, 1.07, 1]):
        run = fleet.run(slower, suite)
        for series in run.series("arithmetic"):
            if suite == "arithmetic" and "median_ns" in series.get("seen", {}):
                series["seen"]["median_ns"] = round(series["seen"]["median_ns"] * slower)
        fleet.add("n1", index, run)
    answer = report(fleet, expect=1)
    assert accused(answer) == [("n1 GPU 2", "pass", True)] and answer["gpus"][0]["outlier"]
    assert re.search(r"is [56]\.\d% slower than the median of the 12 cards",
                     answer["gpus"][0]["causes"][0]["message"])


def test_a_tensor_rate_may_lag_more_among_few_cards_since_healthy_clocks_differ(empty):
    def add(index, slower):
        run = empty.run().add(RecordedSuite("tensor", empty.folder), "tensor")
        for series in run.series("tensor"):
            series["seen"] = {key: round(value * slower) if key.endswith("_ns") else value
                              for key, value in series.get("seen", {}).items()}
        empty.add(f"n{index}", 0, run.scale(slower, "tensor"))

    for index in range(23):
        add(index, 1.09 if index == 0 else 1)
    assert accused(report(empty, expect=0)) == []
    add(23, 1)
    assert accused(report(empty, expect=1)) == [("n0 GPU 0", "pass", True)]


def test_a_tensor_loop_that_met_a_lower_clock_once_makes_no_outlier(empty):
    """One healthy H100 gave 1750 and 1958 TOP/s in the INT8 loop, half a minute apart."""
    for index, slower in enumerate([1958 / 1750, 1, 1, 1, 1.16]):
        run = empty.run().add(RecordedSuite("tensor", empty.folder), "tensor")
        run.series("tensor", "int8")[0]["seen"]["median_ns"] = round(1_130_000 * slower)
        empty.add(f"n{index}", 0, run)
    assert accused(report(empty, "--tolerance", 30, expect=1)) == [("n4 GPU 0", "pass", True)]


def test_a_link_on_a_shared_host_is_no_outlier_and_one_at_half_speed_is(empty):
    for index, slower in enumerate([1, 1, 1, 1, 1.5, 2]):
        empty.count += 1
        run = Run(ROOT / "tests/fixtures/current/check.json").repeat(index).scale(slower, "link")
        empty.add(f"n{index}", 0, run)
    assert accused(report(empty, expect=1)) == [("n5 GPU 0", "pass", True)]


def test_a_fast_card_is_no_outlier(empty):
    empty.add_node("n1", 4, slower=1.06)
    empty.add("n2", 0)
    assert accused(report(empty, expect=0)) == []


def test_failed_gpus_come_first_then_outliers_with_what_explains_them(fleet):
    fleet.add("n1", 0, fleet.run(1.08).set_gpu(power_limit_mw=400_000))
    fleet.add("n2", 0, fleet.run(1.5))
    answer = report(fleet, expect=1)
    assert accused(answer) == [("n2 GPU 0", "fail", True), ("n1 GPU 0", "pass", True)]
    assert codes(answer["gpus"][1]["causes"]) == ["outlier", "power_capped"]
    assert "700 W on 9 GPUs; 400 W on 1 GPU (n1)" in remark(answer, "power_limits_differ")
    text = shown(fleet, expect=1)
    assert text.startswith("NEEDS A LOOK. 10 GPUs on 4 nodes: 1 failed, 1 outlier, 8 passed.")
    assert re.search(r"FAIL +n2 GPU 0 .* This GPU's memory is too slow.*OUTLIER +n1 GPU 0",
                     text, re.S)
    assert max(map(len, text.splitlines())) <= 100


def test_a_fleet_that_is_bad_throughout_does_not_pass(empty):
    empty.add_node("n1", 3, slower=1.5)
    assert accused(report(empty, expect=1)) == [(f"n1 GPU {i}", "fail", False) for i in range(3)]


def test_a_whole_slow_node_is_named_also_when_it_is_half_of_the_fleet(fleet):
    fleet.add_node("hot", 4, slower=1.09)
    assert "node hot is slow: 4 of its 4" in remark(report(fleet, expect=1), "slow_node")
    fleet.add_node("hotter", 4, slower=1.09)
    answer = report(fleet, expect=1)
    assert [node["node"] for node in answer["nodes"] if node["slow"]] == ["hot", "hotter"]
    assert "8 of 16" in remark(answer, "uneven_model")


def test_drivers_and_nvlinks_that_differ_are_remarks(empty):
    for index, up in enumerate([18, 18, 0]):
        states = {"nvlinks_up": up, "nvlink_disabled": int(up == 0)}
        empty.add("n1", index, empty.run().set_conditions(states=states))
    empty.add_node("n2", 3, driver_version="550.54.15")
    empty.add_node("n3", 1)
    answer = report(empty, expect=0)
    assert "550.54.15 on 3 GPUs (n2)" in remark(answer, "drivers_differ")
    assert "0 up on 1 GPU (n1 GPU 2)" in remark(answer, "nvlinks_differ")
    assert answer["links"]["verdict"] == "not_checked"
    assert remark(answer["links"], "links_not_tested").endswith("unchecked on n1, n2.")


def test_models_are_not_held_against_each_other(fleet):
    fleet.add_node("other", 1, slower=1.1, name="Made-up GPU")
    answer = report(fleet, expect=0)
    assert [model["gpu_count"] for model in answer["models"]] == [8, 1]
    assert "Made-up GPU" in remark(answer, "too_few_to_compare")


def test_a_gpu_that_someone_else_was_using_is_not_accused(fleet):
    fleet.add("n1", 0, fleet.run(1.1).set_conditions(other_gpu_processes=1))
    assert not any(gpu["outlier"] for gpu in report(fleet, expect=None)["gpus"])


def test_several_runs_of_one_gpu_count_as_one(empty):
    empty.add_node("n1", 3)
    for _ in range(4):
        last = empty.add("n2", 0, empty.run(1.08))
    shutil.copytree(last.parent, empty.folder / "copy", ignore=shutil.ignore_patterns("*.node.txt"))
    answer = report(empty, expect=1)
    assert accused(answer) == [("n2 GPU 0", "pass", True)]
    assert [gpu["run_count"] for gpu in answer["gpus"]] == [4, 1, 1, 1]


def test_a_wrong_answer_stands_though_a_later_run_passed(empty):
    earlier = empty.run().end("arithmetic", reason="a wrong sum", failure="wrong_answer")
    earlier.one("plan")["started_at"] = LONG_AGO
    empty.add("n1", 0, earlier)
    path = empty.add("n1", 0)
    (gpu,) = report(empty, expect=1)["gpus"]
    assert (gpu["file"], codes(gpu["causes"])) == (str(path), ["wrong_answer", "failed_some_runs"])


def test_a_run_that_was_cut_short_does_not_pass(empty):
    run = empty.run()
    run.one("plan")["suites"].append("memtest")
    empty.add("n1", 0, run)
    answer = report(empty, expect=1)
    assert (accused(answer), answer["missing_nodes"]) == (
        [("n1 GPU 0", "inconclusive", False)], ["n1"])


def test_a_run_without_its_private_file_is_labelled_by_path(fleet):
    path = fleet.add(None, 0, fleet.run(1.08))
    first = report(fleet, expect=1)["gpus"][0]
    assert (first["label"], first["file"], first["node"]) == (str(path), str(path), None)
    assert str(path) in shown(fleet, expect=1)


def test_a_damaged_file_is_listed_and_stops_nothing(fleet):
    cut, forged = fleet.add("n1", 0), fleet.add("n1", 1)
    log_of(cut).write_text(log_of(cut).read_text()[:5000])
    forged.write_text(forged.read_text().replace('"value": 3', '"value": 4'))
    (fleet.folder / "x.fleet.txt").write_text("[{")
    answer = report(fleet, expect=1)
    assert {found["file"] for found in answer["unreadable"]} == {
        str(cut), str(forged), str(fleet.folder / "x.fleet.txt")}
    assert len(answer["gpus"]) == 8 and all(found["message"] for found in answer["unreadable"])


def test_a_node_that_was_asked_and_gave_too_little_is_missing(fleet):
    fleet.note({"node": "n9", "asked_at": LONG_AGO, "expected_gpus": 4, "problem": "Not shown."},
               {"node": "n10", "asked_at": LONG_AGO, "expected_gpus": 8},
               {"node": "n11", "asked_at": LONG_AGO, "expected_gpus": 8, "problem": "It is down."})
    answer = report(fleet, expect=1)
    assert answer["missing_nodes"] == ["n10", "n11"]
    assert [node["missing"] for node in answer["nodes"]] == [
        None, "It finished the check of only 4 of its 8 GPUs.",
        "It gave no finished run. It is down."]


def test_an_earlier_pass_does_not_stand_in_for_a_node_but_a_slow_clock_does_no_harm(fleet):
    fleet.add("n1", 0, job_id="7")
    fleet.note(*({"node": node, "asked_at": LATER, "job_id": "7", "expected_gpus": 1}
                 for node in ("n1", "n9")))
    assert report(fleet, expect=1)["missing_nodes"] == ["n9"]


def test_too_few_nodes_or_gpus_show_by_the_flags_or_beside_the_other_nodes(fleet):
    assert "2 of the 3" in remark(report(fleet, "--nodes", 3, expect=1), "too_few_nodes")
    assert report(fleet, "--gpus", 8, expect=1)["missing_nodes"] == ["n9", "n10"]
    fleet.add_node("half", 2)
    assert "half (2)" in remark(report(fleet, expect=0), "gpu_counts_differ")
    fleet.add_node("short", 3)
    assert report(fleet, expect=1)["missing_nodes"] == ["short"]


def test_a_lost_gpu_and_its_earlier_run_are_one_gpu(empty):
    empty.add("n1", 0, pci_address=LOST["pci_address"])
    empty.note({"node": "n1", "asked_at": LATER, "unreachable": [LOST]})
    (gpu,) = report(empty, expect=1)["gpus"]
    assert (gpu["verdict"], gpu["uuid"]) == ("fail", "GPU-n1-0")


def test_no_runs_are_no_pass(empty):
    assert "no folder" in warpgauge("fleet", "report", empty.folder, expect=1).stderr
    empty.folder.mkdir()
    assert report(empty, expect=1)["gpus"] == []


def test_a_name_stays_text_in_every_format(fleet):
    name = '=<b>"x"\\|\x1b'
    fleet.add(name, 0, fleet.run(1.08))
    fleet.note({"node": "dead", "asked_at": LONG_AGO, "expected_gpus": 2})
    assert "\x1b" not in shown(fleet, expect=1)
    assert "<b>" not in shown(fleet, "--format", "markdown", expect=1).replace("\\<", "")
    rows = list(csv.DictReader(shown(fleet, "--format", "csv", expect=1).splitlines()))
    assert rows[0]["node"].startswith("'=<b>") and rows[0]["outlier"] == "true"
    assert 2900 < float(rows[0]["global.read (GB/s)"]) < 3100
    assert (len(rows), rows[-1]["node"], rows[-1]["verdict"]) == (10, "dead", "missing")
    metrics = shown(fleet, "--format", "prometheus", expect=1)
    assert r'warpgauge_gpu_outlier{node="=<b>\"x\"\\|?",gpu="0",' in metrics
    assert 'warpgauge_node_missing{node="dead"} 1\n' in metrics
    series = [line.rpartition(" ")[0] for line in metrics.splitlines() if line[0] != "#"]
    assert len(series) == len(set(series))


def test_the_page_has_a_map_of_nodes_by_gpus(fleet):
    fleet.add("<b>n1", 0, fleet.run(1.08))
    fleet.note({"node": "dead", "asked_at": LONG_AGO, "expected_gpus": 2})
    done = warpgauge("fleet", "report", fleet.folder, "--format", "html", expect=1)
    if "built without HTML" in done.stderr:
        pytest.skip("this build has no HTML output")
    rows = re.findall(r"<dt>([^< ]*).*?<dd>(.*)</dd>", done.stdout)
    assert {name: re.findall(r'<i class="(\w+)"', cells) for name, cells in rows} == {
        "&lt;b&gt;n1": ["outlier"], "dead": ["missing"] * 2, "n9": ["pass"] * 4,
        "n10": ["pass"] * 4}
    assert "<b>n1" not in done.stdout
