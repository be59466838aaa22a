"""The record of one run, as plain data. Each step names the agent that took it: "main", or a subagent."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from shelf.agent.consent import Question
from shelf.agent.model import Call, Kind, Message, Tool
from shelf.books.fields import Json
from shelf.wire.transcript import Line

MAIN = "main"
Ending = Literal["answered", "stopped by a hook", "out of turns", "no consent", "model error", "unknown command"]
Status = Literal["ok", "error", "blocked", "refused"]  # A hook blocks. A rule or a missing consent refuses.


@dataclass(frozen=True)
class Note:
    agent: str
    text: str
    problem: bool = False


@dataclass(frozen=True)
class Asked:
    agent: str
    question: Question
    granted: bool


@dataclass(frozen=True)
class Connected:
    agent: str
    server: str
    tools: tuple[str, ...]
    wire: tuple[Line, ...]


@dataclass(frozen=True)
class Turn:
    """Exactly what the model was sent, and what it sent back."""

    agent: str
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...]
    reply: Message

    @property
    def texts(self) -> dict[str, list[str]]:
        """The context, sorted by where it came from."""
        texts: dict[str, list[str]] = {"system prompt": [], "tool definitions": [], "conversation": [], "results": []}
        for tool in self.tools:
            texts["tool definitions"] += [tool.name, tool.description, json.dumps(tool.schema, ensure_ascii=False)]
        for message in self.messages:
            part = {"system": "system prompt", "tool": "results"}.get(message.role, "conversation")
            texts[part] += [message.text, *map(written, message.calls)]
        return texts

    @cached_property
    def sizes(self) -> dict[str, int]:
        """How many characters each part of the context holds."""
        return {part: sum(map(len, texts)) for part, texts in self.texts.items()}

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


@dataclass(frozen=True)
class HookRun:
    agent: str
    event: str
    command: str
    input: Json
    code: int | None  # None if it ran out of time, or would not start.
    stdout: str
    stderr: str
    effect: str  # What the host made of it, in words.
    blocked: bool
    problem: bool


@dataclass(frozen=True)
class ToolRun:
    agent: str
    call: Call
    status: Status
    result: str  # What the model is told.
    wire: tuple[Line, ...] = ()

    @property
    def name(self) -> str:
        return self.call.name


Step = Note | Asked | Connected | Turn | HookRun | ToolRun


@dataclass(repr=False)
class Trace:
    prompt: str
    label: str
    kind: Kind
    steps: list[Step] = field(default_factory=list)
    sections: dict[str, str] = field(default_factory=dict)  # The main agent's system prompt, part by part.
    answer: str = ""
    ending: Ending = "answered"

    @property
    def turns(self) -> list[Turn]:
        return [step for step in self.steps if isinstance(step, Turn)]

    @property
    def calls(self) -> list[ToolRun]:
        """Every call in the order that it finished, whether it ran or not."""
        return [step for step in self.steps if isinstance(step, ToolRun)]

    @property
    def hooks(self) -> list[HookRun]:
        return [step for step in self.steps if isinstance(step, HookRun)]

    @property
    def problems(self) -> list[str]:
        found = [step for step in self.steps if isinstance(step, Note | HookRun) and step.problem]
        return [step.text if isinstance(step, Note) else f"{step.event} hook: {step.effect}" for step in found]

    def context(self, agent: str = MAIN) -> list[int]:
        """The size of an agent's context at each of its turns, in characters."""
        return [turn.size for turn in self.turns if turn.agent == agent]

    def __repr__(self) -> str:
        return f"<Trace of {len(self.steps)} steps: {self.ending}>"


def written(call: Call) -> str:
    arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments, ensure_ascii=False)
    return f"{call.name} {arguments}"
