"""What an agent is told before the first word of the conversation."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from shelf.agent.builtin_tools import inside, text_in
from shelf.agent.session import Session
from shelf.agent.tools import Offer, ToolError
from shelf.agent.trace import MAIN

ROLE = "You are a helpful assistant. Use a tool when the request needs one."
MEMORY_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
MAX_IMPORT_DEPTH = 5
HEADINGS = {
    "role": "",
    "CLAUDE.md": "Instructions for this project:\n",
    "skills": "Skills. When one fits the request, load it with the Skill tool before you do anything else:\n",
    "preloaded skills": "",
    "subagents": "Subagents. When one fits the request, hand the job to it with the Agent tool:\n",
    "server instructions": "Instructions from MCP servers:\n",
    "deferred tools": "Tools that are not loaded yet. Load them with the ToolSearch tool:\n",
}


def sections(parts: Mapping[str, str], offers: Sequence[Offer]) -> dict[str, str]:
    """The system prompt's sections, in order. One with nothing to say is left out, and costs nothing."""
    parts = {**parts, "deferred tools": "\n".join(offer.tool.name for offer in offers if offer.deferred)}
    return {name: heading + parts[name].strip() for name, heading in HEADINGS.items() if parts.get(name, "").strip()}


def memory(session: Session) -> str:
    """The text of CLAUDE.md, and of the files that it names as @path."""
    texts: dict[Path, str] = {}

    def load(file: Path, depth: int) -> None:
        if depth == MAX_IMPORT_DEPTH or not os.path.isfile(file):
            return
        try:
            path = inside(session.project, str(file))
            if path in texts or session.permissions.conceals(file):
                return
            texts[path] = text_in(path).removeprefix("\ufeff").replace("\r\n", "\n").strip()
        except (ToolError, OSError) as error:
            return session.note(MAIN, f"Some project instructions were left out. {error}", problem=True)
        without_code = re.sub(r"```.*?```|`[^`\n]*`", "", texts[path], flags=re.DOTALL)
        for name in re.findall(r"(?<!\S)@(\S+)", without_code):
            load(path.parent / name, depth + 1)

    for name in MEMORY_FILES:
        load(session.project / name, 0)
    return "\n\n".join(texts.values())
