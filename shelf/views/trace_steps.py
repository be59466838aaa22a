"""How each step of a trace looks: as one line, and opened up."""

from collections.abc import Sequence

from shelf.agent.consent import how_to_grant
from shelf.agent.model import Message, Tool
from shelf.agent.trace import MAIN, Asked, Connected, HookRun, Note, Step, ToolRun, Turn, written
from shelf.views.html import TONES, Card, Html, box, details, join, pre, prose, showable, tag
from shelf.views.show import pretty
from shelf.views.transcript import show_transcript

STATUS = {
    "ok": ("✓ Result", "good"),
    "error": ("✗ Tool error", "bad"),
    "blocked": ("⊘ Blocked", "warn"),
    "refused": ("⊘ Refused", "warn"),
}
PART_TONES = {"system prompt": "plain", "tool definitions": "warn", "conversation": "info", "results": "good"}


def is_routine(step: Step) -> bool:
    return isinstance(step, Connected) or (isinstance(step, Asked) and step.granted)


def headline(step: Step) -> Card:
    label, gist, tone = summary(step)
    size = f"saw {step.size:,} characters" if isinstance(step, Turn) else ""
    who = "" if step.agent == MAIN else f"[{step.agent}] "
    aside = tag("small", size, style="float:right;margin-left:12px") if size else ""
    said = prose(gist) if isinstance(step, Note) else gist  # Only the host's own words have markup.
    html = box(aside, who, tag("strong", label, ": "), tag("span", said, style="overflow-wrap:anywhere"), tone=tone)
    text = f"{'    ' if who else ''}{who}{label}{f' ({size})' if size else ''}: {gist}"
    return Card(text, tag("div", html, style="margin-left:32px") if who else html)


def summary(step: Step) -> tuple[str, str, str]:
    """A label, the gist and a tone."""
    match step:
        case Turn(reply=reply) if reply.calls:
            return "Model calls", brief("; ".join(map(written, reply.calls)), 240), "info"
        case Turn():
            return "Model says", brief(step.reply.text, 600), "info"
        case ToolRun():
            label, tone = STATUS[step.status]
            return label, brief(step.result, 200), tone
        case HookRun():
            tone = "bad" if step.problem else "warn" if step.blocked else "plain"
            return f"{step.event} hook", brief(f"{step.command:.60} → {step.effect}", 300), tone
        case Asked(question=question):
            what = f"{question.action} {question.name}".replace("hooks this", "run the hooks of this")
            if step.granted:
                return "Consent given", what, "plain"
            return "⊘ No consent", f"{what}. To give it: {how_to_grant(question)}", "warn"
        case Connected():
            return "Server running", f"{step.server}, with {len(step.tools)} tools", "plain"
        case Note():
            return ("✗ Problem", brief(step.text, 700), "bad") if step.problem else ("Host", step.text, "plain")


def brief(text: str, most: int) -> str:
    line = showable(" ".join(text[: most * 4].split()))
    return line if len(line) <= most else line[: most - 3] + "..."


def inside(step: Step, before: Sequence[Step]) -> Html:
    """All there is to see of a step."""
    match step:
        case Turn():
            return turn(step, [earlier for earlier in before if isinstance(earlier, Turn)])
        case ToolRun():
            wire = show_transcript(step.wire).html if step.wire else "Nothing. No server was involved."
            return parts({"The call": code(written(step.call)), "The result": code(step.result), "On the wire": wire})
        case HookRun():
            ran = {"Command": step.command, "stdin": pretty(step.input), "stdout": step.stdout, "stderr": step.stderr}
            exit_code = "None: it did not finish." if step.code is None else str(step.code)
            return parts({name: code(text or "(nothing)") for name, text in ran.items()} | {"Exit code": exit_code})
        case Connected():
            return parts({"On the wire": show_transcript(step.wire).html})
        case Asked():
            return parts({"The question": code(str(step.question))})
        case Note():
            return code(step.text)


def turn(step: Turn, earlier: Sequence[Turn]) -> Html:
    last = next((each for each in reversed(earlier) if each.agent == step.agent), None)
    seen = len(last.messages) if last and step.messages[: len(last.messages)] == last.messages else 0
    old = details(f"{seen} messages from the last turn, sent again", *map(message, step.messages[:seen]))
    tools = details(f"{len(step.tools)} tool definitions", *map(definition, step.tools))
    saw = join(tools, old if seen else "", *map(message, step.messages[seen:]))
    return parts(
        {"What it saw": saw, "What it chose": message(step.reply), "Context, in characters": growth([*earlier, step])}
    )


def message(sent: Message) -> Html:
    text = "\n".join(filter(None, [sent.text, *map(written, sent.calls)]))
    return box(tag("small", tag("strong", sent.role)), code(text))


def definition(tool: Tool) -> Html:
    return details(join(tag("code", tool.name), " ", tool.description), code(pretty(tool.schema)))


def growth(turns: Sequence[Turn]) -> Html:
    """The figures of each turn so far, with a bar under them."""
    largest = max(each.size for each in turns)

    def bar(each: Turn) -> Html:
        style = "display:inline-block;height:12px;width:{:.2f}%;background-color:rgb({})"
        pieces = [style.format(size * 99 / largest, TONES[PART_TONES[part]]) for part, size in each.sizes.items()]
        return tag("td", *(tag("span", style=piece) for piece in pieces), colspan="6", aria_hidden="true")

    cell = "padding:6px 12px 0 0;text-align:left;line-height:1.2"
    rows = []
    for each in turns:
        figures = [each.agent, *(f"{size:,}" for size in [*each.sizes.values(), each.size])]
        rows.append(tag("tbody", tag("tr", *(tag("td", text, style=cell) for text in figures)), tag("tr", bar(each))))
    keys = [
        join(tag("span", "■\N{NO-BREAK SPACE}", style=f"color:rgb({TONES[tone]})"), part)
        for part, tone in PART_TONES.items()
    ]
    head = tag("thead", tag("tr", *(tag("th", name, style=cell) for name in ["Agent", *keys, "all"])))
    # Contained, so that a table too wide for the window scrolls, and does not push the text above it out of sight.
    return tag("div", tag("table", head, *rows, style="width:100%"), style="contain:inline-size;overflow-x:auto")


def parts(sections: dict[str, str]) -> Html:
    title = "margin-top:8px;font-weight:bold"
    return join(*(join(tag("div", name, style=title), tag("div", content)) for name, content in sections.items()))


def code(text: str) -> Html:
    return tag("div", pre(text), style="max-height:260px;overflow:auto", tabindex="0")
