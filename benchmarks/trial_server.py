"""A trial warpgauge-server on loopback, and made-up members who speak its API."""

import contextlib
import http.client
import json
import random
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Upload:
    """A made-up run, its member, and how far its submission has come."""

    path: Path
    address: str
    log_bytes: int
    results_bytes: int
    token: str | None = None
    receipt: str | None = None

    def files(self) -> dict[str, str]:
        return {"results": self.path.read_text().ljust(self.results_bytes),
                "log": self.path.with_suffix(".raw.txt").read_text().ljust(self.log_bytes)}


def repeat_run(bin_dir: Path, recorded: Path, path: Path, seed: int) -> None:
    """Writes the recorded run as if measured again, with a few nanoseconds added to each sample."""
    jitter = random.Random(seed)
    log = path.with_suffix(".raw.txt")
    with recorded.with_suffix(".raw.txt").open() as source, log.open("w") as copy:
        for record in map(json.loads, source):
            if "samples_ns" in record:
                record["samples_ns"] = [ns + jitter.getrandbits(4) for ns in record["samples_ns"]]
            print(json.dumps(record, separators=(",", ":")), file=copy)
    subprocess.run([bin_dir / "warpgauge", "derive", log, "--out", path], check=True)


class Service:
    def __init__(self, bin_dir: Path, folder: Path) -> None:
        self.program = bin_dir / "warpgauge-server"
        self.data = folder / "data"
        self.results = folder / "results"
        self.results.mkdir(parents=True)
        self.git("init", "--quiet")
        self.git("config", "user.name", "Test Reviewer")
        self.git("config", "user.email", "reviewer@example.org")
        self.codes: dict[str, str] = {}
        self.reading_mail = threading.Lock()

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", "-C", self.results, *arguments], text=True)

    def command(self, *arguments: str) -> list[str | Path]:
        return [self.program, *arguments, "--data", self.data, "--results", self.results]

    def start(self) -> None:
        self.process = subprocess.Popen(
            self.command("serve", "--listen", "127.0.0.1:0", "--open", "--client-limit", "100000"),
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self.process.stdout
        self.port = int(self.process.stdout.readline().rsplit(":", 1)[1])

    def kill(self) -> None:
        if self.process.returncode is None:
            self.process.kill()
            self.process.communicate()

    def peak_memory_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024 / 1e6

    def call(self, path: str, body: Json | None = None, bearer: str | None = None) -> Json:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 300)) as client:
            client.request("POST" if body else "GET", path, json.dumps(body) if body else None,
                           {"Authorization": f"Bearer {bearer}"} if bearer else {})
            reply: Json = json.load(client.getresponse())
            return reply

    def await_code(self, address: str) -> str:
        while self.process.poll() is None:
            with self.reading_mail:
                for path in sorted((self.data / "outbox").glob("*.eml")):
                    to, code = re.findall(r"(?s)To: (\S+).*code is (\d+)", path.read_text())[0]
                    self.codes[to] = code
                    path.unlink()
                if address in self.codes:
                    return self.codes.pop(address)
            time.sleep(0.002)
        raise ConnectionError("the server has ended")

    def sign_in(self, upload: Upload) -> None:
        reply = self.call("/v1/codes", {"email": upload.address})
        if "error" in reply:
            raise RuntimeError(reply)
        code = self.await_code(upload.address)
        upload.token = self.call("/v1/tokens", {"email": upload.address, "code": code})["token"]

    def submit(self, upload: Upload) -> None:
        """Goes on from where an earlier attempt broke off."""
        while not upload.receipt:
            if not upload.token:
                self.sign_in(upload)
            reply = self.call("/v1/submissions", upload.files(), upload.token)
            if reply.get("error") == "bad_token":
                upload.token = None
            elif "error" in reply:
                raise RuntimeError(reply)
            else:
                upload.receipt = reply["receipt"]
