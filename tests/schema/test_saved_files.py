"""Files as people save them read the same; damaged and oversized ones are named and refused."""

import json
import shutil
import subprocess

import pytest
from programs import errors, findings, warpgauge
from runs import RECORDED, log_of

RESULTS, LOG = RECORDED.read_text(), log_of(RECORDED).read_text()


def save(folder, results=RESULTS, log=LOG, encoding="utf-8"):
    path = folder / "run.json"
    path.write_bytes(results.encode(encoding))
    log_of(path).write_bytes(log.encode(encoding))
    return path


def redump(text, **options):
    documents = [text] if text is RESULTS else text.splitlines()
    return "\n".join(json.dumps(json.loads(document), **options) for document in documents)


def verdict(path):
    found = findings(path)
    return found["valid"], [(w["code"], w["message"]) for w in found["warnings"]]


def only_error(path):
    (error,) = findings(path)["errors"]
    return error


@pytest.mark.parametrize("resave", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeff" + text,
    lambda text: "\ufeff\r\n" + text.replace("\n", "\n\n") + "  \n",
    lambda text: text.rstrip(),
    lambda text: redump(text, sort_keys=True),
    lambda text: redump(text, indent="\t", ensure_ascii=False),
], ids=["crlf", "bom", "empty lines", "no last line end", "sorted keys", "indented"])
def test_the_way_a_pair_was_saved_does_not_matter(tmp_path, resave):
    assert verdict(save(tmp_path, resave(RESULTS), resave(LOG))) == verdict(RECORDED)
    assert errors(tmp_path / "run.json") == set()


@pytest.mark.parametrize("name", ["my run.v2", "größe"])
def test_a_pair_may_be_renamed(tmp_path, name):
    shutil.copy(RECORDED, tmp_path / f"{name}.json")
    shutil.copy(log_of(RECORDED), tmp_path / f"{name}.raw.txt")
    assert errors(tmp_path / f"{name}.json") == set()


def test_a_missing_log_is_named(tmp_path):
    log_of(save(tmp_path)).unlink()
    error = only_error(tmp_path / "run.json")
    assert error["code"] == "missing_log" and "run.raw.txt" in error["message"]


def test_a_log_without_results_does_not_pass_in_a_folder(tmp_path):
    save(tmp_path).unlink()
    assert errors(tmp_path) == {"unreadable"}


def test_a_log_in_place_of_results_is_named():
    error = only_error(log_of(RECORDED))
    assert error["code"] == "wrong_file" and "found a raw log" in error["message"]


def test_derive_with_swapped_arguments_names_the_cause_and_loses_nothing(tmp_path):
    path = save(tmp_path)
    assert "found results" in warpgauge("derive", path, "--out", log_of(path), expect=1).stderr
    warpgauge("derive", log_of(path), "--out", log_of(path), expect=1)
    assert log_of(path).read_text() == LOG


@pytest.mark.parametrize("which", ["results", "log"])
@pytest.mark.parametrize("text", ["", "\n", "\ufeff"])
def test_an_empty_file_is_named(tmp_path, which, text):
    assert "an empty file" in only_error(save(tmp_path, **{which: text}))["message"]


def test_utf16_is_named(tmp_path):
    assert "UTF-16" in only_error(save(tmp_path, encoding="utf-16"))["message"]


@pytest.mark.parametrize("which, text", [("results", RESULTS), ("log", LOG)],
                         ids=["results", "log"])
def test_a_duplicate_key_is_an_error(tmp_path, which, text):
    doubled = text.replace('"sm_count":', '"sm_count":1,"sm_count":', 1)
    assert errors(save(tmp_path, **{which: doubled})) == {"duplicate_key"}


@pytest.mark.parametrize("edit", [
    {"results": RESULTS.replace('"version": 1', '"version": 2, "novelty": []', 1)},
    {"results": RESULTS.replace('"derivation": 1', '"derivation": 999', 1)},
    {"log": LOG.replace('"version":1', '"version":2,"novelty":[]', 1)},
], ids=["results", "derivation", "log"])
def test_a_newer_format_asks_for_an_upgrade(tmp_path, edit):
    error = only_error(save(tmp_path, **edit))
    assert error["code"] == "newer_format" and "Upgrade" in error["message"]


@pytest.mark.parametrize("which", ["results", "log"])
@pytest.mark.parametrize("text", [
    " " * 8_000_000 + "{}",
    "[" * 1_000_000,
    '{"a":' * 1_000_000,
    '{"a":"' + "x" * 1025 + '"}',
    json.dumps({str(key): 0 for key in range(257)}),
    '{"a":[' + "0," * 3_000_000 + "0]}",
], ids=["size", "lists", "objects", "string", "keys", "values"])
def test_input_past_a_limit_is_refused(tmp_path, which, text):
    assert errors(save(tmp_path, **{which: text})) == {"over_limit"}


def test_an_endless_file_is_refused():
    assert errors("/dev/zero") == {"over_limit"}


def test_text_after_the_results_is_an_error(tmp_path):
    assert errors(save(tmp_path, results=RESULTS + "{}")) == {"malformed"}


def test_a_syntax_error_gives_its_line(tmp_path):
    lines = LOG.splitlines(keepends=True)
    lines[6] = lines[6].replace(":", "=", 1)
    assert only_error(save(tmp_path, log="".join(lines)))["place"].endswith("run.raw.txt:7")


def test_the_locale_changes_no_byte(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"],
                   check=True)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    path = save(tmp_path)
    warpgauge("derive", log_of(path), "--out", path, env=german)
    assert path.read_text() == RESULTS
    assert warpgauge("report", path, env=german).stdout == warpgauge("report", path).stdout
