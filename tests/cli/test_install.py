"""An installed copy works from any folder, wherever it has been moved."""

import json
import re
import subprocess

from programs import BIN, BUILD, run


def test_a_moved_installation_finds_its_suites_and_the_published_runs(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path / "first"], check=True)
    program = (tmp_path / "first").rename(tmp_path / "moved") / "bin/warpgauge"
    link = tmp_path / "link"
    link.symlink_to(program)
    run(link, "run", "--suite", "histogram", "--out", "run.json", cwd=tmp_path,
        env={"CUDA_VISIBLE_DEVICES": ""})
    suites = json.loads((tmp_path / "run.json").read_text())["suites"]
    assert "cpu" in suites["histogram"]["metrics"]
    assert "H100" in run(link, "browse", cwd=tmp_path).stdout


def test_a_built_program_looks_for_libraries_only_around_itself():
    dynamic = subprocess.check_output(["readelf", "--dynamic", BIN / "warpgauge"], text=True)
    folders = ":".join(re.findall(r"Library r(?:un)?path: \[(.*)\]", dynamic) or ["$ORIGIN"])
    assert all(folder.startswith("$ORIGIN") for folder in folders.split(":")), folders
