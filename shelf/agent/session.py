"""What the main agent and its subagents share during one run."""

import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from shelf.agent.consent import Consent, Question
from shelf.agent.model import Model
from shelf.agent.permissions import Permissions
from shelf.agent.project import portable
from shelf.agent.trace import Asked, Ending, Note, Trace


class Ended(Exception):
    """The run is over, without an answer."""

    def __init__(self, ending: Ending, reason: str) -> None:
        super().__init__(reason)
        self.ending = ending


@dataclass
class Session:
    project: Path
    model: Model
    consent: Consent
    permissions: Permissions
    trace: Trace
    timeout: float
    numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    def portable(self, text: str) -> str:
        return str(portable(text, self.project))

    def note(self, agent: str, text: str, problem: bool = False) -> None:
        self.trace.steps.append(Note(agent, self.portable(text), problem))

    def may(self, agent: str, question: Question, always_ask: bool = False) -> bool:
        granted = self.consent.asks(question) if always_ask else self.consent.grants(question)
        shown = dataclasses.replace(question, details=self.portable(question.details))
        self.trace.steps.append(Asked(agent, shown, granted))
        return granted
