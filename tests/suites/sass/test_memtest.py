"""The memory test must touch each word exactly once a pass, in wide accesses."""

import pytest
from machine_code import named, read_kernels

ARCHITECTURES = "sm_61 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120".split()
CONTENTS = range(3)


@pytest.fixture(scope="module", params=ARCHITECTURES)
def kernels(request):
    return read_kernels("memtest", request.param)


@pytest.mark.parametrize("content", CONTENTS)
def test_a_thread_writes_four_times_16_bytes(kernels, content):
    _, code = named(kernels, rf"write_kernel<\(.*Content\){content}>")
    assert [each.width_bytes for each in code if each.name == "STG"] == [16] * 4


@pytest.mark.parametrize("content", CONTENTS)
def test_a_thread_reads_four_times_16_bytes_and_never_again(kernels, content):
    _, code = named(kernels, rf"check_kernel<\(.*Content\){content}>")
    vote = [each.name for each in code].index("VOTE")
    assert [each.width_bytes for each in code[:vote] if each.name == "LDG"] == [16] * 4
    assert {each.width_bytes for each in code[vote:] if each.name == "LDG"} <= {4}
    assert not {"LDL", "STL"} & {each.name for each in code}
