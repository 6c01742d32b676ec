#!/usr/bin/env python3
"""Measures reading a long CSV file, against `sqlite3 .import` (Linux only).

    export PEERS_DIR=/some/scratch/folder
    peers.py install rutter
    tables.py

Rutter's time is that of an upload through `rutter serve`, with storing the file and typing its
columns. Like peers.py, it runs in a network namespace that has only loopback.
"""

from __future__ import annotations

import http.client
import json
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from growth import host_pid, peak_mb, timed_ms
from peers import Failed, fresh_bench, isolate
from replay import Api, gateway_to

SIZES, REPEATS = (100_000, 1_000_000, 3_000_000), 3
PAUSE_S = 0.05


def write_table(path: Path, rows: int) -> None:
    chance = random.Random(1)
    days = [date(2024, 1, 1) + timedelta(number) for number in range(700)]
    with path.open("w") as table:
        table.write("id,region,product,day,units,amount\n")
        for row in range(rows):
            names = f"region {chance.randrange(9)},product {chance.randrange(5_000)}"
            table.write(
                f"{row},{names},{chance.choice(days)},{row % 40},{chance.random() * 900:.2f}\n"
            )


def upload(api: Api, path: Path) -> None:
    connection = http.client.HTTPConnection(
        api.connection.host, api.connection.port, blocksize=1 << 20
    )
    headers = {name.lower(): value for name, value in api.headers.items()}
    headers |= {
        "content-type": "application/octet-stream",
        "content-length": str(path.stat().st_size),
    }
    with path.open("rb") as body:
        connection.request("POST", f"/api/datasets?name={path.name}", body, headers)
    if "dataset" not in (last := json.loads(connection.getresponse().read().splitlines()[-1])):
        raise Failed(f"the table was refused: {last}")


def sample(rows: int) -> list[float]:
    with fresh_bench("rutter") as bench, gateway_to(bench) as api, ThreadPoolExecutor() as pool:
        path = bench.workspace / "table.csv"
        write_table(path, rows)
        load = ["sqlite3", str(path.with_suffix(".db")), f".import --csv {path} data"]
        theirs = timed_ms(lambda: subprocess.run(load, check=True))
        ours = pool.submit(timed_ms, lambda: upload(api, path))
        answers = [api.time_ms("/sessions")]
        while not ours.done():
            answers.append(api.time_ms("/sessions"))
            time.sleep(PAUSE_S)
        return [
            ours.result(),
            theirs,
            ours.result() / theirs,
            peak_mb(host_pid(bench)),
            max(answers),
        ]


def main() -> None:
    isolate()
    print("| Rows | Rutter, ms | sqlite3, ms | Ratio | Host's peak, MB | Slowest API answer, ms |")
    print("|---|---|---|---|---|---|")
    for rows in SIZES:
        ours, theirs, ratio, peak, answer = map(
            median, zip(*(sample(rows) for _ in range(REPEATS)), strict=True)
        )
        print(
            f"| {rows:,} | {ours:.0f} | {theirs:.0f} | {ratio:.2f} | {peak:.0f} | {answer:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
