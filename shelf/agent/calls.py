"""The way of one tool call: a check, the PreToolUse hooks, rules and consent, the tool, the PostToolUse hooks."""

import dataclasses
import json
import os
from pathlib import Path

from shelf.agent.builtin_tools import inside, is_configuration
from shelf.agent.consent import Question
from shelf.agent.deferred import Toolbox
from shelf.agent.hook_output import Outcome
from shelf.agent.hooks import Hooks
from shelf.agent.model import Call
from shelf.agent.session import Ended, Session
from shelf.agent.tools import Offer, Result, ToolError, check_arguments
from shelf.agent.trace import Status, ToolRun
from shelf.books.fields import Json, brief
from shelf.errors import ShelfError
from shelf.server.jsonrpc import too_deep

MAX_RESULT = 100_000
WRITERS = ("Write", "Edit")


class Refusal(Exception):
    """The user did not agree to a call, or a rule forbids it."""


def use_tool(call: Call, toolbox: Toolbox, agent: str, session: Session, hooks: Hooks) -> str:
    """Carry out the call if it may go ahead, and return what the model is to be told."""

    def fire(event: str, **more: object) -> Outcome:
        tool_input = with_full_path(call, arguments, session)
        about = {"tool_name": call.name, "tool_input": tool_input, "tool_use_id": call.id}
        return hooks.fire(event, agent, call.name, **about, **more)

    def record(status: Status, result: Result) -> str:
        text = session.portable(result.text)
        if len(text) > MAX_RESULT:
            text = f"{text[:MAX_RESULT]}\n(Cut short after {MAX_RESULT} characters.)"
        session.trace.steps.append(ToolRun(agent, call, status, text, result.wire))
        return text

    outcome = Outcome()
    try:
        offer, arguments = look_up(call, toolbox)
        outcome = fire("PreToolUse")
        if outcome.blocks:
            text = record("blocked", Result("A hook blocked this call: " + "\n".join(outcome.blocks)))
            outcome.blocks = []
        else:
            if outcome.updated_input is not None:
                offer, arguments = look_up(dataclasses.replace(call, arguments=outcome.updated_input), toolbox)
            get_consent(offer, arguments, outcome.permissions, agent, session)
            result = attempt(offer, arguments)
            text = record("error" if result.failed else "ok", result)
            if result.failed:
                outcome.add(fire("PostToolUseFailure", error=result.text))
            else:
                outcome.add(fire("PostToolUse", tool_response=result.response))
    except Refusal as refusal:
        text = record("refused", Result(str(refusal)))
    except ToolError as error:
        text = record("error", Result(f"Error: {error}"))
    if outcome.halts:
        raise Ended("stopped by a hook", "A hook ended the run: " + "\n".join(outcome.halts))
    return "\n\n".join([text, *(f"A hook adds: {remark}" for remark in outcome.blocks + outcome.context)])


def look_up(call: Call, toolbox: Toolbox) -> tuple[Offer, Json]:
    """A model can ask for anything at all, so nothing about its call is taken on trust."""
    if call.name not in toolbox.offers:
        raise ToolError(f"There is no tool {brief(call.name)}. You have: {', '.join(toolbox.loaded) or 'none'}.")
    if not isinstance(call.arguments, dict) or too_deep(call.arguments):
        raise ToolError("The arguments must be one JSON object, and not a deeply nested one.")
    offer = toolbox.offers[call.name]
    if not call.name.startswith("mcp__"):
        check_arguments(offer.tool, call.arguments)
    return offer, call.arguments


def with_full_path(call: Call, arguments: Json, session: Session) -> Json:
    """Hooks are given a file's absolute path, however the model wrote it."""
    if call.name not in ("Read", *WRITERS):
        return arguments
    return arguments | {"file_path": os.path.normpath(session.project / arguments["file_path"])}


def get_consent(offer: Offer, arguments: Json, hooks_say: list[str], agent: str, session: Session) -> None:
    name = offer.tool.name
    if rule := session.permissions.denies(name, arguments):
        raise Refusal(f"The project's settings deny this call, by the rule {rule}.")
    if name in WRITERS:
        given = arguments["file_path"]
        paths = [inside(session.project, given), Path(os.path.normpath(session.project / given))]  # A link has two.
        files = [path.relative_to(session.project).as_posix() for path in paths if path.is_relative_to(session.project)]
        file = next(filter(is_configuration, files), None)
        if file and not session.may(agent, Question("save", file, json.dumps(arguments, ensure_ascii=False))):
            raise Refusal(f"The user has not agreed to a change in {file}.")
    must_ask = "ask" in hooks_say or session.permissions.asks(name, arguments)
    if must_ask or (offer.needs_approval and "allow" not in hooks_say):
        question = Question("approve", name, json.dumps(arguments, ensure_ascii=False))
        if not session.may(agent, question, always_ask=must_ask):
            raise Refusal(f"The user has not approved this call of {name}.")


def attempt(offer: Offer, arguments: Json) -> Result:
    try:
        return offer.run(arguments)
    except (ShelfError, ValueError) as error:
        return Result(f"Error: {error}", failed=True)
    except OSError as error:
        return Result(f"Error: {error.strerror}.", failed=True)
