"""The notes server of lesson 02, in the parts that a learner writes and the two that are given."""

TOP = '''\
import json
import sys

NOTES = []


class BadParams(Exception):
    """The request itself is wrong."""


def add_note(text):
    if not text.strip():
        raise ValueError("The note is empty. Put some words in text.")
    NOTES.append(text)
    return f"Saved note {len(NOTES)}."


def find_notes(word):
    found = [note for note in NOTES if word.casefold() in note.casefold()]
    return "\\n".join(found) or "No note has that word."


FUNCTIONS = {"add_note": add_note, "find_notes": find_notes}
'''

BOTTOM = """\
METHODS = {
    "initialize": initialize,
    "ping": lambda params: {},
    "tools/list": lambda params: {"tools": TOOLS},
    "tools/call": call_tool,
}

if __name__ == "__main__":
    main()
"""

LOOP = """\
def main():
    sys.stdin.reconfigure(encoding="utf-8")
    sys.stdout.reconfigure(encoding="utf-8")
    for line in sys.stdin:
        try:
            message = json.loads(line)
        except ValueError:
            reply = {"jsonrpc": "2.0", "error": {"code": -32700, "message": "That is not JSON."}}
        else:
            reply = handle(message)
        if reply is not None:
            print(json.dumps(reply), flush=True)
"""

HANDLE = """\
def handle(message):
    if "id" not in message:
        return None
    reply = {"jsonrpc": "2.0", "id": message["id"]}
    method, params = message["method"], message.get("params", {})
    if method not in METHODS:
        return reply | {"error": {"code": -32601, "message": "No such method."}}
    try:
        return reply | {"result": METHODS[method](params)}
    except BadParams as error:
        return reply | {"error": {"code": -32602, "message": str(error)}}
"""

HANDSHAKE = """\
REVISIONS = ["2025-11-25", "2025-06-18"]


def initialize(params):
    wanted = params["protocolVersion"]
    return {
        "protocolVersion": wanted if wanted in REVISIONS else REVISIONS[0],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "notes", "version": "1.0"},
    }
"""

TOOLS = """\
TOOLS = [
    {
        "name": "add_note",
        "description": "Save a short note. Use it when the user asks you to remember something.",
        "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
    },
    {
        "name": "find_notes",
        "description": "Find saved notes that contain a word. Use it when the user asks what they noted.",
        "inputSchema": {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
    },
]
"""

CALL = """\
def call_tool(params):
    name, arguments = params["name"], params.get("arguments", {})
    if name not in FUNCTIONS:
        raise BadParams(f"No tool is named {name}.")
    try:
        text, failed = FUNCTIONS[name](**arguments), False
    except Exception as error:
        text, failed = str(error), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}
"""

PARTS = {"loop.py": LOOP, "handle.py": HANDLE, "handshake.py": HANDSHAKE, "tools.py": TOOLS, "call.py": CALL}


def joined(parts: dict[str, str]) -> str:
    return "\n\n\n".join(part.strip("\n") for part in [TOP, *parts.values(), BOTTOM]) + "\n"
