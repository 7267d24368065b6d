"""Limits and slugs for the fingerprints of real cards, from public device dumps."""

import json

import pytest
from programs import ROOT, warpgauge

CARDS = {card["gpu"]["name"]: card
         for card in json.loads((ROOT / "tests/fixtures/gpus.json").read_text())}


@pytest.fixture
def info(tmp_path):
    def of(name, /, **fields):
        path = tmp_path / "gpu.json"
        path.write_text(json.dumps({**CARDS[name], "gpu": {**CARDS[name]["gpu"], **fields}}))
        done = warpgauge("info", "--gpu", path, "--json")
        return {**json.loads(done.stdout), "stderr": done.stderr}
    return of


@pytest.mark.parametrize("name", CARDS)
def test_the_limits_admit_a_cards_published_figures(info, name):
    card, found = CARDS[name], info(name)
    assert "name_mismatch" not in found["stderr"]
    for figure, limit in [("published_bandwidth_gbs", "memory_gbs"),
                          ("measured_bandwidth_gbs", "memory_gbs"),
                          ("published_fp32_tflops", "fp32_tflops")]:
        assert (card[figure] or 0) < found["limits"][limit]["impossible"]
    memory = found["limits"]["memory_gbs"]
    assert memory["nominal"] == card["gpu"]["integrated"]
    if card["published_bandwidth_gbs"] and not memory["nominal"]:
        assert memory["peak"] == pytest.approx(card["published_bandwidth_gbs"], rel=0.045)


def test_the_limits_of_an_h100(info):
    limits = info("NVIDIA H100 80GB HBM3", pcie_max_generation=5)["limits"]
    assert limits["memory_gbs"]["peak"] == pytest.approx(3352.32)
    assert limits["memory_gbs"]["impossible"] == pytest.approx(3687.552)
    assert limits["fp32_tflops"]["peak"] == pytest.approx(66.90816)
    assert limits["fp32_tflops"]["impossible"] == pytest.approx(83.6352)
    assert limits["link_gbs"]["impossible"] == pytest.approx(69.3088)


def test_boost_and_overclocking_are_admitted(info):
    assert info("GeForce RTX 2080 Ti")["limits"]["fp32_tflops"]["impossible"] > 15.91
    assert info("NVIDIA GeForce RTX 5090")["limits"]["memory_gbs"]["impossible"] > 1847


def test_the_larger_of_two_memory_clocks_counts(info):
    limits = info("Tesla T4", memory_clock_khz=405_000, max_memory_clock_khz=5_001_000)["limits"]
    assert limits["memory_gbs"]["peak"] == pytest.approx(320.064)


def test_a_mig_slice_has_its_own_limits(info):
    limits = info("NVIDIA A100 80GB PCIe MIG 1g.10gb")["limits"]
    assert limits["memory_gbs"]["peak"] == pytest.approx(241.92)


def test_a_gh200_has_no_pcie_limit_even_if_nothing_says_that_its_link_is_coherent(info):
    assert info("NVIDIA GH200 480GB")["limits"]["link_gbs"] is None
    coherent = info("NVIDIA GH200 480GB", coherent_link=True, pcie_max_generation=4)
    assert coherent["limits"]["link_gbs"] is None


def test_slugs_are_permanent(info):
    assert [info(name)["slug"] for name in CARDS] == [
        "p100-pcie-16gb-56sm-16gb", "t4-40sm-16gb", "rtx-2080-ti-68sm-11gb",
        "a100-sxm4-80gb-108sm-80gb", "a100-80gb-pcie-14sm-10gb-mig-1g-10gb", "a10g-80sm-24gb",
        "rtx-3060-laptop-gpu-30sm-6gb", "orin-16sm-32gb", "l4-58sm-24gb", "rtx-4090-128sm-24gb",
        "h100-80gb-hbm3-132sm-80gb", "h200-132sm-141gb", "gh200-480gb-132sm-96gb",
        "b200-148sm-180gb", "thor-20sm-128gb", "rtx-5090-170sm-32gb", "gb10-48sm-128gb"]


def test_a_slug_ignores_what_drivers_disagree_on(info):
    h100, b200 = "NVIDIA H100 80GB HBM3", "NVIDIA B200"
    assert info(h100, memory_bytes=85176483840)["slug"] == info(h100)["slug"]
    assert info(b200, bus_width_bits=8192)["slug"] == info(b200)["slug"]
    renamed = info("GeForce RTX 2080 Ti", name="NVIDIA GeForce RTX 2080 Ti")
    assert renamed["slug"] == "rtx-2080-ti-68sm-11gb"


def test_a_refitted_card_has_its_true_size(info):
    assert info("GeForce RTX 2080 Ti", memory_bytes=23_263_838_208)["slug"].endswith("-22gb")
    assert info("NVIDIA L4")["slug"].endswith("-24gb")


def test_a_name_cannot_make_a_slug_a_path(info):
    assert info("Tesla T4", name="../../<b>\n")["slug"] == "b-40sm-16gb"
