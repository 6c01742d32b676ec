"""An MCP server that needs only the standard library. Any SDK would do as well."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
BERTHS = Path(os.environ["CLAUDE_PLUGIN_DATA"], "berths.txt")


def high_water(_: Json) -> Json:
    """Gives a made-up time of high water."""
    return {"time": "06:42"}


def berths(_: Json) -> Json:
    return {"ships": BERTHS.read_text().splitlines() if BERTHS.exists() else []}


def moor(call: Json) -> Json:
    with BERTHS.open("a") as file:
        print(call["input"]["ship"], file=file)
    return berths(call)


def signed(call: Json) -> Json:
    path = Path(call["workspace"], call["input"])
    ok = path.is_file() and "Signed:" in path.read_text()
    return {"ok": ok, "finding": "it is signed" if ok else "it has no signature"}


def last_column(call: Json) -> Json:
    questions = call["decisions"].items()
    return {
        "answers": {key: {"value": one["options"][-1], "confidence": 0.9} for key, one in questions}
    }


def sign_in(call: Json) -> Json:
    """A real one would talk to the provider here."""
    if call["action"] == "start":
        return {"url": "https://example.com/device", "code": "TIDE-42", "prompt": "Repeat the code"}
    if call["action"] == "continue" and call["answer"] != "TIDE-42":
        raise ValueError("that is not the code")
    token = "renewed-token" if call["action"] == "refresh" else "first-token"
    return {"token": token, "refreshToken": "lasting-token", "expiresIn": 3600}


TOOLS: dict[str, Callable[[Json], Json]] = (
    {"high_water": high_water}
    if "--for-the-model" in sys.argv
    else {
        "berths": berths,
        "moor": moor,
        "signed": signed,
        "last-column": last_column,
        "harbour-ai": sign_in,
    }
)


def answer(method: str, params: Json) -> Json:
    if method == "initialize":
        about = {"name": "harbour", "version": "1.0.0"}
        return {
            "result": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": about,
            }
        }
    if method == "tools/list":
        tools = [
            {"name": name, "description": tool.__doc__ or "", "inputSchema": {"type": "object"}}
            for name, tool in TOOLS.items()
        ]
        return {"result": {"tools": tools}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": f"there is no {method}"}}
    try:
        text, failed = json.dumps(TOOLS[params["name"]](params["arguments"])), False
    except (KeyError, OSError, ValueError) as error:
        text, failed = str(error), True
    return {"result": {"content": [{"type": "text", "text": text}], "isError": failed}}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
