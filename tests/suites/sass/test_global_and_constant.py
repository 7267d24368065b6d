"""Reads the machine code of kernels whose figures mean what they say only while the compiler
emits certain instructions."""

import re

import pytest
from machine_code import named, read_kernels

USER_CONSTANTS = "c[0x3]"


@pytest.fixture(scope="module", params=["sm_80", "sm_90", "sm_120"])
def architecture(request):
    return request.param


@pytest.fixture(scope="module")
def kernels(architecture):
    return read_kernels("global_and_constant", architecture)


def timed_stretches(code):
    """What lies between each first and second clock read."""
    reads = [index for index, each in enumerate(code) if "SR_CLOCKLO" in each.operands]
    assert {code[index].name for index in reads} <= {"CS2R", "CS2UR"}, "S2UR is a slow clock read"
    return [code[first + 1:second] for first, second in zip(reads[::2], reads[1::2])]


def constant_reads(code):
    return [each for each in code if USER_CONSTANTS in each.operands]


def address_of(instruction):
    """Whether a register indexes the constant, and its fixed offset."""
    address = re.search(r"c\[0x3\]\[(.*?)\]", instruction.operands)[1]
    offset = re.search(r"-?0x[0-9a-f]+", address)
    return bool(re.match(r"R\d", address)), int(offset[0], 16) % 0x10000 if offset else 0


def names(code):
    return [each.name for each in code]


def immediate_add(architecture):
    return {"sm_80": ["FADD"], "sm_90": ["ULDC", "FADD"], "sm_120": ["LDCU", "FADD"]}[architecture]


@pytest.mark.parametrize("indexed", [False, True])
def test_a_trace_times_one_load_and_its_add_for_each_word(kernels, architecture, indexed):
    _, code = named(kernels, "trace_kernel")
    _, *stretches = timed_stretches(code)
    assert len(constant_reads(code)) == len(stretches) == 2 * 128
    words = []
    for stretch in stretches:
        [read] = constant_reads(stretch)
        by_register, offset = address_of(read)
        if by_register == indexed:
            assert names(stretch) == (["LDC", "FADD"] if indexed else immediate_add(architecture))
            assert read.width_bytes == 4
            words.append(offset // 4)
    assert words == list(range(128))


def timed_add(kernels, operands):
    _, code = named(kernels, rf"add_kernel<\(.*Operands\){operands}>")
    _, stretch = timed_stretches(code)
    assert constant_reads(code) == constant_reads(stretch)
    return stretch


def test_the_cost_of_the_clock_has_nothing_between_its_reads(kernels):
    assert timed_add(kernels, 0) == []


def test_the_add_of_registers_reads_no_constant(kernels):
    [add] = timed_add(kernels, 1)
    assert add.name == "FADD" and "c[" not in add.operands


def test_the_add_of_a_constant_takes_the_immediate_way(kernels, architecture):
    stretch = timed_add(kernels, 2)
    assert names(stretch) == immediate_add(architecture)
    assert [address_of(read) for read in constant_reads(stretch)] == [(False, 0x4000)]


def test_the_add_of_cold_constants_waits_for_both(kernels):
    stretch = timed_add(kernels, 3)
    assert sorted(map(address_of, constant_reads(stretch))) == [(False, 0x4000), (False, 0x8000)]
    assert len(stretch) <= 3 and stretch[-1].name in ("FADD", "UFADD")


def test_each_load_of_the_chase_is_indexed_by_the_load_before(kernels):
    _, code = named(kernels, "chase_kernel")
    [stretch] = timed_stretches(code)
    loads = constant_reads(stretch)
    assert names(loads) == ["LDC"] * 64
    assert len(stretch) - len(loads) <= 6, "more than the loop's own instructions"
    registers = [re.fullmatch(r"(R\d+), c\[0x3\]\[(R\d+)\]", load.operands) for load in loads]
    assert all(load[2] == before[1] for before, load in zip(registers, registers[1:]))


@pytest.mark.parametrize("operand, operand_bytes", [
    ("unsigned char", 1), ("unsigned short", 2), ("unsigned int", 4), ("uint2", 8), ("uint4", 16)])
@pytest.mark.parametrize("kind", ["read", "write", "copy"])
def test_global_moves_operands_of_the_width_that_a_point_names(kernels, kind, operand,
                                                               operand_bytes):
    tiling, code = named(kernels, rf"{kind}_kernel<[\w:]*Tiling<{operand}, \d+, (\d+)>")
    accesses = [operand_bytes] * (int(tiling[1]) // operand_bytes)
    loads, stores = ([each.width_bytes for each in code if each.name == name]
                     for name in ("LDG", "STG"))
    assert loads == ([] if kind == "write" else accesses)
    assert stores == ([] if kind == "read" else accesses)
