"""Includes follow the table in docs/architecture.md."""

import re

import pytest
from programs import ROOT

# Each row of the table: a folder, its job, and the folders that it may include.
ROWS = re.findall(r"^\| `(\S+/)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.M)
BELOW = {folder: re.findall(r"`(\S+/)`", below) for folder, below in ROWS}
SUITES = [folder.name for folder in (ROOT / "suites").iterdir() if folder.is_dir()]
SOURCES = {str(path.relative_to(ROOT)): path.read_text()
           for listed in ROOT.glob("*/CMakeLists.txt") if listed.parent.name != "tests"
           for path in listed.parent.rglob("*") if path.suffix in (".cpp", ".hpp", ".cu", ".cuh")}


def layer_of(path):
    return max((folder for folder in BELOW if path.startswith(folder)), key=len)


def reachable(layer):
    return {layer}.union(*map(reachable, BELOW[layer]))


def test_the_table_has_a_row_for_each_folder_of_sources_and_no_other():
    assert {layer_of(path) for path in SOURCES} == set(BELOW)


@pytest.mark.parametrize("layer", BELOW)
def test_a_folder_includes_only_what_lies_below_it(layer):
    for path, code in SOURCES.items():
        if layer_of(path) == layer:
            for header in re.findall(r'#include "(\S+/\S+)"', code):
                assert layer_of(header) in reachable(layer), f"{path} includes {header}"


def test_only_a_suite_names_a_suite():
    named = re.compile(r'(find_suite\(|suites\.\w+\(|suites\[|(name|suite) [!=]= )"(%s)"'
                       % "|".join(SUITES))
    assert [path for path, code in SOURCES.items()
            if layer_of(path) != "suites/" and named.search(code)] == []
