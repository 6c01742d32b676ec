"""A scripted MCP server on stdio. Its argument says how it behaves."""

import json
import os
import subprocess
import sys
from pathlib import Path

MANNER = sys.argv[1]
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}
TOOLS = {
    "plain": dict.fromkeys(["echo", "crash", "hang", "ask", "flood"], TEXT),
    "awkward": {
        "calendar.list": TEXT,
        "calendar_list": TEXT,
        "n" * 90: TEXT,
        "either": {"oneOf": [TEXT, {"type": "object", "properties": {"n": {"type": "number"}}}]},
        "bare": {"type": "object"},
        "linked": {
            "type": "object",
            "properties": {"to": {"$ref": "#/$defs/to"}},
            "$defs": {"to": TEXT},
        },
        "hopeless": {"type": "object", "properties": {"to": {"$ref": "#/$defs/missing"}}},
    },
    "large": {f"weather_{number}": TEXT for number in range(300)},
}.get(MANNER, {})
FORM = {
    "type": "object",
    "properties": {"age": {"type": "integer"}, "city": {"type": "string", "default": "Cádiz"}},
    "required": ["age"],
}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(name, arguments):
    if name == "crash":
        sys.exit(3)
    if name == "hang":
        Path("pid").write_text(f"{subprocess.Popen(['sleep', '600']).pid}\n")
        return None
    if name == "ask":
        params = {"message": "Who are you?", "requestedSchema": FORM}
        send(id="form", method="elicitation/create", params=params)
        return json.dumps(json.loads(sys.stdin.readline())["result"], ensure_ascii=False)
    if name == "flood":
        return "wave\n" * 200_000
    return f"{name} got {json.dumps(arguments)} {os.environ.get('API_TOKEN', '')}"


def answer(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "scripted", "version": "1"},
        }
    if method == "tools/list":
        return {"tools": [{"name": name, "inputSchema": shape} for name, shape in TOOLS.items()]}
    text = call(params["name"], params.get("arguments"))
    return text and {"content": [{"type": "text", "text": text}]}


Path(f"{MANNER}.pid").write_text(f"{os.getpid()}\n")
for line in sys.stdin:
    request = json.loads(line)
    if request.get("method") == "notifications/cancelled":
        Path("cancelled").touch()
    elif request.get("method") == "tools/list" and Path("ailing").exists():
        send(id=request["id"], error={"code": -32603, "message": "aground"})
    elif "id" in request and MANNER != "mute":
        result = answer(request["method"], request.get("params"))
        if result:
            send(id=request["id"], result=result)
