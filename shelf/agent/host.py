"""The host: it reads a project's files, starts what the user agrees to, and runs an agent."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from shelf.agent import context
from shelf.agent.builtin_tools import Builtins
from shelf.agent.consent import Consent, Question, how_to_grant
from shelf.agent.hook_config import read_hooks, settings_files
from shelf.agent.hooks import Hooks
from shelf.agent.json_file import read_json
from shelf.agent.loop import Agent
from shelf.agent.model import Model
from shelf.agent.permissions import permissions_in
from shelf.agent.rule_faults import check_rules
from shelf.agent.server_config import ServerConfig, read_servers
from shelf.agent.servers import Server
from shelf.agent.session import Ended, Session
from shelf.agent.skill_tool import Skills
from shelf.agent.skills import CLAUDE_CODE, discover
from shelf.agent.subagent_files import read_subagents
from shelf.agent.subagents import Subagents
from shelf.agent.trace import MAIN, Connected, Trace
from shelf.errors import ShelfError
from shelf.findings import Finding, errors
from shelf.wire.process import WireError

BUILTINS = ("Read", "Grep", "Write", "Edit", "Bash")
NOTHING = Consent()


class Host:
    """Each run is a new conversation. Servers keep running between runs, until the host is closed."""

    def __init__(
        self,
        project: str | Path,
        model: Model,
        consent: Consent = NOTHING,
        *,
        builtins: Sequence[str] = BUILTINS,
        deferred: bool = False,  # Whether servers' tools wait behind ToolSearch.
        instructions: bool = True,  # Whether the model is shown servers' instructions.
        max_turns: int = 12,
        timeout: float = 20,  # The longest wait for a server, a hook or a command, in seconds.
    ) -> None:
        self.project, self.model, self.consent = Path(project).resolve(), model, consent
        if not self.project.is_dir():
            raise ShelfError(f"There is no folder {os.fspath(project)}. Make it first, with write_project.")
        if isinstance(builtins, str) or set(builtins) - set(BUILTINS):
            raise ShelfError(f"builtins is a list of any of {', '.join(BUILTINS)}.")
        self.builtins, self.deferred, self.instructions = builtins, deferred, instructions
        self.max_turns, self.timeout = max_turns, timeout
        # The file is read once, so no run can swap a command. Variables may hold secrets, so a trace shows their names.
        file = self.project / ".mcp.json"
        self.configs, self.findings = read_servers(file, {**os.environ, "SHELF_MODEL_KEY": ""})
        self.as_written, _ = read_servers(file, {name: f"${{{name}}}" for name in os.environ})
        self.servers: dict[str, Server] = {}

    def run(self, prompt: str) -> Trace:
        """Whatever goes wrong with the model, a server or a hook is told in the trace, and not raised."""
        trace = Trace(prompt, self.model.label, self.model.kind)
        settings = [read_json(path, utf16=True) for path in settings_files(self.project)]
        permissions = permissions_in(settings, self.project)
        session = Session(self.project, self.model, self.consent, permissions, trace, self.timeout)
        report((finding for file in settings for finding in check_rules(file)), session)
        try:
            trace.answer = self.converse(prompt, session)
        except Ended as ended:
            trace.ending = ended.ending
            session.note(MAIN, str(ended), problem=True)
        return trace

    def converse(self, prompt: str, session: Session) -> str:
        hooks = self.load_hooks(session)
        catalogue = discover(self.project, rules=CLAUDE_CODE)
        definitions, findings = read_subagents(self.project / ".claude/agents")
        report([*self.findings, *catalogue.findings, *findings], session)
        servers = [server for config in self.configs.values() if (server := self.connect(config, session))]

        skills = Skills(catalogue, session)
        own = Builtins(self.project, self.timeout, skills.active.values(), session.permissions).offers()
        offers = [offer for server in servers for offer in server.offers(self.deferred)]
        offers += [offer for offer in own if offer.tool.name in self.builtins]
        offers = [offer for offer in offers if not session.permissions.hides(offer.tool.name)]
        notes = [f"{s.config.name}: {s.instructions}" for s in servers if s.instructions and self.instructions]
        parts = {"CLAUDE.md": context.memory(session), "server instructions": "\n".join(notes)}
        subagents = Subagents(definitions, offers, parts, skills, hooks, self.max_turns)
        parts = parts | {"role": context.ROLE, "skills": catalogue.listing(), "subagents": subagents.listing()}
        session.trace.sections = context.sections(parts, offers)

        added = hooks.fire("SessionStart", MAIN, "startup", source="startup").context
        text = skills.expand(prompt)
        outcome = hooks.fire("UserPromptSubmit", MAIN, prompt=prompt)
        if reasons := outcome.blocks + outcome.halts:
            raise Ended("stopped by a hook", "A hook kept the prompt from the model: " + "\n".join(reasons))
        text = session.portable("\n\n".join([*(f"A hook adds: {more}" for more in added + outcome.context), text]))
        system = "\n\n".join(session.trace.sections.values())
        agent = Agent(MAIN, system, [*offers, *skills.offers(), *subagents.offers()], session, hooks)
        return agent.work(text, self.max_turns)

    def load_hooks(self, session: Session) -> Hooks:
        """A hook may be a guard, so if the hooks may not run, nor may the agent."""
        hooks, findings = read_hooks(*settings_files(self.project))
        report(findings, session)
        commands = "; ".join(" ".join([hook.command, *(hook.args or ())]) for hook in hooks)
        question = Question("hooks", "this project", commands)
        if hooks and not session.may(MAIN, question):
            raise Ended("no consent", f"This project has hooks. To let them run, pass {how_to_grant(question)}.")
        return Hooks(hooks, session)

    def connect(self, config: ServerConfig, session: Session) -> Server | None:
        """The server, if it is running and enabled."""
        name = config.name
        if config.type != "stdio":
            session.note(MAIN, f"The server {name} is left out: this host speaks only to stdio servers.", problem=True)
            return None
        if name not in self.servers or not self.servers[name].running:
            shown = self.as_written[name]
            if not session.may(MAIN, Question("start", name, " ".join([shown.command, *shown.args]))):
                return None
            if name in self.servers:
                self.servers.pop(name).client.close()
            try:
                self.servers[name] = Server(config, self.project, self.timeout)
            except WireError as error:
                session.note(MAIN, f"The server {name} did not start. {error}", problem=True)
                return None
        server = self.servers[name]
        names = tuple(tool["name"] for tool in server.tools)
        session.trace.steps.append(Connected(MAIN, name, names, server.opening))
        return server if session.may(MAIN, Question("enable", name, ", ".join(names))) else None

    def close(self) -> None:
        while self.servers:
            self.servers.popitem()[1].client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def report(findings: Iterable[Finding], session: Session) -> None:
    """A real host skips a faulty file in silence. This one skips it too, and says so."""
    for finding in errors(findings):
        session.note(MAIN, f"{finding.place}: {finding.message} {finding.fix}", problem=True)
