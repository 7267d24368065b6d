"""What the queue takes, and what it refuses."""

import contextlib
import json
import sqlite3

import pytest

from mail_server import eventually
from runs import Run, log_of
from service import OTHER, id_of, upload_of


def edit(path, change):
    results = json.loads(path.read_text())
    change(results)
    path.write_text(json.dumps(results))
    return path


def double_read(results):
    results["suites"]["global"]["metrics"]["read"]["value"] *= 2


def test_an_invalid_run_is_refused_with_its_findings(service):
    reply = service.upload(edit(service.new_run(), double_read))
    assert reply.body["error"] == "invalid_run"
    assert [finding["code"] for finding in reply.body["findings"]] == ["not_derived"]
    assert service.queue() == []


def test_a_run_without_figures_is_refused(service):
    run = Run().only("global")
    reply = service.upload(service.new_run(run.remove(*run.block("global"))))
    assert reply.body["error"] == "unfit_run"


def test_edited_figures_are_refused_whatever_derivation_the_file_claims(service):
    path = edit(edit(service.new_run(), double_read), lambda results: results.update(derivation=0))
    assert service.upload(path).body["error"] == "invalid_run"


def test_the_receipt_is_given_again_only_to_the_same_member(service):
    path = service.new_run()
    first, again, other = service.upload(path), service.upload(path), service.upload(path, OTHER)
    assert (first.status, again.status, other.status) == (201, 200, 409)
    assert again.body == first.body
    assert first.body["receipt"] not in json.dumps(other.body)
    assert service.status(id_of(path))["error"] == "unknown_receipt"
    assert len(service.queue()) == 1


def disguises():
    """The samples of one suite, under other names."""
    later = Run().only("global")
    later.one("plan")["started_at"] = "2031-01-01T00:00:00Z"
    return [(Run().only("global"), {"name": "Another Name"}), (later, {}), (Run(), {})]


@pytest.mark.parametrize("how", ["queued", "approved", "committed by hand"])
def test_samples_cannot_be_entered_again_under_any_name(service, how):
    if how == "committed by hand":
        service.submit()  # The server has listed the folder before the run comes.
        Run().only("global").save(service.results / "any" / "name.json")
    else:
        run_id = service.upload(service.new_run(Run().only("global"))).body["id"]
    if how == "approved":
        service.operate("review", "approve", run_id)
    for run, credit in disguises():
        assert service.upload(service.new_run(run, **credit)).body["error"] == "duplicate"


def test_a_withdrawn_run_is_erased_and_may_come_again(service):
    path = service.new_run(name="Withdrawn Name")
    receipt = service.upload(path).body["receipt"]
    assert service.withdraw(receipt) == service.withdraw(receipt) == service.status(receipt)
    assert service.status(receipt)["state"] == "withdrawn"
    assert "not queued" in service.operate("review", "approve", id_of(path), expect=1).stderr
    assert b"Withdrawn Name" not in service.stored_bytes()
    assert b"samples_ns" not in service.stored_bytes()
    assert service.upload(path).body["receipt"] != receipt


def test_an_erasure_that_must_wait_for_a_backup_is_finished_afterwards(service):
    _, receipt = service.submit(name="Withdrawn Name")
    with contextlib.closing(sqlite3.connect(service.data / "warpgauge.db")) as backup:
        backup.executescript("BEGIN; SELECT * FROM files")
        assert service.withdraw(receipt)["state"] == "withdrawn"
    eventually(lambda: b"Withdrawn Name" not in service.stored_bytes())


@pytest.mark.parametrize("commands, state", [(["reject"], "rejected"),
                                             (["approve", "remove"], "removed")])
def test_a_lost_receipt_is_given_again_with_the_decision(service, commands, state):
    run = Run().only("global")
    path = service.new_run(run, name="First Name")
    first = service.upload(path).body
    for command in commands:
        reason = [] if command == "approve" else ["--reason", "A test"]
        service.operate("review", command, first["id"], *reason)
    again = service.upload(path)
    assert again.status == 200 and service.queue() == []
    assert again.body.items() >= {"receipt": first["receipt"], "state": state,
                                  "reason": "A test"}.items()

    corrected = service.upload(service.new_run(run, name="Second Name"))
    assert (corrected.status, corrected.body["state"]) == (201, "queued")
    assert service.upload(path).body == again.body
    assert first["receipt"] not in json.dumps(service.upload(path, OTHER).body)


def test_a_handle_belongs_to_whoever_first_had_it_approved_until_released(service):
    first, _ = service.submit(github="Test-Handle")
    rival, _ = service.submit(OTHER, github="test-handle")
    assert [entry["handle_claim"] for entry in service.queue()] == ["first", "first"]
    service.operate("review", "approve", first)
    service.submit(github="TEST-HANDLE")
    assert [entry["handle_claim"] for entry in service.queue()] == ["taken", "own"]
    assert "another member" in service.operate("review", "approve", rival, expect=1).stderr
    refused = service.upload(service.new_run(github="test-HANDLE"), OTHER)
    assert refused.body["error"] == "handle_taken"

    service.operate("members", "release", "TEST-handle")
    service.operate("review", "approve", rival)
    assert [entry["handle_claim"] for entry in service.queue()] == ["taken"]


def test_the_server_names_the_stored_files(service):
    path = service.new_run()
    named = path.with_name("private-host.json")
    log_of(path).rename(log_of(named))
    service.converse("submit", path.rename(named))
    service.operate("review", "approve", id_of(named))
    service.stop()
    assert "private-host" not in service.git("log", "--patch", "--stat") + service.log()
    assert b"private-host" not in (service.data / "warpgauge.db").read_bytes()


def test_only_an_object_of_the_two_texts_is_an_upload(service):
    good = upload_of(service.new_run())
    for bodies in (["[" * 1_000_000, '{"log":' * 100_000, b"\xff", "", '"text"'],
                   [{"log": "x"}, {**good, "more": "x"}, {**good, "log": 1}, {**good, "log": []}]):
        token = service.token()
        for body in bodies:
            assert service.call("POST", "/v1/submissions", body, token).status == 400
