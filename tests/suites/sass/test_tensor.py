"""The figures count matrix instructions, so the compiler must keep each one, in its own type."""

import re
from collections import Counter

import pytest
from machine_code import named, read_kernels

ELEMENTS = ["fp16", "bf16", "tf32", "fp8", "int8", "fp64", "fp4", "fp32"]
# For each type, a loop's instruction and how many of it one iteration has.
AMPERE = {"fp16": ("HMMA.16816.F32", 8), "bf16": ("HMMA.16816.F32.BF16", 8),
          "tf32": ("HMMA.1688.F32.TF32", 8), "int8": ("IMMA.16832.S8.S8", 8)}
FP8 = {"fp8": ("QMMA.16832.F32.E4M3.E4M3", 8)}
LOOPS = {
    "sm_70": {"fp16": ("HMMA.884.F32.F32", 16 * 4)},
    "sm_75": {"fp16": ("HMMA.1688.F32", 16), "int8": ("IMMA.8816.S8.S8", 32)},
    "sm_80": AMPERE | {"fp64": ("DMMA.884", 16)},
    "sm_86": AMPERE,
    "sm_89": AMPERE | FP8,
    "sm_90a": {"fp16": ("HGMMA.64x256x16.F32", 4), "bf16": ("HGMMA.64x256x16.F32.BF16", 4),
               "tf32": ("HGMMA.64x256x8.F32.TF32", 4), "int8": ("IGMMA.64x256x32.S8.S8", 4),
               "fp8": ("QGMMA.64x256x32.F32.E4M3.E4M3", 4), "fp64": ("DMMA.16x8x4", 8)},
    "sm_100": AMPERE | {"fp64": ("DMMA.8x8x4", 16)},
    "sm_120": AMPERE | FP8,
}


@pytest.fixture(scope="module")
def kernels():
    cache = {}
    return lambda architecture: cache.get(architecture) or cache.setdefault(
        architecture, read_kernels("tensor", architecture))


def is_matrix(instruction):
    return instruction.name.endswith("MMA")


def matrix_instructions(code):
    """Volta's instruction is four steps, each of which is counted."""
    return Counter(re.sub(r"\.STEP\d", "", each.opcode) for each in code if is_matrix(each))


def from_first_to_last(code, wanted):
    places = [place for place, each in enumerate(code) if wanted(each)]
    return code[places[0]:places[-1] + 1]


def matrix_loops(code):
    """The stretches of code that hold matrix instructions, one for each size of tile."""
    places = [place for place, each in enumerate(code) if is_matrix(each)]
    ends = [index + 1 for index, (one, other) in enumerate(zip(places, places[1:]))
            if other - one > 250]
    return [code[places[first]:places[end - 1] + 1]
            for first, end in zip([0, *ends], [*ends, len(places)])]


def names(code):
    return {each.name for each in code}


def product(found, kind, element, output):
    return named(found, rf"{kind}::multiply<.*Element\){ELEMENTS.index(element)}, \S*{output}")[1]


@pytest.mark.parametrize("architecture, element", [
    (architecture, element) for architecture, loops in LOOPS.items() for element in loops])
def test_a_loop_holds_the_counted_instructions_between_two_clock_reads(
        kernels, architecture, element):
    pattern = "volta_loop" if architecture == "sm_70" else (
        rf"mma_loop<.*Element\){ELEMENTS.index(element)}>")
    _, code = named(kernels(architecture), pattern)
    instruction, count = LOOPS[architecture][element]
    timed = from_first_to_last(code, lambda each: "SR_CLOCKLO" in each.operands)
    assert matrix_instructions(timed) == matrix_instructions(code) == {instruction: count}
    assert not {"LDG", "LDS", "LDL", "STL", "F2FP", "CALL"} & names(
        from_first_to_last(code, is_matrix))


@pytest.mark.parametrize("architecture, element, output, instruction, count, needed", [
    ("sm_70", "fp16", "Rounded", "HMMA.884.F32.F32", 128, {"LDS"}),
    ("sm_70", "fp16", "Checked", "HMMA.884.F32.F32", 128, {"LDS"}),
    ("sm_75", "fp16", "Rounded", "HMMA.1688.F32", 128, {"LDSM"}),
    ("sm_75", "fp16", "Checked", "HMMA.1688.F32", 128, {"LDSM"}),
    ("sm_90a", "fp16", "Rounded", "HMMA.16816.F32", 96 + 64, {"LDSM", "LDGSTS"}),
    *[(architecture, element, output, AMPERE[element][0], 96 + 64, {"LDSM", "LDGSTS"})
      for architecture in ["sm_80", "sm_86", "sm_89", "sm_100", "sm_120"]
      for element, output in [("fp16", "Rounded"), ("bf16", "Rounded"), ("bf16", "Checked")]],
])
def test_the_portable_product_uses_the_tensor_cores_and_spills_nothing_meanwhile(
        kernels, architecture, element, output, instruction, count, needed):
    code = product(kernels(architecture), "portable", element, output)
    assert matrix_instructions(code) == {instruction: count}
    assert needed <= names(code)
    for loop in matrix_loops(code):
        assert not {"LDL", "STL"} & names(loop)


@pytest.mark.parametrize("architecture", ["sm_61", "sm_75"])
def test_without_tensor_cores_the_burn_is_mostly_plain_multiply_adds(kernels, architecture):
    code = product(kernels(architecture), "portable", "fp32", "Checked")
    loop = from_first_to_last(code, lambda each: each.name == "FFMA")
    assert not matrix_instructions(code)
    assert Counter(each.name for each in loop)["FFMA"] == 512 > 0.85 * len(loop)


@pytest.mark.parametrize("element, output", [
    ("fp16", "Rounded"), ("bf16", "Rounded"), ("bf16", "Checked")])
def test_hoppers_product_issues_its_instructions_back_to_back(kernels, element, output):
    """A compiler that is short of registers waits after each one, and only says so in passing."""
    code = product(kernels("sm_90a"), "hopper", element, output)
    suffix = ".BF16" if element == "bf16" else ""
    for columns in (256, 240) if output == "Rounded" else (256,):
        opcode = f"HGMMA.64x{columns}x16.F32{suffix}"
        group = from_first_to_last(code, lambda each, opcode=opcode: each.opcode == opcode)
        assert matrix_instructions(group) == {opcode: 4}
        assert not {"WARPGROUP", "LDL", "STL"} & names(group)
    assert "UTMALDG.2D.MULTICAST" in {each.opcode for each in code}
    assert ({"STSM", "UTMASTG"} <= names(code)) == (output == "Rounded")


@pytest.mark.parametrize("output, wide, narrow", [("Rounded", 32 + 16, 16), ("Checked", 32, 0)])
def test_hoppers_fp8_product_adds_up_its_sums_after_every_four_instructions(
        kernels, output, wide, narrow):
    """Four instructions are 128 of the depth. Longer sums in the tensor cores lose accuracy."""
    _, code = named(kernels("sm_90a"), rf"multiply_fp8<\S*{output}")
    assert matrix_instructions(code) == Counter({"QGMMA.64x128x32.F32.E4M3.E4M3": wide,
                                                 "QGMMA.64x112x32.F32.E4M3.E4M3": narrow})
    groups = [each for each in code if is_matrix(each)]
    assert ["!UPT" in each.operands for each in groups] == [True, False, False, False] * (
        len(groups) // 4)
    assert Counter(each.name for each in code)["FADD"] == (64 * wide + 56 * narrow) // 4
    assert not {"LDL", "STL"} & names(code)
