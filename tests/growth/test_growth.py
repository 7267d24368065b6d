"""A made-up suite gains a metric and then a revision; see made_up_suite.cpp."""

import csv
import json

import pytest
from programs import BUILD, ROOT, errors, findings, run, warpgauge
from runs import RELEASE_1, Run, log_of


def release(number, *arguments, **options):
    return run(BUILD / "tests/warpgauge-with-made-up-suite", *arguments,
               env={"MADE_UP_RELEASE": str(number)}, **options)


def measured_by(number, path, seed, fastest_ns=1_000_000, widths=(1, 2)):
    """A run of `global` and the made-up suite, as that release writes it."""
    made = Run(RELEASE_1).only("global").repeat(seed)
    revision = 2 if number == 3 else 1
    made.one("plan")["suites"].append("made-up")
    made.records += [
        {"type": "suite_begin", "suite": "made-up", "revision": revision, "options": {}},
        made.one("device"),
        *({"type": "series", "name": "fill", "at": {"width": at},
           "work": {"bytes": revision * 10**9},
           "samples_ns": [fastest_ns * 2 // width + step for step in (-seed, 0, seed)]}
          for at, width in zip((1, 2), widths)),
        made.one("conditions"), made.one("suite_end")]
    path.parent.mkdir(exist_ok=True)
    log_of(path).write_text(made.text())
    release(number, "derive", log_of(path), "--out", path)
    return path


def edit(path, change):
    results = json.loads(path.read_text())
    change(results)
    path.write_text(json.dumps(results))
    return path


def said_of(path, number=3):
    found = json.loads(release(number, "validate", path, "--json", expect=None).stdout)
    return [finding["code"] for finding in found["errors"] + found["warnings"]]


@pytest.fixture
def record(tmp_path):
    """A run by each release, at 1000, 800 and 500 GB/s."""
    for number, ns in (1, 1_000_000), (2, 1_250_000), (3, 4_000_000):
        measured_by(number, tmp_path / f"record/{number}.json", number, ns)
    return tmp_path / "record"


def test_every_older_run_stays_valid_without_a_warning(record):
    assert "time" not in json.loads((record / "1.json").read_text())["suites"]["made-up"]["metrics"]
    assert said_of(record) == [] and said_of(RELEASE_1) == []


@pytest.mark.parametrize("number", [1, 2, 3])
def test_an_older_run_is_still_compared_with_its_log(record, number):
    path = edit(record / f"{number}.json",
                lambda results: results["suites"]["made-up"]["metrics"]["rate"].update(value=9.5))
    assert said_of(path) == ["not_derived"]


def test_a_metric_is_compared_wherever_it_stands_and_may_be_absent_only_from_older_files(record):
    def claim_to_be_older(results):
        del results["suites"]["made-up"]["derivation"]
    assert said_of(edit(record / "2.json", claim_to_be_older)) == []
    assert said_of(edit(record / "2.json", lambda results: results["suites"]["made-up"]["metrics"][
        "time"].update(value=0.5))) == ["not_derived"]
    assert said_of(edit(record / "3.json", lambda results: results["suites"]["made-up"][
        "metrics"].pop("time"))) == ["not_derived"]


def test_an_older_release_asks_for_an_upgrade(record):
    assert said_of(record / "2.json", 1) == ["newer_format"]
    assert said_of(record / "3.json", 2) == ["unknown_suite"]


def test_each_point_has_its_own_bound(tmp_path):
    assert said_of(measured_by(3, tmp_path / "a.json", 1, 800_000, (2, 2))) == ["impossible"]
    assert said_of(measured_by(3, tmp_path / "b.json", 1, 1_100_000, (1, 2))) == []


def test_compare_gives_an_older_run_the_newer_metric_and_keeps_revisions_apart(record):
    def compared(a, b):
        done = release(3, "compare", record / f"{a}.json", record / f"{b}.json", "--json")
        return json.loads(done.stdout)["suites"]["made-up"]
    time = compared(1, 2)["metrics"]["time"]
    assert (time["a"], time["b"]) == (1, 1.25)
    assert compared(2, 3)["metrics"] == {} and "revision 2" in compared(2, 3)["remarks"][0]


def test_browse_has_each_revision_with_its_own_runs(record):
    done = release(3, "browse", "h100", "--results", record, "--json")
    figures = {(f["revision"], f["metric"]): (f["count"], f["median"])
               for f in json.loads(done.stdout)["gpus"][0]["figures"] if f["suite"] == "made-up"}
    assert figures == {(1, "rate"): (2, 900), (1, "time"): (2, 1.125),
                       (2, "rate"): (1, 500), (2, "time"): (1, 4)}
    assert done.stderr == ""
    assert "made-up, old revision 1" in release(3, "browse", "h100", "--results", record).stdout


def test_the_site_and_the_book_tables_have_each_revision(record, tmp_path):
    (tmp_path / "tables").mkdir()
    for revision in 1, 2:
        (tmp_path / f"tables/fill-{revision}.json").write_text(json.dumps({
            "format": "warpgauge-table", "version": 1, "title": "Filling", "description": "",
            "suite": "made-up", "revision": revision,
            "columns": [{"heading": "Rate", "metric": "rate"},
                        {"heading": "Time", "metric": "time", "at": {"width": 2}}]}))
    release(3, "site", "--results", record, "--tables", tmp_path / "tables",
            "--out", tmp_path / "o")
    site = tmp_path / "o/benchmarks"
    for revision, folder, figures in (1, "made-up-revision-1", ["900", "1.125"]), (
            2, "made-up", ["500", "4"]):
        rows = list(csv.reader((site / f"tables/fill-{revision}.csv").read_text().splitlines()))
        assert rows[1][1:3] == figures
        (runs,) = site.glob(f"gpu/*/{folder}/index.html")
        assert f">{figures[0]}<" in runs.read_text()
        assert f"/{folder}/index.html" in (site / f"tables/fill-{revision}/index.html").read_text()
        assert len(list(site.glob(f"**/{folder}/index.html"))) == 2  # The GPU's runs, the suite.


def test_readers_of_the_record_leave_out_a_suite_that_they_do_not_know(record, tmp_path):
    edit(record / "3.json", lambda results: results["suites"]["made-up"].update(novelty=[1]))
    for command, code in (["browse"], 0), (["site", "--out", tmp_path / "o"], 0), (
            ["check", RELEASE_1], 3):
        stderr = warpgauge(*command, "--results", record, expect=code).stderr
        assert stderr.count("suite_left_out") == 2  # Once for each revision.
    found = json.loads(warpgauge("browse", "h100", "--results", record, "--json").stdout)
    assert {(f["suite"], f["count"]) for f in found["gpus"][0]["figures"]} == {("global", 3)}
    assert errors(record / "1.json") == {"unknown_suite"}


def test_new_counters_states_and_channels_need_no_new_release(tmp_path):
    made = Run(RELEASE_1).only("global").set_readings(fan_percent=40)
    made.one("conditions")["counters"] = {"cosmic_rays": 3}
    made.set_conditions(states={"on_fire": 0})
    path = made.save(tmp_path / "run.json")
    assert findings(path)["errors"] + findings(path)["warnings"] == []
    edit(path, lambda results: results["suites"]["global"]["conditions"].pop("counters"))
    assert errors(path) == {"not_derived"}


def test_an_absent_field_equals_null(tmp_path):
    def change(results):
        del results["gpu"]["mig_profile"], results["suites"]["global"]["reason"]
        results["suites"]["global"].update(failure=None, telemetry=None)
    assert errors(edit(Run(RELEASE_1).save(tmp_path / "run.json"), change)) == set()


def test_the_published_runs_of_release_1_derive_to_the_same_bytes(tmp_path):
    path = ROOT / "results/h200-132sm-141gb/2026-12-25-075c43a81176.json"
    (tmp_path / "run.json").write_bytes(path.read_bytes())
    warpgauge("derive", log_of(path), "--out", tmp_path / "run.json")
    assert (tmp_path / "run.json").read_bytes() == path.read_bytes()
