"""The story of docs/comparing.md: from a choice of GPU to a published run of one's own."""

import csv
import io
import json
import re
import shutil

from programs import ROOT, warpgauge
from runs import Run


def shown_after(command):
    """The lines that the manual shows as this command's output, without those that it cut."""
    manual = (ROOT / "docs/comparing.md").read_text()
    block = re.search(rf"^\$ {command}\n(.*?)^(```|\$)", manual, re.MULTILINE | re.DOTALL)[1]
    return [line for line in block.splitlines() if line not in ("", "...")]


def rows_of(*command):
    return {(row["suite"], row["metric"]): row for row in csv.DictReader(
        io.StringIO(warpgauge(*command, "--format", "csv").stdout))}


def test_a_programmer_compares_two_models_and_then_publishes_a_run(service):
    # The manual's runs, since later ones will move the medians.
    for path in (ROOT / "results").glob("*/2026-12-*"):
        (service.results / path.parent.name).mkdir(exist_ok=True)
        shutil.copy(path, service.results / path.parent.name)
    service.git("add", ".")
    service.git("commit", "--quiet", "--message", "The published runs")
    record, read = ("--results", service.results), ("global", "read")

    lines = warpgauge("compare", "h100", "h200", *record).stdout.splitlines()
    expected = shown_after("warpgauge compare h100 h200")
    assert len(expected) > 5 and [line for line in expected if line not in lines] == []
    before = rows_of("browse", "h100", *record)[read]
    assert rows_of("compare", "h100", "h200", *record)[read]["a"] == before["median"]

    mine = service.new_run(Run().only("global", "arithmetic").repeat("mine"))
    table = warpgauge("compare", mine, "h100", "--format", "markdown", *record).stdout
    assert re.search(r"^\| Memory bandwidth, reading \|.*\| the same \|$", table, re.MULTILINE)

    done = service.converse("submit", mine, "--name", "Test Member", *record)
    assert done.stdout.startswith("Verdict: PASS.")
    run_id = json.loads(mine.read_text())["id"]
    review = " ".join(service.operate("review", "show", run_id).stdout.split())
    assert "Verdict PASS." in review and "Credit Test Member" in review
    service.operate("review", "approve", run_id)
    shown = warpgauge("browse", "h100", "--format", "markdown", *record).stdout
    assert re.search(rf"^\| {run_id} \|.*\| Test Member \|$", shown, re.MULTILINE)
    assert int(rows_of("browse", "h100", *record)[read]["count"]) == int(before["count"]) + 1
