"""Tries a learner's hook or subagent in a throwaway project, with a scripted stand-in for the model."""

import contextlib
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from shelf.agent.consent import Consent
from shelf.agent.host import Host
from shelf.agent.model import Scripted
from shelf.agent.project import shelf_project, write_project
from shelf.agent.subagent_files import Subagent
from shelf.agent.trace import MAIN, HookRun, Trace
from shelf.books.fields import Json
from shelf.course.exercise import NotYet, Words

EVERYTHING = Consent(start="*", enable="*", approve="*", hooks=True)
BESIDE_THE_POINT = ("session_id", "tool_use_id", "tool_response", "agent_id")


@contextlib.contextmanager
def stage(files: Mapping[str, str | Json], books: list[Json] | None = None) -> Iterator[Path]:
    """A project with these files. If you give books, it has a Shelf server too."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        yield write_project(folder, files) if books is None else shelf_project(folder, files, books)


def with_hook(script: Path, event: str, matcher: str = "") -> dict[str, str | Json]:
    """The files of a project that runs this script as a hook."""
    handler = {"type": "command", "command": "python", "args": ["hook.py"], "timeout": 5}
    settings = {"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}
    return {"hook.py": script.read_text(encoding="utf-8-sig"), ".claude/settings.json": settings}


def rehearse(project: Path, script: Scripted, prompt: str = "Go ahead.", strict: bool = True) -> Trace:
    """Run the script with every consent given. If `strict`, a rejected file or a failing hook is NotYet."""
    with Host(project, script, EVERYTHING) as host:
        trace = host.run(prompt)
    if not strict:
        return trace
    for hook in trace.hooks:
        inspect_hook(hook)
    for problem in trace.problems:
        advice = " Exit with 0 when `stop_hook_active` is true." if "overruled" in problem else ""
        raise NotYet(problem.replace(f"{project.as_posix()}/", "") + advice)
    return trace


def inspect_hook(hook: HookRun) -> None:
    """The slips that any hook can make, whatever its job."""
    sent = {name: value for name, value in hook.input.items() if name not in BESIDE_THE_POINT}
    if hook.problem and hook.code == 1 and not re.search(r'^ +File ".*", line \d', hook.stderr, re.MULTILINE):
        cause = "Your hook ended with exit code 1, which the host takes for a crash. To object, call `sys.exit(2)`."
        raise NotYet(cause, sent=sent)
    if hook.problem:
        raise NotYet(f"Your hook {hook.effect}", sent=sent)
    if hook.blocked and hook.event == "UserPromptSubmit":
        raise NotYet("Your hook threw the user's prompt away. Let the script end with exit code 0.", sent=sent)
    if hook.blocked and "gave no reason" in hook.effect:
        cause = "Your hook objects, but the model is not told why. Print the reason with `file=sys.stderr`."
        raise NotYet(cause, sent=sent, got=Words(f"stdout {hook.stdout!r}, stderr {hook.stderr!r}"))


def subagent_tools(trace: Trace) -> list[str]:
    """The tools that our host offered to a subagent in this run."""
    return list(dict.fromkeys(tool.name for turn in trace.turns if turn.agent != MAIN for tool in turn.tools))


def inspect_tool_list(subagent: Subagent, trace: Trace, allowed: Collection[str]) -> None:
    """Refuse a subagent that has any tool but these, in our host or in a real one, which has many more."""
    if subagent.tools is None and subagent.disallowed_tools:
        cause = "A list of forbidden tools is never complete: a real host has others. Name the allowed ones in `tools`."
        raise NotYet(cause)
    if subagent.tools is None:
        raise NotYet("It inherits every tool, the ones that change things too. Name just what it needs in `tools`.")
    offered, got = subagent_tools(trace), Words(f"tools: {', '.join(subagent.tools)}")
    if extra := [name for name in offered if name not in allowed]:
        raise NotYet(f"It has more than it needs, such as `{extra[0]}`. Name just the right ones in `tools`.", got=got)
    servers = {name.rpartition("__")[0] for name in offered}  # The run has shown what a whole server comes to.
    for entry in subagent.tools:
        name = entry.partition("(")[0].removesuffix("__*")
        if name not in {*allowed, *servers, *subagent.disallowed_tools}:
            cause = (
                f"Take `{name}` out of `tools`. The job does not need it, and a host that has it would hand it over."
            )
            raise NotYet(cause, got=got)
    if subagent.gained_by_memory:
        raise NotYet("Remove the field `memory`. With it, Claude Code adds `Write` and `Edit`, whatever `tools` says.")
