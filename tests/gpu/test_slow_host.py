"""The time that the host needs to queue a sample stays out of the figure."""

import subprocess

from gpu.built import helper_program

EXIT_UNSUPPORTED = 77


def slow_host(queueing_ms):
    return subprocess.run([helper_program("slow-host"), str(queueing_ms)], capture_output=True,
                          text=True, timeout=60)


def test_a_host_that_needs_5_ms_for_a_sample_still_measures_the_kernel_alone():
    samples_ns = [int(line) for line in slow_host(5).stdout.split()]
    assert len(samples_ns) == 3
    assert all(100_000 <= ns < 1_000_000 for ns in samples_ns)


def test_a_host_that_never_gets_ahead_of_the_gpu_gives_no_figure():
    done = slow_host(90)
    assert (done.returncode, done.stdout) == (EXIT_UNSUPPORTED, "")
    assert "cannot queue work ahead of the GPU" in done.stderr
