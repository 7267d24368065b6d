#!/usr/bin/env python3
"""Times `warpgauge check` on a made-up node and beside its made-up history, and `warpgauge fleet
report` on made-up fleets.

All come from one check that was recorded on an H100. The node's programs replay it and take the
times that it took. Each other run is that log with its times scaled, and is valid. None is a
measurement.
"""

import argparse
import copy
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT))
from tests.harness.fake_rank import rank_code  # noqa: E402
from tests.stand_ins import build_line, topology_answer  # noqa: E402

RECORDED = Path("tests/fixtures/current/check.raw.txt")
# One with `--scope verdict`, which is what a stand-in for today's programs must print.
SCOPED = Path("tests/fixtures/current/scoped-check.raw.txt")
NODE_GPUS = 8
ROUNDS = 3
HISTORY_ROUNDS = 7
PLANTED_EVERY = 50
PLANTED_SPEED = 0.94
# How many times as long as the recorded card a healthy one may take, by suite. Cards differ by 2%,
# under a tensor load by 9%, and links on shared hosts by much more.
HEALTHY_FACTORS = {"tensor": 1.09, "link": 1.25}
HEALTHY_FACTOR = 1.02
# The same from one day of a card to the next.
DAILY_FACTOR = 1.0025

Record = dict[str, Any]


@dataclass
class Timing:
    wall_s: float
    cpu_s: float
    memory_mb: float
    answer: Record

    def __str__(self) -> str:
        return f"{self.wall_s:.2f} s ({self.cpu_s:.2f} CPU s, {self.memory_mb:.0f} MB)"


def timed(*command: str | Path) -> Timing:
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        child = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, _, usage = os.wait4(child.pid, 0)
        wall_s = time.monotonic() - started
        output.seek(0)
        return Timing(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6,
                      json.load(output))


def recorded(checkout: Path = ROOT, log: Path = RECORDED) -> list[tuple[str, Record]]:
    """Each record, with the suite that it belongs to."""
    records, suite = [], ""
    for record in map(json.loads, (checkout / log).read_text().splitlines()):
        suite = record.get("suite", suite)
        records.append((suite, record))
    return records


def lines(records: list[Record]) -> str:
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def write_stand_ins(folder: Path, program: Path) -> None:
    def write(name: str, code: str) -> None:
        path = folder / f"warpgauge-{name}"
        path.write_text(f"#!/bin/sh\n{code}\n")
        path.chmod(0o755)

    name_build = f"echo '{build_line(program)}'"
    records = recorded(log=SCOPED)
    first = {record["type"]: record for _, record in reversed(records)}
    (folder / "gpus").write_text(lines([first["fingerprint"]["gpu"]] * NODE_GPUS))
    write("probe", f"""case $1 in
        --watch) while read -r _; do echo '{json.dumps(first["conditions"]["before"])}'; done;;
        --topology) exec {sys.executable} -S {folder}/topology.py "$@";;
        '') {name_build}; cat {folder}/gpus
        esac""")
    (folder / "topology.py").write_text("import sys" + topology_answer(first["fingerprint"]["gpu"]))
    (folder / "rank.py").write_text("import os, sys, time\n" + rank_code())
    # On one H100, gpu-links took 0.3 s and the ranks 1.3 s to start. Here the driver opens its GPUs
    # one after the other. In public logs NCCL takes up to 3.8 s to start eight ranks.
    modelled = program.parent.parent / "tests/modelled-gpu-links"
    write("gpu-links", f"sleep {0.3 * NODE_GPUS}; exec {modelled}")
    write("rank", f'{name_build}; sleep 5.1; exec {sys.executable} -S {folder}/rank.py "$@"')
    for suite, end in records:
        if end["type"] == "suite_end":
            (folder / suite).write_text(lines([
                record for name, record in records
                if name == suite and record["type"] in ("device", "series", "skip")]))
            write(suite, f"{name_build}; cat {folder}/{suite}; sleep {end['wall_ns'] / 1e9}")


def time_node(program: Path) -> dict[str, bool]:
    with tempfile.TemporaryDirectory(prefix="warpgauge-node-") as name:
        write_stand_ins(Path(name), program)
        one, every = (timed(program, "check", "--bin-dir", name, "--out", name, "--json",
                            "--device", device) for device in ("0", "all"))
    print(f"check: 1 GPU in {one.wall_s:.1f} s, {NODE_GPUS} GPUs in {every.wall_s:.1f} s")
    verdicts = [gpu["verdict"] for gpu in every.answer["gpus"]]
    links = [check["state"] for check in every.answer["links"]["checks"]]
    return {f"{NODE_GPUS} GPUs, their links and collectives pass in at most 30 s":
            every.wall_s <= 30 and verdicts == ["pass"] * NODE_GPUS and links == ["passed"] * 2}


def slowed(record: Record, factor: float, draw: random.Random) -> Record:
    if record["type"] == "suite_end":
        return {**record, "wall_ns": round(record["wall_ns"] * factor)}
    if record["type"] != "series":
        return record
    changed = dict(record)
    if "samples_ns" in record:
        changed["samples_ns"] = [round(ns * factor) + draw.getrandbits(4)
                                 for ns in record["samples_ns"]]
    if "seen" in record:
        changed["seen"] = {key: round(value * factor) if key.endswith("_ns") else value
                           for key, value in record["seen"].items()}
    return changed


def is_planted(number: int) -> bool:
    return number % PLANTED_EVERY == PLANTED_EVERY - 1


def write_run(program: Path, path: Path, records: list[Record], **private: Any) -> str:
    """Returns its id."""
    path.parent.mkdir(parents=True, exist_ok=True)
    log = path.with_suffix(".raw.txt")
    log.write_text(lines(records))
    subprocess.run([program, "derive", log, "--out", path], check=True, capture_output=True)
    run_id: str = json.loads(path.read_text())["id"]
    path.with_suffix(".node.txt").write_text(json.dumps({"run": run_id, **private}))
    return run_id


def write_once(folder: Path, count: int, write: Callable[[int], None]) -> Path:
    """A folder that --work has kept is used again."""
    done = folder / ".complete"
    if not done.exists():
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(write, range(count)))
        done.touch()
        os.sync()
    return folder


def generate(program: Path, folder: Path, gpus: int, checkout: Path = ROOT) -> Path:
    """A planted card is slow in just one thing, by turns its memory and its arithmetic."""
    records = recorded(checkout)

    def write(number: int) -> None:
        draw = random.Random(number)
        factors = {suite: draw.uniform(1, HEALTHY_FACTORS.get(suite, HEALTHY_FACTOR))
                   for suite in sorted({suite for suite, _ in records})}
        if is_planted(number):
            factors[("global", "arithmetic")[number // PLANTED_EVERY % 2]] /= PLANTED_SPEED
        node, index = f"node{number // NODE_GPUS}", number % NODE_GPUS
        write_run(program, folder / node / f"gpu{index}.json",
                  [slowed(record, factors[suite], draw) for suite, record in records],
                  node=node, index=index, uuid=f"GPU-{number}")

    return write_once(folder, gpus, write)


def is_judged_right(name: str, gpus: int, timing: Timing) -> bool:
    """Prints the result, and says whether exactly the planted cards were accused."""
    judged = timing.answer["gpus"]
    accused = {gpu["uuid"] for gpu in judged if gpu["outlier"] or gpu["verdict"] != "pass"}
    planted = {f"GPU-{number}" for number in range(gpus) if is_planted(number)}
    print(f"{name}: {len(judged)} GPUs in {timing}; found {len(accused & planted)} of "
          f"{len(planted)} planted cards, and accused {len(accused - planted)} healthy ones",
          flush=True)
    return accused == planted and len(judged) == gpus


def median(timings: list[Timing]) -> Timing:
    return sorted(timings, key=lambda each: each.wall_s)[len(timings) // 2]


def time_fleets(program: Path, work: Path, few: int, many: int,
                release_2: Path | None) -> dict[str, bool]:
    """The cases take turns, as a shared machine's speed drifts by more than their ratios may. With
    eight runs a node, no report leaves or reads an index."""
    cases = {"few": (program, generate(program, work / f"fleet-{few}", few), few),
             "many": (program, generate(program, work / f"fleet-{many}", many), many)}
    if release_2:
        # It cannot read today's check, which has one suite more.
        old = release_2 / "build/bin/warpgauge"
        its_runs = generate(old, work / f"release-2-fleet-{many}", many, release_2)
        cases |= {"release 2": (old, its_runs, many), "release 2's runs": (program, its_runs, many)}
    rounds: dict[str, list[Timing]] = {name: [] for name in cases}
    is_right = True
    for _ in range(ROUNDS):
        for name, (reporter, folder, gpus) in cases.items():
            rounds[name].append(timed(reporter, "fleet", "report", folder, "--json"))
            is_right &= is_judged_right(name, gpus, rounds[name][-1])
            rounds[name][-1].answer = {}  # A child's peak memory starts at this process's.
    usual = {name: median(timings) for name, timings in rounds.items()}

    def at_most(times: float, name: str, other: str) -> dict[str, bool]:
        ratio = usual[name].wall_s / usual[other].wall_s
        return {f"{name}: at most {times} times the time of {other} ({ratio:.2f}; in CPU time "
                f"{usual[name].cpu_s / usual[other].cpu_s:.2f})": ratio <= times}

    targets = {"under 60 s": usual["many"].wall_s < 60,
               "under 1 GB": usual["many"].memory_mb < 1000,
               "every planted card found, and no healthy one accused": is_right,
               **at_most(12, "many", "few")}
    if release_2:
        targets |= at_most(0.5, "release 2's runs", "release 2") | at_most(0.5, "many", "release 2")
    return targets


def day_of(days_ago: int) -> date:
    return date(2026, 12, 1) - timedelta(days_ago)


def machine_log(program: Path, folder: Path) -> list[Record]:
    """Of the machine's own run in a check of the made-up node."""
    def write(_: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_stand_ins(folder, program)
        timed(program, "check", "--bin-dir", folder, "--out", folder, "--json")

    log = next(write_once(folder, 1, write).glob("machine-*.raw.txt"))
    return list(map(json.loads, log.read_text().splitlines()))


def generate_history(program: Path, folder: Path, days: int) -> Path:
    """One node's --out after a check on each day, today's included: nine runs a day."""
    of_gpu = [record for _, record in recorded()]
    of_machine = machine_log(program, folder.with_name("node"))
    cards = [{"uuid": f"GPU-{index}"} for index in range(NODE_GPUS)]

    def write(days_ago: int) -> None:
        draw, day = random.Random(days_ago), day_of(days_ago)

        def again(records: list[Record], time: str) -> list[Record]:
            factor = draw.uniform(1, DAILY_FACTOR)
            return [{**record, "started_at": f"{day}T{time}Z"} if record["type"] == "plan"
                    else slowed(record, factor, draw) for record in records]

        ids = [write_run(program, folder / f"{day}-gpu{index}.json", again(of_gpu, "03:00:00"),
                         node="node0", index=index, gpu_count=NODE_GPUS, **card)
               for index, card in enumerate(cards)]
        records = copy.deepcopy(again(of_machine, "03:00:10"))
        topology = next(record["topology"] for record in records if "topology" in record)
        for gpu, run_id in zip(topology["gpus"], ids):
            gpu["run"] = run_id
        write_run(program, folder / f"{day}-machine.json", records, node="node0", gpus=cards)

    return write_once(folder, days + 1, write)


def time_history(program: Path, history: Path, alone: Path) -> tuple[dict[str, float], bool]:
    """The seconds that the history adds to a check, by where it lies, and whether its index left
    all answers as they were. A check ends by judging the files that it saved, which is timed."""
    shutil.rmtree(alone, ignore_errors=True)
    alone.mkdir()
    for file in history.glob(f"{day_of(0)}-*"):
        shutil.copy(file, alone)

    def check(folder: Path, *options: str | Path) -> Timing:
        # Yesterday's runs are new to the index at each real check.
        for file in history.glob(f"{day_of(1)}-*.json"):
            file.touch()
        time.sleep(0.05)
        return timed(program, "check", *sorted(folder.glob(f"{day_of(0)}-*.json")), "--json",
                     *options)

    added_s, is_right = {}, True
    baseline = ["--baseline", str(history)]
    places: list[tuple[str, Path, list[str]]] = [
        ("--out", history, []), ("--baseline", alone, baseline), ("both", history, baseline)]
    for name, folder, options in places:
        for index in history.glob(".warpgauge-*.index"):
            index.unlink()
        first = check(folder, *options)
        pairs = [(check(alone), check(folder, *options)) for _ in range(HISTORY_ROUNDS)]
        without, later = (median(list(timings)) for timings in zip(*pairs))
        added_s[name] = later.wall_s - without.wall_s
        is_right &= later.answer == first.answer and later.answer["verdict"] == "pass"
        index_mb = sum(index.stat().st_size for index in history.glob(".warpgauge-*.index")) / 1e6
        print(f"{history.name} as {name}: {later}, against {without} without it; the first check "
              f"{first}; the index has {index_mb:.1f} MB", flush=True)
    return added_s, is_right


def time_histories(program: Path, work: Path, days: int) -> dict[str, bool]:
    (short, short_is_right), (long, long_is_right) = (
        time_history(program, generate_history(program, work / f"{count}-days", count),
                     work / "today") for count in (days // 10, days))
    targets = {"the same answer with an index as without": short_is_right and long_is_right}
    for name, added_s in long.items():
        targets[f"{days} days as {name} add under 0.3 s ({added_s:.3f})"] = added_s < 0.3
        targets[f"that is at most ten times what {days // 10} days as {name} add "
                f"({short[name]:.3f})"] = added_s <= 10 * short[name]
    return targets


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/warpgauge")
    parser.add_argument("--gpus", type=int, default=4096)
    parser.add_argument("--few-gpus", type=int, default=400, help="the fleet to compare it with")
    parser.add_argument("--days", type=int, default=365,
                        help="of the history; one of a tenth of that is timed too")
    parser.add_argument("--release-2", type=Path, metavar="DIR",
                        help="a checkout of release 2, built in its build/, to time beside this")
    parser.add_argument("--only", choices=["node", "fleet", "history"])
    parser.add_argument("--work", type=Path, metavar="DIR",
                        help="keep the made-up runs there for the next time: 1.5 GB")
    parser.add_argument("--generate", type=Path, metavar="DIR",
                        help="only write the made-up fleet, to look at its report")
    arguments = parser.parse_args()
    program = arguments.program
    if arguments.generate:
        generate(program, arguments.generate, arguments.gpus)
        return 0

    print(f"{len(os.sched_getaffinity(0))} CPUs; "
          f"each log has {(ROOT / RECORDED).stat().st_size // 1000} kB")
    targets: dict[str, bool] = {}
    with tempfile.TemporaryDirectory(prefix="warpgauge-fleet-") as temporary:
        work = arguments.work or Path(temporary)
        if arguments.only in (None, "node"):
            targets |= time_node(program)
        if arguments.only in (None, "history"):
            targets |= time_histories(program, work, arguments.days)
        if arguments.only in (None, "fleet"):
            targets |= time_fleets(program, work, arguments.few_gpus, arguments.gpus,
                                   arguments.release_2)
    for target, met in targets.items():
        print("met   " if met else "MISSED", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
