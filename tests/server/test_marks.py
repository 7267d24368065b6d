"""What `review` tells the reviewer to look at. The doctored runs are edits of a real one."""

import json
import shutil

import pytest

from programs import ROOT
from runs import Run
from service import id_of, upload_of
from suites.recorded_suite import RecordedSuite, joined_run

PUBLISHED = sorted((ROOT / "results").glob("*/*.json"))


def algorithms(seed):
    return Run().only("global", "nbody").repeat(seed)


@pytest.fixture
def with_peer(service):
    algorithms("peer").save(service.results / "by-hand/peer.json")
    return service


def queue(service, run):
    return service.upload(service.new_run(run)).body["id"]


def words(text):
    return " ".join(text.split())


def test_a_run_that_beats_its_peers_is_marked_in_list_show_and_approve(with_peer):
    service = with_peer
    honest = queue(service, algorithms(1).scale(1 / 1.02, "nbody"))
    doctored = queue(service, algorithms(2).scale(1 / 1.08, "nbody"))
    assert service.marks() == {honest: [], doctored: ["above_peers"]}
    assert service.operate("review", "list").stdout.count("above_peers") == 1

    shown = service.operate("review", "show", doctored).stdout
    opening = words(" ".join(shown.splitlines()[:8]))
    assert "above_peers: nbody gpu_" in opening and "8.0% better" in opening
    assert "above_peers" in " ".join(shown.splitlines()[-4:])
    assert "above_peers" not in service.operate("review", "show", honest).stdout

    assert service.operate("review", "approve", honest).stderr == ""
    assert "above_peers: nbody gpu_" in words(service.operate("review", "approve", doctored).stderr)


def test_a_variant_that_cannot_fail_a_gpu_is_marked_too_but_a_fast_host_is_not(with_peer):
    variant = queue(with_peer, algorithms(1).scale(1 / 1.08, "nbody", "gpu_shared"))
    host = queue(with_peer, algorithms(2).scale(1 / 1.3, "nbody", "cpu_soa"))
    assert with_peer.marks() == {variant: ["above_peers"], host: []}


def test_the_health_suites_of_real_cards_are_not_marked(service):
    def h100():
        return joined_run(arithmetic="h100", tensor="h100", memtest="h100", burn="h100")

    h100().repeat("peer").save(service.results / "by-hand/peer.json")
    ids = [queue(service, h100()), queue(service, RecordedSuite("cache", service.folder, "h200"))]
    assert service.marks() == dict.fromkeys(ids, [])


def test_a_figure_that_honest_cards_differ_in_may_lead_by_its_tolerance(service):
    def tensor(seed, factor):
        return joined_run(tensor="h100").repeat(seed).scale(factor, "tensor", "gemm_bf16")

    tensor("peer", 1.2).save(service.results / "by-hand/peer.json")
    within, beyond = queue(service, tensor(1, 1.2 / 1.1)), queue(service, tensor(2, 1))
    assert service.marks() == {within: [], beyond: ["above_peers"]}


def test_a_rate_above_the_bus_is_named_by_approve_even_without_peers(service):
    run_id = queue(service, algorithms(1).scale(1 / 1.08))
    assert "no peers" in service.operate("review", "show", run_id).stdout
    said = words(service.operate("review", "approve", run_id).stderr)
    assert "above_peak: global write is 356" in said and "at most 3352 GB/s" in said


def at_clock(run, share):
    spin = run.one("device", "nbody")
    spin["spin_cycles"] = round(spin["spin_cycles"] * share)
    return run


def test_a_rate_that_its_own_clock_cannot_give_is_marked(with_peer):
    slow_and_honest = queue(with_peer, at_clock(algorithms(1), 0.8).scale(1 / 0.8, "nbody"))
    full_speed = queue(with_peer, at_clock(algorithms(2), 0.8))
    assert with_peer.marks() == {slow_and_honest: [], full_speed: ["figures_disagree"]}
    assert "measured at 1584 MHz" in with_peer.queue()[1]["marks"][0]["message"]


def with_readings(run, suite, **channels):
    telemetry = {"type": "telemetry", "channels": {"time_ms": [0, 100, 200], **channels}}
    run.remove(*run.all("telemetry", suite))
    start = run.records.index(run.one("suite_begin", suite))
    run.records.insert(run.records.index(run.one("conditions", suite), start), telemetry)
    return run


def test_a_card_that_speeds_up_after_the_start_of_a_suite_is_not_marked(with_peer):
    run = with_readings(at_clock(algorithms(1), 0.8), "nbody", sm_clock_mhz=[1590, 1980, 1980])
    run_id = queue(with_peer, run)
    assert with_peer.marks() == {run_id: []}


def test_without_peers_the_hardware_at_the_measured_clock_is_the_limit(service):
    slow_memory = with_readings(algorithms(2), "global", memory_clock_mhz=[1593] * 3)
    ids = [queue(service, run) for run in (at_clock(algorithms(1), 0.3), slow_memory)]
    assert service.marks() == dict.fromkeys(ids, ["figures_disagree"])


def test_a_disturbed_run_is_marked(service):
    run = Run().only("global")
    run.one("conditions")["during"].update(other_gpu_processes=1)
    run_id = queue(service, run)
    assert service.marks() == {run_id: ["disturbed"]}


def test_the_published_runs_are_not_marked_against_each_other(stopped):
    service = stopped.start("--open")
    for number, path in enumerate(PUBLISHED):
        token = service.token(f"member-{number}@example.org")
        assert service.call("POST", "/v1/submissions", upload_of(path), token).status == 201
    shutil.copytree(ROOT / "results", service.results, dirs_exist_ok=True)
    shown = service.operate("review", "show", *map(id_of, PUBLISHED), "--json").stdout
    entries = json.loads(shown)["submissions"]
    assert sum(entry["earlier_runs"]["count"] >= 2 for entry in entries) >= 13
    assert [entry["marks"] for entry in entries] == [[]] * len(PUBLISHED)


def test_peers_that_cannot_be_read_do_not_pass_for_agreement(with_peer):
    run_id = queue(with_peer, algorithms(1))
    (with_peer.results / "by-hand/peer.json").write_text("{")
    assert with_peer.marks() == {run_id: ["not_compared"]}


def test_a_command_takes_several_ids_and_unique_starts_of_them(service):
    (first, _), (second, _), (third, _) = (service.submit() for _ in range(3))
    for mistyped, cause in (first[:8], "start of 3 ids"), ("xyz", "no submission"), ("", "no sub"):
        assert cause in service.operate("review", "approve", first, mistyped, expect=1).stderr
    assert len(service.queue()) == 3

    shown = json.loads(service.operate("review", "show", second[-12:-4], "--json").stdout)
    assert shown["id"] == second
    service.operate("review", "reject", second[:-4], "--reason", "Test")
    done = service.operate("review", "approve", first[:-4], second, third[-12:].upper(), expect=1)
    assert f"{second} is rejected" in done.stderr
    assert service.git("rev-list", "--count", "HEAD") == "2"
    service.operate("review", "remove", first[-12:], third[:-4], "--reason", "Test")
    assert service.git("ls-files") == ""
