"""Drive the real Claude Code CLI against a scripted model, with no account and no network.

The CLI runs in a network namespace of its own, with an empty environment and a throwaway home,
so the only thing it can reach is the scripted model on that namespace's loopback. This needs Linux.
"""

import contextlib
import http.server
import json
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

VERSION = "2.1.358"


def cli():
    """Our own copy of the CLI."""
    from tests.peers.npm import installed  # This file also runs as a script, which needs no packages.

    binaries = installed("@anthropic-ai/claude-code", VERSION).parent.glob("claude-code-linux-*/claude")
    return min(binaries, key=lambda path: "musl" in path.parent.name)


def run(project, calls=(), *, prompt="hello", subagent=(), home=None, allowed=None, env=None, beside=None):
    """Have the model make `calls`, a list of (tool name, arguments), one a turn. Then it says "done".

    Any subagent that it starts makes the `subagent` calls, and then says "summary". `home` maps paths in the
    throwaway home to their text. `allowed` lists the approved tools; by default, all that are called.
    `env` adds environment variables. `beside` is the command of a server to run in the same namespace, which is
    ready once it has printed a line. In an argument of a call, AGENT_ID stands for the id of the first subagent.

    Returns the CLI's `events`, its `init` event, the main agent's tool `results`, and what the model was sent:
    all `requests`, and those of them that came from the `main` agent and from a `subagent`.
    """
    if allowed is None:
        allowed = sorted({name for name, _ in [*calls, *subagent]})
    job = {"calls": calls, "subagent": subagent, "prompt": prompt, "home": home or {}, "allowed": allowed}
    job |= {"env": env or {}, "beside": beside}
    command = ["unshare", "-n", sys.executable, __file__, str(cli()), str(project)]
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, encoding="utf-8", timeout=130)
    if done.returncode:
        raise RuntimeError(f"The real host did not run:\n{done.stderr}")
    return json.loads(done.stdout)


def text_of(content):
    """All the text in a message, a tool result, a system prompt, or a list of any of those."""
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content") or "")
    return content


def _model(job, seen):
    """A request handler that plays the job's script, and notes each request in `seen`."""
    tasks = [arguments["prompt"] for name, arguments in job["calls"] if name == "Agent" and "prompt" in arguments]

    class Model(http.server.BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            messages = body.get("messages", [])
            delegated = any(task in text_of(messages[:1]) for task in tasks)
            seen["requests"].append(body)
            seen["subagent" if delegated else "main"].append(body)
            calls, last_word = (job["subagent"], "summary") if delegated else (job["calls"], "done")
            turn, number = sum(message["role"] == "assistant" for message in messages), len(seen["requests"])
            if turn < len(calls):
                block = {"type": "tool_use", "id": f"toolu_{number}", "name": calls[turn][0], "input": {}}
                arguments = json.dumps(calls[turn][1])
                if agent := re.search(r"agentId: (\w+)", text_of(messages)):
                    arguments = arguments.replace("AGENT_ID", agent[1])
                delta, stop = {"type": "input_json_delta", "partial_json": arguments}, "tool_use"
            else:
                block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": last_word}, "end_turn"
            usage = {"input_tokens": 1, "output_tokens": 1}
            message = {"id": f"m{number}", "type": "message", "role": "assistant", "content": [], "usage": usage}
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in (
                {"type": "message_start", "message": {**message, "model": body.get("model")}},
                {"type": "content_block_start", "index": 0, "content_block": block},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
                {"type": "message_stop"},
            ):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    return Model


@contextlib.contextmanager
def _beside(job):
    if not job["beside"]:
        yield
        return
    with subprocess.Popen(job["beside"], env=job["env"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            server.stdout.readline()
            yield
        finally:
            server.kill()


def _inside(binary, project, job):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    seen = {"requests": [], "main": [], "subagent": []}
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _model(job, seen))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as home, _beside(job):
        for name, text in job["home"].items():
            Path(home, name).parent.mkdir(parents=True, exist_ok=True)
            Path(home, name).write_text(text, encoding="utf-8")
        env = {
            "PATH": "/usr/bin:/bin",
            "HOME": home,
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
            "ANTHROPIC_API_KEY": "placeholder",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **job["env"],
        }
        command = [binary, "-p", job["prompt"], "--output-format", "stream-json", "--verbose"]
        command += ["--allowedTools", *job["allowed"]] if job["allowed"] else []
        out = subprocess.run(command, cwd=project, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    events = [json.loads(line) for line in out.stdout.splitlines()]
    if not events:
        sys.exit(out.stderr.decode("utf-8", "replace"))
    own = [event for event in events if event["type"] == "user" and not event.get("parent_tool_use_id")]
    blocks = [block for event in own for block in event["message"]["content"]]
    return seen | {
        "events": events,
        "init": next(event for event in events if event.get("subtype") == "init"),
        "results": [block for block in blocks if isinstance(block, dict) and block["type"] == "tool_result"],
    }


if __name__ == "__main__":
    print(json.dumps(_inside(sys.argv[1], sys.argv[2], json.load(sys.stdin))))
