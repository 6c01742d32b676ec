"""What a script that Rutter runs can import. It needs the standard library alone."""

from __future__ import annotations

import json
import math
import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

INPUT, OUTPUT, WORK = (
    Path(os.environ[f"RUTTER_{name}_DIR"]) for name in ("INPUT", "OUTPUT", "WORK")
)
_HERE = Path(__file__).parent

# One series of numbers, or several under their names.
Values = Iterable[Any] | Mapping[str, Iterable[Any]]


def query(sql: str, parameters: Sequence[Any] = (), file: str = "") -> list[dict[str, Any]]:
    """Runs SQL on an input, read as data_inspect reads it. By default, on the first."""
    tables = [path for path in sorted((_HERE / "tables").iterdir()) if file in ("", path.name[3:])]
    if not tables:
        raise FileNotFoundError(f"no input is a table{file and ' named ' + file}; see `inputs`")
    with closing(sqlite3.connect(f"{tables[0].as_uri()}?immutable=1", uri=True)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql, parameters)]


class Dashboard:
    """A page of charts that needs no network. Each method returns the dashboard."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._heading = {"title": title, "subtitle": subtitle}
        self._widgets: list[dict[str, Any]] = []

    def kpi(self, title: str, value: Any, unit: str = "") -> Dashboard:
        return self._add("kpi", title, value=_cell(value), unit=unit)

    def text(self, title: str, text: str) -> Dashboard:
        return self._add("text", title, value=text)

    def table(self, title: str, rows: Iterable[Mapping[str, Any]]) -> Dashboard:
        records = list(rows)
        columns = list(records[0]) if records else []
        cells = [[_cell(record.get(column)) for column in columns] for record in records]
        return self._add("table", title, columns=columns, rows=cells)

    def bar(self, title: str, labels: Iterable[Any], values: Values, unit: str = "") -> Dashboard:
        return self._chart("bar", title, labels, values, unit)

    def column(
        self, title: str, labels: Iterable[Any], values: Values, unit: str = ""
    ) -> Dashboard:
        return self._chart("column", title, labels, values, unit)

    def line(self, title: str, labels: Iterable[Any], values: Values, unit: str = "") -> Dashboard:
        return self._chart("line", title, labels, values, unit)

    def donut(self, title: str, labels: Iterable[Any], values: Values, unit: str = "") -> Dashboard:
        return self._chart("donut", title, labels, values, unit)

    def scatter(self, title: str, xs: Iterable[Any], values: Values, unit: str = "") -> Dashboard:
        return self._chart("scatter", title, xs, values, unit)

    def save(self, name: str = "dashboard.html") -> Path:
        layout = json.dumps({**self._heading, "widgets": self._widgets}).replace("<", "\\u003c")
        page = (_HERE / "charts.html").read_text().replace("/*layout*/", layout)
        path = OUTPUT / (name if name.endswith(".html") else f"{name}.html")
        path.write_text(page)
        return path

    def _chart(
        self, kind: str, title: str, labels: Iterable[Any], values: Values, unit: str
    ) -> Dashboard:
        named = values if isinstance(values, Mapping) else {title: values}
        series = [
            {"name": name, "values": [None if one is None else _cell(float(one)) for one in own]}
            for name, own in named.items()
        ]
        marks = [_cell(label) if kind == "scatter" else str(label) for label in labels]
        return self._add(kind, title, labels=marks, series=series, unit=unit)

    def _add(self, kind: str, title: str, **fields: Any) -> Dashboard:
        self._widgets.append({"type": kind, "title": title, **fields})
        return self


def _cell(value: Any) -> str | float | None:
    """What JSON can hold, also of NumPy's and pandas' values."""
    if value is None or isinstance(value, str):
        return value
    try:
        return float(value) if math.isfinite(value) else None
    except (TypeError, OverflowError):
        return str(value)
