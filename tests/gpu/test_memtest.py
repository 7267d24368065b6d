"""The memory test on a real GPU: healthy, with each injected fault, and with little memory free."""

import ctypes
import json
from contextlib import contextmanager

import pytest
from programs import errors, run, warpgauge
from runs import Run

MIB = 1 << 20


@pytest.fixture
def measure(tmp_path):
    def with_fault(fault=None):
        path = tmp_path / "run.json"
        options = ["--", "--inject", fault] if fault else []
        warpgauge("run", "--suite", "memtest", "--out", path, *options, expect=1 if fault else 0)
        assert errors(path) == set()
        suite = json.loads(path.read_text())["suites"]["memtest"]
        assert (suite["status"], suite["canonical"]) == ("ok", fault is None)
        [timed] = Run(path).series("memtest", "write_and_read")
        region_bytes = timed["work"]["region_bytes"]
        regions = -(-timed["seen"]["tested_bytes"] // region_bytes)
        return suite, region_bytes, regions // 2 * region_bytes
    return with_fault


@contextmanager
def holding_all_but(left_bytes):
    """Takes the memory of GPU 0, as another program would."""
    cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    free, total, memory = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_void_p()
    assert cuda.cuInit(0) == cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0
    try:
        assert cuda.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
        held = ctypes.c_size_t(free.value - left_bytes)
        assert cuda.cuMemAlloc_v2(ctypes.byref(memory), held) == 0
        yield
    finally:
        cuda.cuCtxDestroy_v2(context)


def test_a_healthy_gpu_has_no_wrong_word(measure):
    suite, _, _ = measure()
    assert suite["metrics"]["wrong_words"]["value"] == 0
    assert not suite.get("faults")
    assert suite["metrics"]["tested_percent"]["value"] > 25
    assert suite["metrics"]["slowest_region"]["value"] < 1.25


def test_a_stuck_bit_is_found_in_half_of_the_patterns_and_placed(measure):
    suite, _, middle = measure("stuck-bit")
    assert suite["metrics"]["wrong_words"]["value"] == 6
    [fault] = suite["faults"]
    assert (fault["name"], fault["at"]) == ("wrong_word", {"offset_bytes": middle + 4 * 2001})
    assert fault["seen"]["flipped_bits"] == 1 << 19


def test_two_ranges_that_are_the_same_memory_are_found_and_placed(measure):
    suite, region_bytes, middle = measure("same-memory")
    [same] = [fault for fault in suite["faults"] if fault["name"] == "same_memory"]
    assert same["seen"]["other_offset_bytes"] - same["at"]["offset_bytes"] == middle
    ranges = [(fault["at"]["offset_bytes"], fault["seen"]["length_bytes"])
              for fault in suite["faults"] if fault["name"] == "wrong_range"]
    assert ranges == [(0, region_bytes), (middle, region_bytes)]
    assert suite["metrics"]["wrong_words"]["value"] > region_bytes / 4


def test_with_little_memory_free_it_tests_that_and_says_how_much():
    # The harness would skip the suite beside another process, so its program is run alone.
    with holding_all_but(1024 * MIB):
        printed = run("warpgauge-memtest", "--device", 0).stdout
    records = {record.get("name"): record for record in map(json.loads, printed.splitlines())}
    assert 0 < records["write_and_read"]["seen"]["tested_bytes"] < 1024 * MIB
    assert records["wrong_words"]["values"] == [0] * 12
