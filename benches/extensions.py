#!/usr/bin/env python3
"""Measures what skills, MCP servers, plugins, memory and the Context Governor cost (Linux only).

    export PEERS_DIR=/some/scratch/folder
    peers.py install rutter
    extensions.py [frame] [plugins] [memory] [governor]

Like peers.py, it runs in a network namespace that has only loopback, with throw-away homes.
"""

from __future__ import annotations

import json
import random
import shutil
from collections.abc import Iterator
from itertools import pairwise, takewhile
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import quote

from growth import NO_TITLES, Corpus, first_request_ms, run_parts, rutter
from peers import Bench, end_descendants, fresh_bench
from replay import configure, gateway_to
from scripted_model import Call, Reply, Say, Shell
from terminal import FLAGS, MARKER, Terminal

SKILLS, SERVERS, FRAMES = 200, 10, 15
PLUGINS, STARTS = 20, 151
MEMORIES, SEARCHES = 100_000, 200
ROUNDS, FILES = 40, 8
# What providers commonly charge for a cached token, as a share of a fresh one.
CACHED_PRICE = 0.1
ROOT = Path(__file__).parent.parent


def first_frame_ms(bench: Bench) -> float:
    terminal = Terminal(bench, FLAGS)
    elapsed = terminal.wait_for(MARKER, typing=MARKER)
    terminal.close()
    end_descendants()
    return elapsed


def frame() -> None:
    with fresh_bench("rutter") as bare, fresh_bench("rutter") as full:
        for number in range(SKILLS):
            folder = Path(full.env["HOME"], f".agents/skills/skill-{number}")
            folder.mkdir(parents=True)
            (folder / "SKILL.md").write_text(
                f"---\ndescription: Task {number}\n---\n" + "Do. " * 500
            )
        server = {"command": "python3", "args": [str(ROOT / "tests/suite/mcp/server.py"), "plain"]}
        servers = {f"server-{number}": server for number in range(SERVERS)}
        configure(full, {"mcp": {"allow": True}, "mcpServers": servers})
        samples = [(first_frame_ms(bare), first_frame_ms(full)) for _ in range(FRAMES)]
    none, many = map(median, zip(*samples, strict=True))
    print(f"First frame: {none:.1f} ms with none, {many:.1f} ms with all, ratio {many / none:.2f}")


def plugins() -> None:
    """Each has every kind of part, and `doctor` has learnt what its server offers."""

    def cold_start_ms(bench: Bench) -> float:
        rutter(bench, "sessions", "list")
        rutter(bench, "host", "stop")
        return first_request_ms(bench)

    def warm_start_ms(bench: Bench) -> float:
        rutter(bench, "sessions", "list")
        return first_request_ms(bench)

    parts = "command,agent,skill,hook,server,view,verifier,provider,decider,app"
    with fresh_bench("rutter") as bare, fresh_bench("rutter") as full:
        for number in range(PLUGINS):
            rutter(full, "plugins", "new", f"plugin-{number}", "--with", parts)
            rutter(full, "plugins", "install", f"./plugin-{number}", "--yes")
            shutil.rmtree(full.workspace / f"plugin-{number}")
        rutter(full, "plugins", "doctor")
        print("| Medians, ms | None | Twenty | Ratio |\n|---|---|---|---|")
        for name, measure in {
            "First request": cold_start_ms,
            "The same with the host running": warm_start_ms,
            "First frame": first_frame_ms,
        }.items():
            samples = [(measure(bare), measure(full)) for _ in range(STARTS)]
            none, many = map(median, zip(*samples, strict=True))
            print(f"| {name} | {none:.1f} | {many:.1f} | {many / none:.2f} |")


def memory() -> None:
    corpus = Corpus()
    with fresh_bench("rutter") as bench, gateway_to(bench) as api:
        for number in range(MEMORIES):
            content = " ".join(corpus.sentence() for _ in range(4))
            api.call("/memory", {"title": f"Note {number}", "content": content})
        api.call("/memory?q=first")
        queries = {
            "The commonest word": lambda: corpus.words[0],
            "A rare word": lambda: random.choice(corpus.words[1_000:]),
            "Eight words": corpus.sentence,
        }
        print("| Search, ms | Median | 95th percentile |\n|---|---|---|")
        for name, query in queries.items():
            times = [api.time_ms(f"/memory?limit=20&q={quote(query())}") for _ in range(SEARCHES)]
            print(f"| {name} | {median(times):.1f} | {quantiles(times, n=20)[-1]:.1f} |")


def editing(files: list[str]) -> Iterator[Reply]:
    """Each round searches, reads a file, changes it and runs a check."""
    choose = random.Random(1).choice
    for number in range(ROUNDS):
        path = choose(files)
        yield Call("search_text", {"pattern": choose(["pub struct", "pub enum", "impl .* for"])})
        yield Call("read_file", {"path": path})
        yield Shell(f"echo '// round {number}' >> {path}; seq 100")


def sent_bytes(mode: str) -> tuple[int, int, int]:
    """In all requests, outside the prefix that each shares with the one before, and in the last."""
    with fresh_bench("rutter") as bench:
        sources = sorted(ROOT.glob("core/src/session/*.rs"))[:FILES]
        replies = editing([Path(shutil.copy(path, bench.workspace)).name for path in sources])
        configure(bench, NO_TITLES | {"context": {"governor": mode}})
        bench.model.script = lambda _: next(replies, Say("Done."))
        rutter(bench, *map(bench.fill, bench.agent.run), "Tidy these files.")
        requests = [
            [json.dumps(part) for part in [turn.tools, *turn.history]] for turn in bench.model.turns
        ]
    sizes = [sum(map(len, request)) for request in requests]
    shared = (
        takewhile(lambda pair: pair[0] == pair[1], zip(*two, strict=False))
        for two in pairwise(requests)
    )
    return sum(sizes), sum(sizes) - sum(len(part) for run in shared for part, _ in run), sizes[-1]


def governor() -> None:
    print("| Governor | Last request, KB | All, MB | Uncached, MB | Cost |\n|---|---|---|---|---|")
    figures = {mode: sent_bytes(mode) for mode in ("off", "on")}
    costs = {
        mode: fresh + CACHED_PRICE * (whole - fresh) for mode, (whole, fresh, _) in figures.items()
    }
    for mode, (whole, fresh, last) in figures.items():
        cost = costs[mode] / costs["off"]
        print(f"| {mode} | {last / 1e3:.0f} | {whole / 1e6:.1f} | {fresh / 1e6:.2f} | {cost:.2f} |")


def main() -> None:
    run_parts(frame, plugins, memory, governor)


if __name__ == "__main__":
    main()
