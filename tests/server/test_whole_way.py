"""From the member's terminal to a commit, with the real programs, SMTP and git."""

import json
import re

from programs import warpgauge
from runs import RELEASE_1, Run, log_of
from service import MEMBER, OPENAPI, id_of, upload_of


def test_a_run_goes_from_submit_to_a_commit_and_leaves_no_address_behind(stopped, mail_server):
    service = stopped.start("--mail-from", "codes@example.org", mail_server=mail_server.start())
    path = service.new_run(Run(), name="Test Member", github="test-member")
    submitted = service.converse("submit", path, address=f"  {MEMBER.upper()} ")
    receipt = re.search(r"Receipt: ([0-9a-f]{32})\n", submitted.stdout).group(1)
    assert [m["X-Envelope"] for m in service.mail()] == [f"codes@example.org > {MEMBER}"]

    def status():
        return warpgauge("status", receipt, "--server", service.url).stdout

    assert status() == f"{id_of(path)}: queued\n"
    seen = [service.operate("review", *words).stdout
            for words in (["list"], ["show", id_of(path)], ["approve", id_of(path)])]
    assert all(id_of(path) in text for text in seen)
    assert status() == f"{id_of(path)}: approved\n"

    stored = service.results / service.status(receipt)["gpu"] / f"{id_of(path)}.json"
    assert f"results/{stored.relative_to(service.results)}" in submitted.stdout
    assert stored.read_bytes() == path.read_bytes()
    assert log_of(stored).read_bytes() == log_of(path).read_bytes()
    assert service.git("log", "--format=%an <%ae>, by %cn") == (
        "Test Member <test-member@users.noreply.github.com>, by Test Reviewer")
    assert service.git("status", "--porcelain") == ""
    warpgauge("validate", service.results)

    code = re.search(r"\d{6}", service.mail()[0].get_payload()).group()
    assert code not in service.log()
    kept = [*seen, service.log(), service.git("log", "--patch", "--format=fuller"),
            *(file.read_text("latin-1") for file in service.data.iterdir())]
    assert not [text for text in kept if MEMBER in text.lower() or receipt in text]


def test_a_published_run_is_removed_when_its_member_withdraws_it(service):
    run_id, receipt = service.submit(name="Test Member")
    service.operate("review", "approve", run_id)
    asked = warpgauge("withdraw", receipt, "--server", service.url).stdout
    assert asked == f"{run_id}: approved; the reviewer has been asked to remove it\n"
    assert "REMOVAL REQUESTED" in service.operate("review", "list").stdout

    service.operate("review", "remove", run_id, "--reason", "As asked")
    status = json.loads(warpgauge("status", receipt, "--server", service.url, "--json").stdout)
    assert (status["state"], status["reason"]) == ("removed", "As asked")
    assert service.git("ls-files") == service.git("status", "--porcelain") == ""
    assert service.queue() == []
    assert service.sql("SELECT count(*) FROM files") == [(0,)]
    assert b"Test Member" not in service.stored_bytes()


def test_every_route_of_the_openapi_file_exists(service):
    """Service.call holds each reply of every test against that file."""
    for path, operations in OPENAPI["paths"].items():
        for method in operations:
            reply = service.call(method.upper(), path)
            assert reply.body.get("error") not in ("no_such_route", "wrong_method")


def test_the_requests_of_a_release_1_client_are_answered_as_it_expects(service):
    def send(route, body=None, secret=None):
        """With the headers and the indented JSON of release 1."""
        headers = {"Content-Type": "application/json", "User-Agent": "warpgauge/1.0.0"}
        text = json.dumps(body, indent=2) + "\n" if body else body
        reply = service.call("GET" if body is None else "POST", route, text, secret, headers)
        return reply.status, reply.body

    code = service.next_code(lambda: send("/v1/codes", {"email": MEMBER}))
    token = send("/v1/tokens", {"email": MEMBER, "code": code})[1]["token"]
    status, body = send("/v1/submissions", upload_of(RELEASE_1), token)
    assert (status, body["id"], body["state"]) == (201, id_of(RELEASE_1), "queued")
    assert send("/v1/submissions", upload_of(RELEASE_1), token) == (200, body)
    receipt = body.pop("receipt")
    assert send("/v1/status", secret=receipt) == (200, body)
    assert send("/v1/withdrawals", "", receipt)[1]["state"] == "withdrawn"
