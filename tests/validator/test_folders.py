"""Which files of a folder are runs."""

import json
import subprocess

import pytest
from programs import BIN, errors, findings, warpgauge
from runs import RELEASE_1, Run, log_of


@pytest.fixture
def folder(tmp_path):
    Run(RELEASE_1).only("global").save(tmp_path / "runs/run.json")
    return tmp_path / "runs"


def files_in(folder):
    return [file["file"].removeprefix(f"{folder}/") for file in findings(folder)["files"]]


def test_json_that_is_not_ours_is_no_run(folder, tmp_path):
    (folder / "package.json").write_text('{"name": "warpgauge"}')
    (folder / "comments.json").write_text("// not even JSON")
    (folder / "report.json").write_text(warpgauge("report", folder / "run.json", "--json").stdout)
    with open(folder / "verdict.json", "w") as verdict:
        assert subprocess.run([BIN / "warpgauge", "check", "run.json", "--results", ".", "--json"],
                              cwd=folder, stdout=verdict).returncode == 3
    assert json.loads((folder / "verdict.json").read_text())["verdict"] == "inconclusive"
    assert files_in(folder) == ["run.json"]
    warpgauge("browse", "--results", folder)
    warpgauge("site", "--results", folder, "--out", tmp_path / "site")


@pytest.mark.parametrize("keeps_log, length", [(True, 0), (True, 500), (False, 500), (False, None)])
def test_a_damaged_run_is_still_named(folder, tmp_path, keeps_log, length):
    path = folder / "run.json"
    path.write_text(path.read_text()[:length])
    if not keeps_log:
        log_of(path).unlink()
    assert "run.json" in warpgauge("validate", folder, expect=1).stdout
    assert "run.json" in warpgauge("site", "--results", folder, "--out", tmp_path / "site",
                                   expect=1).stderr


def test_a_linked_folder_is_read_and_a_folder_is_read_once(folder, tmp_path):
    Run(RELEASE_1).only("launch").save(tmp_path / "elsewhere/other.json")
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "again").symlink_to(folder)
    assert files_in(folder) == ["linked/other.json", "run.json"]


def test_a_link_that_leads_to_itself_is_named_with_the_remedy(folder):
    (folder / "loop").symlink_to("loop")
    assert f"{folder}/loop: it is a link that leads back to itself; remove" in warpgauge(
        "validate", folder, expect=1).stderr
    assert errors(folder / "loop") == {"unreadable"}


def test_containers_that_share_a_folder_do_not_swap_their_files(tmp_path):
    container = ["unshare", "--map-root-user", "--pid", "--fork"]
    if subprocess.run([*container, "true"]).returncode != 0:
        pytest.skip("this system allows no PID namespaces")
    runs = {suite: Run(RELEASE_1).only(suite).save(tmp_path / f"{suite}.json")
            for suite in ("global", "launch")}
    (tmp_path / "shared").mkdir()
    # Each writer has the process id 1, so a name made from that id would meet this obstacle.
    (tmp_path / "shared/.warpgauge-1.tmp").mkdir()
    for _ in range(10):
        writers = [subprocess.Popen([*container, BIN / "warpgauge", "derive", log_of(path),
                                     "--out", tmp_path / "shared" / path.name],
                                    stderr=subprocess.DEVNULL) for path in runs.values()]
        assert [writer.wait() for writer in writers] == [0, 0]
        for suite in runs:
            assert list(json.loads((tmp_path / f"shared/{suite}.json").read_text())["suites"]) == [
                suite]
