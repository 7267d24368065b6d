"""Codes, tokens and the daily limits."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from runs import Run
from service import MEMBER, OTHER, STRANGER, other_code

DAY_S = 86_400


def test_a_code_works_once_and_only_for_its_address(service):
    code = service.code()
    assert service.redeem(code, OTHER).body["error"] == "wrong_code"
    assert service.redeem(code, " Member@Example.ORG ").status == 201
    assert service.redeem(code).body["error"] == "wrong_code"


@pytest.mark.parametrize("age_s, status", [(14 * 60, 201), (15 * 60, 403)])
def test_a_code_is_valid_for_fifteen_minutes(service, age_s, status):
    code = service.code()
    service.pass_time(age_s)
    assert service.redeem(code).status == status


@pytest.mark.parametrize("wrong_tries, status", [(4, 201), (5, 403)])
def test_a_code_is_void_after_five_wrong_tries_even_across_a_restart(service, wrong_tries, status):
    code = service.code()
    for _ in range(wrong_tries):
        assert service.redeem(other_code(code)).status == 403
    service.stop(kill=True)
    assert service.start().redeem(code).status == status


def test_a_late_code_still_works_but_wrong_tries_count_against_all(service):
    first, second, third = service.code(), service.code(), service.code()
    assert service.redeem(first).status == 201
    for _ in range(5):
        service.redeem("wrong")
    assert [service.redeem(code).status for code in (second, third)] == [403, 403]


def test_of_racing_uses_of_one_code_exactly_one_wins(service):
    code = service.code()
    with ThreadPoolExecutor(16) as pool:
        statuses = sorted(reply.status for reply in pool.map(service.redeem, [code] * 16))
    assert statuses == [201] + [403] * 15


def test_of_racing_uploads_with_one_token_exactly_one_is_queued(service):
    token = service.token()
    paths = [service.new_run() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda path: service.upload(path, token=token), paths))
    assert sorted(reply.status for reply in replies) == [201, 401, 401, 401]
    assert len(service.queue()) == 1


def test_a_token_expires_and_has_five_attempts(service):
    path, stale = service.new_run(), service.token()
    service.pass_time(15 * 60)
    assert service.upload(path, token=stale).body["error"] == "bad_token"
    token = service.token()
    assert [service.upload(path, token=token).status for _ in range(6)] == [201] + [200] * 4 + [401]


@pytest.mark.parametrize("address", [MEMBER, STRANGER])
def test_five_code_requests_a_day_for_member_and_stranger_alike(service, address):
    assert [service.ask(address).status for _ in range(5)] == [202] * 5
    service.stop(kill=True)
    refused = service.start().ask(f" {address.upper()}")
    assert refused.body["error"] == "rate_limited"
    assert DAY_S - 120 < int(refused.headers["Retry-After"]) <= DAY_S
    assert service.ask(OTHER).status == 202
    service.pass_time(DAY_S)
    assert service.ask(address).status == 202


def test_a_stranger_gets_the_replies_of_a_member_and_no_mail(service):
    def conversation(address):
        replies = [service.ask(address), *(service.redeem("wrong", address) for _ in range(6))]
        return [(r.status, r.body.get("message"), list(r.body), r.headers.items()) for r in replies]

    assert conversation(STRANGER) == conversation(MEMBER)
    # The same rows are written for both, which is what takes the time.
    assert service.sql("SELECT count(*) FROM spent GROUP BY kind, subject HAVING count(*) = 1") == [
        (1,), (1,)]
    service.stop()
    assert [message["To"] for message in service.mail()] == [MEMBER]


def test_five_submissions_a_day_and_a_repeat_is_not_one(service):
    paths = [service.new_run() for _ in range(6)]
    assert [service.upload(path).status for path in paths[:5]] == [201] * 5
    service.sql("DELETE FROM spent WHERE kind = 'code requests'")
    service.stop(kill=True)
    assert "5 submissions a day" in service.start().upload(paths[5]).body["message"]
    assert service.upload(paths[0]).status == 200
    assert service.upload(service.new_run(), OTHER).status == 201
    service.pass_time(DAY_S)
    assert service.upload(paths[5]).status == 201


def test_one_code_covers_the_runs_that_it_was_asked_for_as_one_submission(service):
    paths, token = [service.new_run() for _ in range(9)], service.token(runs=7)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda path: service.upload(path, token=token), paths))
    assert sorted(reply.status for reply in replies) == [201] * 7 + [401] * 2
    assert service.sql("SELECT count(*) FROM spent WHERE kind = 'submissions' "
                       "GROUP BY subject") == [(1,), (1,)]


def test_one_code_does_not_cover_two_machines(service):
    elsewhere = Run().only("global")
    elsewhere.one("fingerprint")["host"]["cpu"] = "Another CPU"
    token = service.token(runs=2)
    assert service.upload(service.new_run(), token=token).status == 201
    assert service.upload(service.new_run(elsewhere), token=token).body["error"] == "other_machine"
    assert service.upload(service.new_run(), token=token).status == 201


def test_a_code_covers_sixteen_runs_at_most_and_a_wrong_number_does_not_use_it_up(service):
    body = {"email": MEMBER, "code": service.code()}
    for runs in 0, 17, -1, 2**32 + 1, 1.5, "2", [2]:
        assert service.call("POST", "/v1/tokens", {**body, "runs": runs}).status == 400
    assert service.call("POST", "/v1/tokens", {**body, "runs": 16}).status == 201


def from_client(forwarded_for):
    return {"headers": {"X-Forwarded-For": forwarded_for}}


def test_each_client_behind_the_proxy_has_its_own_limit(stopped, mail_server):
    service = stopped.start("--client-limit", 1, "--trusted-proxy", "127.0.0.1",
                            mail_server=mail_server.start())
    clients = {"192.0.2.1": 202, "192.0.2.2": 202, "192.0.2.3, 192.0.2.1": 429,
               "::ffff:192.0.2.2": 429, "2001:db8::1": 202, "2001:db8::2": 429,
               "2001:db8:0:1::1": 202}
    assert {client: service.ask(f"{index}@example.org", **from_client(client)).status
            for index, client in enumerate(clients)} == clients
    guesses = [service.redeem("0", f"{n}@example.org", **from_client("192.0.2.1")).status
               for n in range(6)]
    assert guesses == [403] * 5 + [429]


def test_a_forwarded_address_counts_only_from_the_trusted_proxy(stopped, mail_server):
    service = stopped.start("--client-limit", 1, "--trusted-proxy", "127.0.0.2",
                            mail_server=mail_server.start())
    assert service.ask(MEMBER, **from_client("192.0.2.1")).status == 202
    assert service.ask(OTHER, **from_client("192.0.2.2")).status == 429


def test_a_client_has_a_limit_of_submissions_too(stopped):
    service = stopped.start("--client-limit", 1)
    service.submit()
    service.sql("DELETE FROM spent WHERE kind = 'code requests'")
    assert "a network address" in service.upload(service.new_run(), OTHER).body["message"]


@pytest.mark.parametrize("text", [
    "", "member", "a@b@example.org", "a b@example.org", f"{MEMBER}\r\nBcc: {OTHER}",
    f"{MEMBER},{OTHER}", f"<{MEMBER}>", "a@example..org", "a" * 300 + "@example.org"])
def test_what_is_not_one_address_never_reaches_a_mail_header(stopped, text):
    service = stopped.start("--open")
    assert service.ask(text).body["error"] == "bad_email"
    service.stop()
    assert service.mail() == []
