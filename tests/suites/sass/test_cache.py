"""The cache suite's figures belong to a level only while each load goes through that level, and a
latency is a load's alone only while nothing else lies between two steps of a chain."""

import re

import pytest
from machine_code import named, read_kernels

ARCHITECTURES = "sm_61 sm_70 sm_75 sm_80 sm_89 sm_90 sm_100 sm_120".split()
# How each generation writes a load that bypasses L1, and one of read-only data, which never does.
BYPASSES_L1 = r"\.(CG|STRONG\.GPU|STRONG\.SYS)\b"
READ_ONLY = r"\.(CI|CONSTANT)\b"


@pytest.fixture(scope="module", params=ARCHITECTURES)
def kernels(request):
    return read_kernels("cache", request.param)


def timed(code):
    reads = [place for place, each in enumerate(code) if "SR_CLOCKLO" in each.operands]
    return code[reads[0] + 1:reads[-1]]


def loads(code):
    return [each for each in code if each.name in ("LD", "LDG", "LDS", "LDL")]


def between_loads(code):
    """The names of the instructions between each load and the next."""
    places = [place for place, each in enumerate(code) if loads([each])]
    return [[each.name for each in code[first + 1:second] if each.name != "NOP"]
            for first, second in zip(places, places[1:])]


def assert_each_load_waits_for_the_last(found):
    for first, second in zip(found, found[1:]):
        register = first.operands.split(",")[0]
        assert re.search(rf"\[{register}\b", second.operands), (first, second)


@pytest.mark.parametrize("level, name", [(0, "LDS"), (1, "LDG")])
def test_a_pass_over_16_kib_is_32_loads_of_16_bytes(kernels, level, name):
    found = loads(timed(named(kernels, rf"read_in_sm<\(.*Level\){level}>")[1]))
    assert [(each.name, each.width_bytes) for each in found] == [(name, 16)] * 32
    assert name == "LDS" or all(re.search(READ_ONLY, each.opcode) for each in found)


def test_l2_is_read_by_loads_of_16_bytes_that_bypass_l1(kernels):
    found = loads(named(kernels, "read_l2")[1])
    assert [(each.name, each.width_bytes) for each in found] == [("LDG", 16)] * 4
    assert all(re.search(BYPASSES_L1, each.opcode) for each in found)


def test_a_step_through_global_memory_is_one_cached_load(kernels):
    code = timed(named(kernels, "chase_global")[1])
    found = loads(code)
    assert [(each.name, each.width_bytes) for each in found] == [("LDG", 8)] * 16
    assert not any(re.search(BYPASSES_L1, each.opcode) for each in found)
    assert_each_load_waits_for_the_last(found)
    assert sum(map(len, between_loads(code))) <= 3, "only the loop's own counting"


def test_a_step_through_shared_memory_is_one_load_and_its_address(kernels):
    code = timed(named(kernels, "chase_shared")[1])
    assert [(each.name, each.width_bytes) for each in loads(code)] == [("LDS", 4)] * 16
    assert sum(map(len, between_loads(code))) <= 15 + 3
