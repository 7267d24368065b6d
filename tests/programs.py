"""Runs the built programs as a user would."""

import contextlib
import json
import os
import pty
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WARPGAUGE_BUILD_DIR", ROOT / "build"))
BIN = BUILD / "bin"


def run(program, *arguments, expect=0, env=None, **options):
    """The finished process. Its exit code must be `expect`, unless that is None."""
    done = subprocess.run(
        [BIN / program, *map(str, arguments)], capture_output=True, text=True, timeout=300,
        env={**os.environ, **(env or {})}, **options)
    assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def warpgauge(*arguments, **options):
    return run("warpgauge", *arguments, **options)


def on_terminal(*arguments):
    """All that warpgauge prints on a terminal."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([BIN / "warpgauge", *map(str, arguments)], stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


def findings(path):
    """What `validate --json` says of a run."""
    return json.loads(warpgauge("validate", path, "--json", expect=None).stdout)


def errors(path):
    return {finding["code"] for finding in findings(path)["errors"]}


def warnings(path):
    return {finding["code"] for finding in findings(path)["warnings"]}
