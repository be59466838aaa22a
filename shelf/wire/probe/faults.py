"""Every fault that the probe can report: its stable code, how serious it is, and the fix.

An error means that a real client fails, or that a model is misled. A warning means that it works for now.
"""

from shelf.findings import Finding
from shelf.terminal import printable
from shelf.wire.process import WireError

UTF8 = (
    'In Python, start with `sys.stdin.reconfigure(encoding="utf-8")` and the same for `sys.stdout`, '
    "or use `sys.stdin.buffer` and `sys.stdout.buffer`."
)
TOOL_ERROR = "With the SDK, raise `ToolError`, from `mcp.server.mcpserver.exceptions`."

ERRORS = {
    "cannot-start": "Try the command in a terminal. If it works there, give the program's full path.",
    "unreachable": "Start the server, and check the address. Most MCP endpoints end in `/mcp`.",
    "unauthorised": "Put a valid token in an environment variable, and name the variable with `--token-env`.",
    "crashed": "Read the server's stderr. It must keep running, and answering, until its stdin is closed.",
    "exits-at-once": (
        "Check that the script starts serving, and does not just define the server. With the SDK, it must end by "
        "calling `server.run()`. By hand, it must call the loop that reads stdin."
    ),
    "missing-module": "Install it for the very interpreter that the command starts, or start another interpreter.",
    "old-sdk": (
        "Write `from mcp.server.mcpserver import MCPServer` and use `MCPServer` in place of `FastMCP`. "
        "To keep the old code, install `mcp<2` in an environment of its own."
    ),
    "silent": "Answer every request as soon as its line arrives. If the server is only slow, raise `--timeout`.",
    "not-flushed": "Read one line at a time, and flush after each reply: `print(json.dumps(reply), flush=True)`.",
    "content-length": "Drop the headers, which belong to another protocol (LSP). Read and write one message a line.",
    "no-newline": "End each message with a newline. It is the only sign that the message is complete.",
    "multi-line": "Write each message on one line. With `json.dumps`, leave `indent` out.",
    "not-json": "Write each message with a JSON library, such as `json.dumps`. JSON has no NaN and no byte order mark.",
    "stdout-noise": (
        "Stdout is for messages only. Send all else to stderr, with `print(..., file=sys.stderr)` or "
        "`console.error`. Check the modules that you import, too."
    ),
    "answers-notification": 'Send nothing when a message has no `id`. Test with `"id" in message`, since 0 is an id.',
    "ignores-id-zero": 'Tell a request from a notification with `"id" in message`: 0 is a real id.',
    "wrong-id": "Send one reply to each request, and copy the request's `id` into it unchanged.",
    "wrong-encoding": f"MCP is always UTF-8, whatever the machine's locale. {UTF8}",
    "no-opening": "Answer `initialize` (revisions up to 2025-11-25), `server/discover` (2026-07-28), or both.",
    "bad-shape": "Add or correct that field. Clients check the shape of a reply, and reject one that is wrong.",
    "bad-tool": "Correct that entry in `tools/list`. One bad entry can make a client reject the whole list.",
    "tools-undeclared": 'Put `"tools": {}` in the `capabilities` that the server declares.',
    "accepts-anything": "Answer a method that you do not know with an `error` whose code is -32601.",
    "hidden-error": f"Say what went wrong, and what would be right, in a result with `isError` true. {TOOL_ERROR}",
    "bad-http": "Answer a request with `application/json` or `text/event-stream`, and a notification with 202.",
}

WARNINGS = {
    "locale-encoding": f"Name the encoding, so that the machine does not choose it. {UTF8}",
    "ignores-unknown": ERRORS["accepts-anything"],
    "no-ping": "Answer `ping` with an empty result, `{}`.",
    "fragile": "Catch the parser's error, answer with code -32700, and go on to the next line.",
    "does-not-exit": "Leave the loop when stdin ends, and stop any threads or timers that keep the process alive.",
    "plain-exception": TOOL_ERROR,
    "no-tools": (
        "With the SDK, put `@server.tool()` above each function, and call `server.run()` after the last of them. "
        "By hand, put each tool in the result of `tools/list`."
    ),
    "odd-tool-name": "Use 1 to 128 letters, digits, `_`, `-` or `.`.",
    "vague-description": "Say what the tool does, to what, and when to use it, in words that a user would use.",
    "long-description": "Put what matters first, and move long instructions into a skill.",
}

COULD_NOT_RUN = {"cannot-start", "unreachable", "unauthorised"}


def finding(code: str, message: str) -> Finding:
    if code in ERRORS:
        return Finding("error", code, message, ERRORS[code])
    return Finding("warning", code, message, WARNINGS[code])


class Fault(WireError):
    """A fault after which the conversation cannot go on."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.finding = finding(code, message)


def quote(text: str | bytes, limit: int = 120) -> str:
    """A server's words, made short and safe to print in a terminal."""
    text = text.decode("utf-8", "backslashreplace") if isinstance(text, bytes) else text
    short = text.strip()[:limit] + ("..." if len(text.strip()) > limit else "")
    return "`" + printable(short).replace("`", "'") + "`"
