"""Runs a project's hooks. Each is a real program, which reads one JSON object on stdin."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from shelf.agent.hook_config import Hook
from shelf.agent.hook_output import Outcome, interpret
from shelf.agent.permissions import call_fits, names, split
from shelf.agent.project import environment, in_shell, portable
from shelf.agent.session import Session
from shelf.agent.trace import MAIN, HookRun
from shelf.books.fields import Json
from shelf.wire.process import Finished, WireError, run

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop", "SubagentStop")
SHOWN_AS = "/project"  # In a trace, this stands for the project's real path.


class Hooks:
    def __init__(self, hooks: Sequence[Hook], session: Session) -> None:
        self.session = session
        self.hooks = [hook for hook in hooks if hook.type == "command" and hook.event in EVENTS]
        for hook in hooks:
            if hook not in self.hooks:
                session.note(MAIN, f"This host does not run {hook.type} hooks on {hook.event}.", problem=True)

    def fire(self, event: str, agent: str, subject: str = "", **details: object) -> Outcome:
        """Run, side by side, every hook whose matcher picks `subject`. Return what they ask for together."""
        given: Json = {"session_id": "session-1", "cwd": str(self.session.project), "hook_event_name": event}
        if agent != MAIN:
            given |= {"agent_id": f"{agent}-1", "agent_type": agent}
        given |= details
        chosen = {
            (hook.command, hook.args, hook.condition): hook  # A command that is matched twice runs once.
            for hook in self.hooks
            if hook.event == event and hook.matches(subject) and self.meets(hook.condition, given)
        }
        pool = ThreadPoolExecutor(max_workers=16)
        try:
            results = list(pool.map(lambda hook: self.run(hook, given), chosen.values()))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # An interrupted cell does not wait for a hook.
        together = Outcome()
        for hook, (done, outcome) in zip(chosen.values(), results, strict=True):
            self.record(agent, hook, given, done, outcome)
            together.add(outcome)
        return together

    def meets(self, condition: str, given: Json) -> bool:
        """Whether a call fits a handler's "if", which is a rule such as Bash(git *) or Write(*.md)."""
        if not condition:
            return True
        (name, pattern), tool = split(condition), given.get("tool_name", "")
        return names(name, tool) and call_fits(pattern, tool, given.get("tool_input", {}), self.session.project)

    def run(self, hook: Hook, given: Json) -> tuple[Finished, Outcome]:
        project, seconds = self.session.project, min(hook.timeout, self.session.timeout)
        if hook.args is None:
            command = in_shell(hook.command)
        else:
            command = [word.replace("${CLAUDE_PROJECT_DIR}", str(project)) for word in (hook.command, *hook.args)]
        try:
            done = run(command, json.dumps(given) + "\n", seconds, environment(project), project)
        except WireError:
            return Finished(None, "", ""), Outcome(fault=f"could not start {hook.command!r}, which blocks nothing")
        if done.code is None:
            return done, Outcome(fault=f"was stopped after {seconds:g} s, and a timeout blocks nothing")
        return done, Outcome() if hook.background else interpret(hook.event, done)

    def record(self, agent: str, hook: Hook, given: Json, done: Finished, outcome: Outcome) -> None:
        texts = [" ".join([hook.command, *(hook.args or ())]), given, done.stdout, done.stderr, str(outcome)]
        command, given, stdout, stderr, effect = portable(texts, self.session.project, SHOWN_AS)
        blocked, problem = bool(outcome.blocks), bool(outcome.fault)
        step = HookRun(agent, hook.event, command, given, done.code, stdout, stderr, effect, blocked, problem)
        self.session.trace.steps.append(step)
