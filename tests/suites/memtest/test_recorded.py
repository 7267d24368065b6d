"""Derivations, bounds and cross-checks, on edits of logs recorded on a real H100."""

import pytest
from suites.recorded_suite import RecordedSuite

GIB = 1 << 30


@pytest.fixture
def run(tmp_path):
    return RecordedSuite("memtest", tmp_path)


@pytest.fixture
def stuck(tmp_path):
    return RecordedSuite("memtest", tmp_path, "h100-stuck-bit")


def shrink(run, tested_bytes):
    """As if only so much had been free."""
    [timed], [regions] = run.at("write_and_read"), run.at("region_read_ns")
    share = tested_bytes / timed["seen"]["tested_bytes"]
    run.scale(share)
    timed["seen"]["tested_bytes"] = tested_bytes
    del regions["values"][tested_bytes // GIB:]
    if not regions["values"]:
        regions.clear()
        regions.update(type="skip", name="region_read_ns", reason="too little memory was free")
    return run


def test_a_real_h100_is_tested_nearly_whole_and_has_no_wrong_word(run):
    value = {key: metric["value"] for key, metric in run.result()["metrics"].items()}
    assert 97 < value["tested_percent"] < 100
    assert value["wrong_words"] == 0
    assert 3000 < value["bandwidth"] < 3352
    assert 1 <= value["slowest_region"] < 1.02
    assert run.caveats() == ""


def test_a_stuck_bit_is_a_result_with_its_place_and_costs_no_figure(stuck):
    result = stuck.result()
    assert result["status"] == "ok"
    assert result["metrics"]["wrong_words"]["value"] == 6
    [fault] = result["faults"]
    assert fault["at"] == {"offset_bytes": 39 * GIB + 4 * 2001}
    assert fault["seen"]["flipped_bits"] == 1 << 19
    assert stuck.errors() == set()


def test_the_same_memory_twice_is_named_with_both_ranges(tmp_path):
    run = RecordedSuite("memtest", tmp_path, "h100-same-memory")
    first, *others = run.result()["faults"]
    assert first["name"] == "same_memory"
    assert first["seen"]["other_offset_bytes"] - first["at"]["offset_bytes"] == 39 * GIB
    assert [fault["at"]["offset_bytes"] for fault in others
            if fault["name"] == "wrong_range"] == [0, 39 * GIB]
    assert run.errors() == set()


def test_a_count_without_records_is_an_error(stuck):
    assert stuck.remove(*stuck.all("fault")).errors() == {"inconsistent"}


@pytest.mark.parametrize("counts", [[0] * 12, [0] + [1] * 11])
def test_a_record_that_was_not_counted_is_an_error(stuck, counts):
    stuck.at("wrong_words")[0]["values"] = counts
    assert stuck.errors() == {"inconsistent"}


def test_a_record_outside_the_tested_memory_is_an_error(stuck):
    stuck.one("fault")["at"]["offset_bytes"] = 80 * GIB
    assert stuck.errors() == {"inconsistent"}


def test_more_tested_than_the_card_has_is_an_error(run):
    run.at("write_and_read")[0]["seen"]["tested_bytes"] = 80 * GIB
    assert run.errors() == {"impossible"}


def test_more_regions_than_were_tested_are_an_error(run):
    run.at("write_and_read")[0]["seen"]["tested_bytes"] = 70 * GIB
    assert run.errors() == {"inconsistent"}


def test_a_slow_region_is_a_warning(run):
    run.at("region_read_ns")[0]["values"][17] *= 2
    assert run.value("slowest_region") == pytest.approx(2, rel=0.01)
    assert "at offset 0x440000000 takes 2.00 times as long" in run.caveats()


def test_a_partly_tested_card_says_how_much(run):
    assert "10.1% of it, as the rest was not free" in shrink(run, 8 * GIB).caveats()


def test_a_test_that_the_cache_could_serve_gives_no_bandwidth(run):
    shrink(run, GIB // 16).scale(0.5)
    assert set(run.result()["skipped"]) == {"bandwidth", "slowest_region"}
    assert run.errors() == set()
