"""Ampere's event timer gives most times in ticks of 1024 ns, and the rest in ticks of 32 ns. These
logs are an H100's, rounded as such a timer would round them."""

import random
import struct

import pytest
from programs import errors
from runs import Run


def as_cuda_gives_it(ns):
    """CUDA gives a time as a 32-bit float of milliseconds."""
    return round(struct.unpack("f", struct.pack("f", ns / 1e6))[0] * 1e6)


def with_mixed_ticks(suite, coarse_share=0.9, slowdown=1):
    chance = random.Random(1)
    run = Run().only(suite).scale(slowdown)
    for series in run.series():
        ticks = [1024 if chance.random() < coarse_share else 32 for _ in series["samples_ns"]]
        series["samples_ns"] = [as_cuda_gives_it(ns // tick * tick)
                                for ns, tick in zip(series["samples_ns"], ticks)]
    return run


def make_steady(series):
    steady_ns = as_cuda_gives_it(series["samples_ns"][0] // 1024 * 1024)
    series["samples_ns"] = [steady_ns] * len(series["samples_ns"])


@pytest.mark.parametrize("coarse_share, slowdown", [(0.9, 1), (0.5, 1), (0.9, 100)])
def test_a_steady_series_among_mixed_ticks_is_valid(tmp_path, coarse_share, slowdown):
    run = with_mixed_ticks("global", coarse_share, slowdown)
    make_steady(run.series()[0])
    assert errors(run.save(tmp_path / "run.json")) == set()


def test_mixed_ticks_do_not_excuse_a_log_that_is_mostly_constant(tmp_path):
    run = with_mixed_ticks("global")
    for series in run.series()[1:]:
        make_steady(series)
    assert errors(run.save(tmp_path / "run.json")) == {"too_regular"}


def test_a_constant_series_on_a_coarse_tick_is_an_error_where_the_timer_is_fine(tmp_path):
    run = with_mixed_ticks("global", coarse_share=0)
    make_steady(run.series()[0])
    assert errors(run.save(tmp_path / "run.json")) == {"too_regular"}
