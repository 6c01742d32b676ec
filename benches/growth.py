#!/usr/bin/env python3
"""Measures how Rutter fares as sessions grow long, many or simultaneous (Linux only).

    export PEERS_DIR=/some/scratch/folder
    peers.py install rutter floor
    growth.py [long] [many] [crowd] [flood] [subagents] [idle]

Everything stored is the work of real runs against a scripted model. Like peers.py, it runs in a
network namespace that has only loopback, with throw-away homes.
"""

from __future__ import annotations

import json
import os
import random
import signal
import string
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, cycle, pairwise
from pathlib import Path
from statistics import median

from peers import Bench, Failed, fresh_bench, isolate, step_commands
from replay import Api, configure, gateway_to, many_calls, served
from scripted_model import Call, Reply, Request, Say, Shell
from terminal import FLAGS, Terminal

LONG_STEPS = 2_000
LAST_STEPS = 50
FEW, MANY = 100, 10_000
READS_PER_TURN = 23  # Two such turns make a session of about 100 events.
FILLED_AT_ONCE = 20
SAMPLES = 15
CROWD, CROWD_STEPS = 100, 10
FLOODS = (10**6, 10**9)
SUBAGENTS, SUBAGENT_STEPS = 32, 10
IDLE_S = 20
NO_TITLES = {"titles": {"auto": False}}


def rutter(bench: Bench, *arguments: str) -> str:
    command = [str(bench.program), *arguments]
    return subprocess.run(
        command, cwd=bench.workspace, env=bench.env, check=True, capture_output=True, text=True
    ).stdout


def host_pid(bench: Bench) -> int:
    return int(json.loads(rutter(bench, "host", "status", "--json"))["pid"])


def memory_mb(pid: int, field: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def peak_mb(pid: int) -> float:
    return memory_mb(pid, "VmHWM")


def timed_ms(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1e3


def late_step(name: str) -> tuple[float, int]:
    """The median of a long run's last steps, and the size of its last request."""
    with fresh_bench(name) as bench:
        process = bench.start([*bench.agent.run, "Run the steps."], step_commands(LONG_STEPS))
        while process.poll() is None:
            time.sleep(0.5)
            # The requests would add up to gigabytes.
            for request in bench.model.requests[:-2]:
                request.raw, request.body = b"", {"tools": request.body.get("tools") and True}
        turns = bench.model.turns
    if process.returncode or len(turns) != LONG_STEPS + 1:
        raise Failed(f"{name} exited with {process.returncode} after {len(turns)} requests")
    gaps = [later.arrived - earlier.finished for earlier, later in pairwise(turns)]
    return median(gaps[-LAST_STEPS:]) * 1e3, turns[-1].size


def long() -> None:
    figures = {name: late_step(name) for name in ("rutter", "floor")}
    print(f"| At {LONG_STEPS:,} steps | Step, ms | Request, MB | Ratio |\n|---|---|---|---|")
    for name, (step, size) in figures.items():
        print(f"| {name} | {step:.1f} | {size / 1e6:.1f} | {step / figures['floor'][0]:.2f} |")


class Corpus:
    """Made-up words, of which a few are common and most are rare, as in real text."""

    def __init__(self) -> None:
        letters = string.ascii_lowercase
        self.words = ["".join(random.choices(letters, k=7)) for _ in range(5_000)]
        self.odds = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def sentence(self) -> str:
        return " ".join(random.choices(self.words, cum_weights=self.odds, k=8))


def fill(bench: Bench, api: Api, corpus: Corpus, sessions: int) -> int:
    """Adds sessions, and returns how many events they hold."""
    notes = [path.name for path in bench.workspace.glob("note-*")]

    def script(request: Request) -> Reply:
        if len(request.tool_results) >= 2 * READS_PER_TURN:
            return Say(corpus.sentence())
        paths = random.sample(notes, READS_PER_TURN)
        return many_calls([Call("read_file", {"path": path}) for path in paths])

    bench.model.script, events = script, 0
    for _ in range(sessions // FILLED_AT_ONCE):
        started = [api.new_session(str(bench.workspace)) for _ in range(FILLED_AT_ONCE)]
        for session in started:
            api.call(f"/sessions/{session}/prompts", {"requestId": "1", "text": corpus.sentence()})
        for session in started:
            while (detail := api.call(f"/sessions/{session}"))["status"] != "idle":
                if detail["status"] == "error":
                    raise Failed(f"a run failed: {detail}")
                time.sleep(0.01)
            events += detail["seq"]
        bench.model.requests.clear()
    return events


def first_request_ms(bench: Bench) -> float:
    started = time.monotonic()
    if bench.start([*bench.agent.run, "Say a needle."]).wait():
        raise Failed((bench.root / "output").read_text())
    return (bench.model.turns[0].arrived - started) * 1e3


def with_host_to_start(bench: Bench, measure: Callable[[], float]) -> float:
    samples = []
    for _ in range(SAMPLES):
        samples.append(measure())
        rutter(bench, "host", "stop")
    return median(samples)


def with_sessions(count: int) -> dict[str, float]:
    random.seed(1)
    corpus, figures = Corpus(), {}
    with fresh_bench("rutter") as bench:
        configure(bench, NO_TITLES)
        for number in range(200):
            (bench.workspace / f"note-{number}").write_text(corpus.sentence() + "\n")
        with gateway_to(bench) as api:
            figures["Events"] = float(fill(bench, api, corpus, count))
        figures["Host's peak while storing them all, MB"] = peak_mb(pid := host_pid(bench))
        os.kill(pid, signal.SIGKILL)
        figures["Start after that host was killed, ms"] = first_request_ms(bench)
        figures["Host's peak in that start, MB"] = peak_mb(host_pid(bench))
        rutter(bench, "host", "stop")
        with served(bench) as api:
            figures["Building the search index, ms"] = api.time_ms("/search?q=needle")
            figures["Host's peak while building it, MB"] = peak_mb(host_pid(bench))

        def listing() -> float:
            return timed_ms(lambda: rutter(bench, "sessions", "list"))

        figures["Start, ms"] = with_host_to_start(bench, lambda: first_request_ms(bench))
        figures["List with the host to start, ms"] = with_host_to_start(bench, listing)
        with served(bench) as api:
            figures["First search in a new host, ms"] = api.time_ms("/search?q=needle")
            figures["List, ms"] = median(listing() for _ in range(SAMPLES))
            words = {"common": corpus.words[:SAMPLES], "rare": corpus.words[-SAMPLES:]}
            for kind, queries in words.items():
                searches = (api.time_ms(f"/search?q={query}") for query in queries)
                figures[f"Search for a {kind} word, ms"] = median(searches)
            first_request_ms(bench)
            figures["Host's peak after a run, lists and searches, MB"] = peak_mb(host_pid(bench))
    return figures


def many() -> None:
    few, lots = with_sessions(FEW), with_sessions(MANY)
    print(f"| | {FEW:,} sessions | {MANY:,} sessions | Ratio |\n|---|---|---|---|")
    for name, figure in few.items():
        print(f"| {name} | {figure:,.1f} | {lots[name]:,.1f} | {lots[name] / figure:.1f} |")


def crowd() -> None:
    """No run is answered until all have asked, so all are under way at once."""
    everyone = threading.Barrier(CROWD, timeout=60)

    def script(request: Request) -> Reply:
        step = len(request.tool_results)
        if step == 0:
            everyone.wait()
        return Shell(step_commands(CROWD_STEPS)[step]) if step < CROWD_STEPS else Say("Done.")

    with fresh_bench("rutter") as bench:
        bench.model.script = script
        command = [*map(bench.fill, bench.agent.run), "--max-runs", str(CROWD), "Run the steps."]
        outputs = [""] * CROWD

        def follow(number: int) -> None:
            outputs[number] = rutter(bench, *command)

        clients = [threading.Thread(target=follow, args=(number,)) for number in range(CROWD)]
        started = time.monotonic()
        for client in clients:
            client.start()
        for client in clients:
            client.join()
        wall, peak = time.monotonic() - started, peak_mb(host_pid(bench))
    whole = 0
    for output in outputs:
        events = [line for line in map(json.loads, output.splitlines()) if "seq" in line]
        kinds = [event["type"] for event in events]
        is_gapless = all(later["seq"] == event["seq"] + 1 for event, later in pairwise(events))
        whole += is_gapless and (kinds.count("tool_completed"), kinds[-1:]) == (
            CROWD_STEPS,
            ["run_completed"],
        )
    print(f"{whole} of {CROWD} runs of {CROWD_STEPS} steps completed, and were seen with no gap.")
    print(f"They took {wall:.1f} s, and the host peaked at {peak:.0f} MB.")


def bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # Old output goes while it is counted.
            total += path.stat().st_size if path.is_file() else 0
    return total


def flooded(size: int) -> dict[str, float]:
    """A background task prints this much, while `rutter run` follows its session."""
    replies: list[Reply] = [
        Call("bg_run", {"command": f"yes 'a line of a build that says a lot' | head -c {size}"}),
        Call("bg_output", {"id": "bg_1", "waitMs": 600_000}),
        Say("Done."),
    ]
    with fresh_bench("rutter") as bench:
        configure(bench, NO_TITLES)
        bench.model.script = lambda request: replies[len(request.tool_results)]
        with served(bench):
            state = Path(json.loads(rutter(bench, "host", "status", "--json"))["stateFolder"])
            started, most_kept = time.monotonic(), 0
            command = [*map(bench.fill, bench.agent.run), "Flood."]
            client = threading.Thread(target=rutter, args=(bench, *command))
            client.start()
            while client.is_alive():
                most_kept = max(most_kept, bytes_in(state / "tasks"))
                time.sleep(0.05)
            seconds = time.monotonic() - started
            result = "".join(bench.model.turns[-1].tool_results)
            if f"done; next_offset {size}; eof" not in result:
                raise Failed(f"the task did not print it all: {result[-500:]}")
            return {
                "Time, s": seconds,
                "Host's peak, MB": peak_mb(host_pid(bench)),
                "Output on disk at its most, MB": max(most_kept, bytes_in(state / "tasks")) / 1e6,
                "The session's export, MB": len(rutter(bench, "export", last_session(bench))) / 1e6,
            }


def last_session(bench: Bench) -> str:
    return str(json.loads(rutter(bench, "sessions", "list", "--json"))[0]["id"])


def flood() -> None:
    small, large = map(flooded, FLOODS)
    print("| A task prints | {:,} bytes | {:,} bytes |\n|---|---|---|".format(*FLOODS))
    for name, figure in small.items():
        print(f"| {name} | {figure:,.2f} | {large[name]:,.2f} |")


def subagents() -> None:
    """All are under way at once, with a terminal and a browser's stream following their parent."""
    everyone = threading.Barrier(SUBAGENTS, timeout=60)

    def script(request: Request) -> Reply:
        step, last = len(request.tool_results), request.history[-1]
        if b"You are a subagent" in request.raw:
            is_measured = b"Measured job" in request.raw
            if is_measured and step in (0, SUBAGENT_STEPS):
                everyone.wait()
            return Call("read_file", {"path": "note"}) if step < SUBAGENT_STEPS else Say("Read.")
        if last["role"] == "tool":
            return Say("All reported.")
        count, prompt = (SUBAGENTS, "Measured job") if step else (1, "First job")
        job = {"description": "Read the note", "prompt": prompt, "subagent_type": "explore"}
        return many_calls([Call("task", job)] * count)

    with fresh_bench("rutter") as bench:
        at_once = {"maxConcurrentPerParent": SUBAGENTS, "maxConcurrentTotal": SUBAGENTS}
        limits = {"limits": {"maxRuns": SUBAGENTS}, "builtinPlugins": {"subagents": at_once}}
        configure(bench, NO_TITLES | limits)
        (bench.workspace / "note").write_text("A line of forty characters, more or less.\n" * 50)
        bench.model.script = script
        with served(bench) as api:
            session = api.new_session(str(bench.workspace))
            browser, terminal = api.subscribe(session), Terminal(bench, ["resume", session, *FLAGS])
            terminal.wait_for(b"mode: ")
            browser.setblocking(False)

            def work(request: str) -> tuple[list[float], list[float]]:
                """How long each key took to show, and each request to be answered, meanwhile."""
                api.call(f"/sessions/{session}/prompts", {"requestId": request, "text": "Go."})
                keys, answers = [], []
                for letter in cycle("αβγδεζηθ"):
                    terminal.started = time.monotonic()
                    os.write(terminal.master, b"\x15" + letter.encode())
                    keys.append(terminal.wait_for(letter.encode()))
                    answers.append(api.time_ms(f"/sessions/{session}"))
                    with suppress(BlockingIOError):
                        while browser.recv(1 << 20):
                            pass
                    if "run" not in api.call(f"/sessions/{session}"):
                        break
                    time.sleep(0.02)
                return keys, answers

            work("first")  # One alone, so that what any subagent needs is loaded.
            pid = host_pid(bench)
            before, started = memory_mb(pid, "VmRSS"), time.monotonic()
            keys, answers = work("measured")
            wall, peak = time.monotonic() - started, peak_mb(pid)
            rows = api.call(f"/sessions/{session}/subagents")["items"][1:]
            terminal.close()
    done = sum(row["status"] == "completed" for row in rows)
    print(f"{done} of {SUBAGENTS} subagents completed {SUBAGENT_STEPS} steps, in {wall:.1f} s.")
    each = (peak - before) / SUBAGENTS
    print(f"The host went from {before:.0f} MB to a peak of {peak:.0f} MB: {each:.2f} MB for each.")
    for what, samples in (("A key showed in the terminal", keys), ("The API answered", answers)):
        print(f"{what} in {median(samples):.1f} ms, and {max(samples):.1f} ms at worst.")


def idle() -> None:
    with fresh_bench("rutter") as bench, served(bench):
        bench.start([*bench.agent.run, "Run the steps."], step_commands(3)).wait()
        threads = Path(f"/proc/{host_pid(bench)}/task")

        def cpu_ns() -> dict[Path, int]:
            stats = threads.glob("*/schedstat")
            return {stat: int(stat.read_text().split()[0]) for stat in stats}

        time.sleep(IDLE_S)  # Spare threads leave.
        before = cpu_ns()
        time.sleep(IDLE_S)
        spent = sum(ns - before.get(thread, 0) for thread, ns in cpu_ns().items())
    print(f"With a gateway attached, the host used {spent / 1e6:.1f} ms of CPU in {IDLE_S} idle s.")


def run_parts(*offered: Callable[[], None]) -> None:
    """Runs those that the command line names, or all."""
    isolate()
    parts = {part.__name__: part for part in offered}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"unknown: {', '.join(unknown)}; choose from {', '.join(parts)}")
    for name in sys.argv[1:] or parts:
        parts[name]()
        print(flush=True)


def main() -> None:
    run_parts(long, many, crowd, flood, subagents, idle)


if __name__ == "__main__":
    main()
