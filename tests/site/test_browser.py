"""Runs the tests in browser.mjs and pictures.mjs, on pages that it builds for them."""

import json
import os
import shutil
import subprocess

import pytest
from programs import ROOT, warpgauge
from runs import RECORDED, Run
from suites.recorded_suite import RecordedSuite, joined_run


def run_in_chromium(script, **given):
    node, chromium = shutil.which("node"), shutil.which("chromium")
    if not (node and chromium and (ROOT / "node_modules/playwright-core").is_dir()):
        stop = pytest.fail if "CI" in os.environ else pytest.skip
        stop("the browser tests need Chromium, Node 18 and `npm ci`")
    subprocess.run([node, "--test-reporter=spec", ROOT / "tests/site" / script], check=True,
                   env={**os.environ, "CHROMIUM": chromium, **given}, timeout=600)


def test_the_site_works_in_chromium(sample, hostile, tmp_path):
    report = tmp_path / "report.html"
    report.write_text(warpgauge("report", RECORDED, "--format", "html").stdout)
    run_in_chromium("browser.mjs", SITE=sample.out, REPORT=report, RECORDED=RECORDED,
                    HOSTILE=hostile)


def test_the_roofline_the_maps_and_the_curves_over_time(record, tmp_path):
    whole = joined_run(arithmetic="h100", tensor="h100", memtest="h100", burn="h100")
    broken = joined_run(arithmetic="h100-wrong-sm")
    cycles = broken.series("arithmetic", "sm_cycles")[0]["values"]
    cycles[17] = round(cycles[17] * 1.25)
    runs = {"whole": whole, "broken": broken, "only-dram": Run().only("global"),
            "only-rates": joined_run(arithmetic="h100").only("arithmetic"),
            "caches": RecordedSuite("cache", tmp_path, "h200"),
            "no-roof": Run().only("launch")}
    for name, run in runs.items():
        report = warpgauge("report", run.save(tmp_path / f"{name}.json"), "--format", "html")
        (tmp_path / f"{name}.html").write_text(report.stdout)
    # On the site, the burn is made up: eight hours, with a dip after two.
    results = json.loads(whole.save(record.results / "whole.json").read_text())
    results["suites"]["burn"]["metrics"]["sustained"]["points"] = [
        {"second": second, "value": 300 if second == 7200 else 680, "spread_percent": None}
        for second in range(30, 28_801, 30)]
    (record.results / "whole.json").write_text(json.dumps(results))
    record.build()
    run_in_chromium("pictures.mjs", SITE=record.out, REPORTS=tmp_path)
