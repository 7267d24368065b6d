"""What "Add a run" tells a reader, with and without the three addresses. They are made up."""

import html
import re
import shlex

import pytest
from programs import ROOT

ADDRESSES = {"--project-url": "https://example.org/warpgauge",
             "--server-url": "https://runs.example.org",
             "--join-url": "mailto:members@example.org?subject=Join&body=Hello"}


def outside_links(text):
    return {html.unescape(link) for link in re.findall(r'href="([a-z]+:[^"]*)"', text)}


def submit_command(record):
    command = re.search(r"<code>(warpgauge submit [^<]*)</code>", record.text("index.html"))[1]
    return shlex.split(html.unescape(command).replace("\\\n", ""))


def test_the_home_page_leads_to_the_program_the_members_and_the_server(record):
    record.build(*(word for pair in ADDRESSES.items() for word in pair))
    home = record.text("index.html")
    assert outside_links(home) == {ADDRESSES["--project-url"], ADDRESSES["--join-url"]}
    assert submit_command(record)[-2:] == ["--server", ADDRESSES["--server-url"]]
    assert "A member is someone" in home and "Ask whoever runs" not in home
    assert outside_links(record.text("global/index.html")) == {ADDRESSES["--project-url"]}


@pytest.mark.parametrize("flags", [[], [word for flag in ADDRESSES for word in (flag, "")]])
def test_without_addresses_the_page_invents_none_and_says_whom_to_ask(record, flags):
    record.build(*flags)
    home = record.text("index.html")
    assert not outside_links(home) and "--server" not in home
    assert home.count("Ask whoever runs") == 3 and "A member is someone" in home


def test_an_address_stays_text_in_the_page_and_one_word_in_the_command(record):
    odd = "https://example.org/\"><b>'$HOME&x"
    record.build("--server-url", odd, "--project-url", odd)
    assert submit_command(record)[-2:] == ["--server", odd]
    assert outside_links(record.text("index.html")) == {odd}


@pytest.mark.parametrize("flag, address", [
    ("--project-url", "javascript:void(0)"), ("--join-url", "example.org/join"),
    ("--server-url", "mailto:members@example.org"), ("--server-url", "https://"),
    ("--project-url", "https://example.org/a b")])
def test_what_is_no_address_is_refused_by_its_flag(record, flag, address):
    assert f"{flag} needs an address" in record.build(flag, address, expect=2).stderr
    assert not record.site.exists()


def test_the_workflow_passes_each_address_from_the_repository():
    workflow = (ROOT / ".github/workflows/main.yml").read_text()
    for flag in ADDRESSES:
        variable = re.search(rf'{flag} "\$(\w+)"', workflow)[1]
        assert re.search(rf"^ +{variable}: \$\{{\{{ (github|vars)\.", workflow, re.MULTILINE)
