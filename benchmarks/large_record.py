"""The part of server.py that sets an empty record beside one with many runs of other GPUs."""

import argparse
import os
import resource
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from trial_server import Service, Upload, repeat_run

GPUS = 30
DAY_S = 86_400
Times = tuple[float, float]  # Wall and CPU seconds.


def commit_other_runs(service: Service, options: argparse.Namespace) -> None:
    """Copies of one run under made-up GPUs, each in a commit of its own, ten for each past day."""
    source = service.data.parent / "other.json"
    repeat_run(options.bin_dir, options.run, source, seed=-12345)
    files = {".json": source, ".raw.txt": source.with_suffix(".raw.txt")}
    blobs = {ending: service.git("hash-object", "-w", str(path)).strip()
             for ending, path in files.items()}
    branch = service.git("symbolic-ref", "HEAD").strip()
    first_s = int(time.time()) - options.other_runs * DAY_S // 10
    script = []
    for number in range(options.other_runs):
        stem = f"made-up-{number % GPUS}-108sm-40gb/2026-01-01-{number:012x}"
        (service.results / stem).parent.mkdir(exist_ok=True)
        script += [f"commit {branch}",
                   f"committer Test <reviewer@example.org> {first_s + number * DAY_S // 10} +0000",
                   "data 7", "Add run"]
        for ending, path in files.items():
            os.link(path, service.results / f"{stem}{ending}")
            script.append(f"M 100644 {blobs[ending]} {stem}{ending}")
    subprocess.run(["git", "-C", service.results, "fast-import", "--quiet"], check=True, text=True,
                   input="\n".join(script) + "\n")
    time.sleep(1)  # Git reads a file again and again if it is as new as the index.
    service.git("reset", "--quiet", "--refresh")


def times_of_command(command: list[str | Path]) -> Times:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    wall_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def server_cpu_s(service: Service) -> float:
    threads = Path(f"/proc/{service.process.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def first_upload(service: Service, upload: Upload) -> Times:
    """Its CPU time is that of all the server's threads, the one that indexes the record too."""
    service.kill()
    service.start()
    service.sign_in(upload)
    cpu_s, start = server_cpu_s(service), time.perf_counter()
    service.submit(upload)
    return time.perf_counter() - start, server_cpu_s(service) - cpu_s


def one_round(service: Service, upload: Upload, options: argparse.Namespace) -> dict[str, Times]:
    times = {"first upload": first_upload(service, upload)}
    status = service.call("/v1/status", bearer=upload.receipt)
    service.kill()  # So that it takes no time from the two commands.
    times["approve"] = times_of_command(service.command("review", "approve", status["id"]))
    times["browse"] = times_of_command(
        [options.bin_dir / "warpgauge", "browse", status["gpu"].split("-")[0],
         "--results", service.results])
    service.git("reset", "--quiet", "--keep", "HEAD~1")
    return times


def with_large_record(empty: Service, supply: Callable[[int], list[Upload]],
                      options: argparse.Namespace) -> int:
    """The two records take turns. The server never runs for long enough to index the large one, so
    each upload is the worst case: one that comes while the indexing goes on."""
    large = Service(options.bin_dir, empty.data.parent / "large")
    commit_other_runs(large, options)
    large.start()
    samples: dict[tuple[str, Service], list[Times]] = defaultdict(list)
    try:
        for service in empty, large:
            (service.results / "README").write_text("Published runs\n")
            service.git("add", "README")
            service.git("commit", "--quiet", "--message", "Add a README")
        for _ in range(options.rounds):
            for service, upload in zip((empty, large), supply(2)):
                for step, times in one_round(service, upload, options).items():
                    samples[step, service].append(times)
    finally:
        large.kill()
    for step in "first upload", "approve", "browse":
        (wall_0, cpu_0), (wall_n, cpu_n) = (
            [1e3 * statistics.median(column) for column in zip(*samples[step, service])]
            for service in (empty, large))
        print(f"record: {step} with 0 and {options.other_runs} runs of other GPUs: "
              f"wall {wall_0:.0f} and {wall_n:.0f} ms ({wall_n / wall_0:.2f} x), "
              f"CPU {cpu_0:.0f} and {cpu_n:.0f} ms ({cpu_n / cpu_0:.2f} x)")
    return 0
