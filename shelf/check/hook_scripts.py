"""Mistakes that show in the text of a hook's script. Each rule stays quiet unless the text leaves little doubt."""

import re
from collections.abc import Iterator
from typing import Literal

from shelf.agent.hook_config import Hook
from shelf.check.commands import line_of

Slip = tuple[Literal["error", "warning"], str, int, str, str]  # Severity, code, line, message and fix.

EXIT = r"(?:\bexit|SystemExit|exitCode =)"
EXIT_ONE = re.compile(EXIT + r"""[ (]+(?:1\b|f?["'])|\breturn 1\b""")
EXIT_TWO = re.compile(EXIT + r"[ (][^\n;]{0,80}\b2\b|\breturn 2\b|\belse 2\b")
EXIT_UNKNOWN = re.compile(r"""(?:\bexit|SystemExit)\((?!main\(|f?["'])[A-Za-z]|\bexit "?\$|\bexec """)
JSON_BLOCK = re.compile(r"""["'](?:deny|block|ask)\\?["']""")
HANDLING_TROUBLE = re.compile(r"\b(except|catch|which)\b|command -v|not (found|installed)|usage|invalid json", re.I)
REFUSING = re.compile(r"\b(refus|denied|blocked|not allowed|forbidden)", re.I)
READS_STDIN = re.compile(
    r"stdin|\bcat\b *[)`|>-]|\bread\b|\binput\(|open\(0|readFileSync\(0|(^|[(`;&]) *jq\b", re.I | re.M
)
INPUT_VARIABLE = re.compile(
    r"""(?:\$\{?|\$env:|env\.|(?:environ|getenv|env)(?:\.get)?[\[(]["'])"""
    r"((?:CLAUDE_)?(?:TOOL_(?:NAME|INPUT|ARGS|OUTPUT|RES[A-Z]+)\w*|HOOK_INPUT|USER_PROMPT)|CLAUDE_FILE_PATHS?)\b"
)
CHATTER = re.compile(
    r"""(?m)^(?:print\(f?|console\.log\(|echo )["'`]?[A-Za-z\[](?!.*(?:stderr|file=|>|\|))(?![\w.]*[()]).*"""
)


def slips(code: str, hook: Hook, events: set[str]) -> Iterator[Slip]:
    """`events` are all the events that run this same code, which may hold a branch for each of them."""
    texts = text_variables(code)
    code = re.sub(r"(exit|SystemExit)\((\w+)\)", lambda end: f'{end[1]}("")' if end[2] in texts else end[0], code)
    blocks = EXIT_TWO.search(code) or JSON_BLOCK.search(code)
    yield from wrong_input(code)
    if hook.event in ("PreToolUse", "UserPromptSubmit", "Stop") and not blocks and not EXIT_UNKNOWN.search(code):
        yield from exit_one(code)
    if hook.event == "PreToolUse" and not EXIT_TWO.search(code):
        yield from lost_denial(code)
    if hook.event == "PreToolUse" and hook.background and blocks:
        message = 'This hook is marked "async", so Claude Code does not wait for its answer and the call goes ahead.'
        yield "error", "hook-async-guard", line_of(blocks), message, 'Delete "async" from the handler.'
    if hook.event == "PostToolUse" and "PreToolUse" not in events:
        yield from too_late(code)
    if hook.event in ("Stop", "SubagentStop") and blocks and not re.search("stop_?hook_?active", code, re.I):
        message = "This can refuse every stop. Claude Code then sends the agent back to work up to 8 times in a row."
        fix = "Exit 0 at once when `stop_hook_active` is true in the input."
        yield "warning", "hook-stop-loop", line_of(blocks), message, fix


def text_variables(code: str) -> set[str]:
    """The variables that plainly hold words. Given those, Python's `sys.exit` prints them and exits with 1."""
    return set(re.findall(r"""\b(\w++) = f?["']""", code)) - set(re.findall(r"\b(\w++) = \d", code))


def wrong_input(code: str) -> Iterator[Slip]:
    match = INPUT_VARIABLE.search(code)
    if match and not READS_STDIN.search(code) and not re.search(rf"\b{match[1]}=", code):
        message = f"Claude Code sets no variable called {match[1]}, so the hook sees nothing."
        yield "error", "hook-env-input", line_of(match), message, "Read one JSON object from stdin instead."


def exit_one(code: str) -> Iterator[Slip]:
    for match in EXIT_ONE.finditer(code):
        nearby = code[max(0, match.start() - 400) : match.end() + 80].split("\n")
        here = code.count("\n", max(0, match.start() - 400), match.start())
        is_exit = not match[0].startswith("return") or "(main(" in code
        if is_exit and not HANDLING_TROUBLE.search("\n".join(nearby[max(0, here - 2) : here + 1])):
            message = "This ends with exit code 1, which Claude Code takes for a broken hook. The action goes ahead."
            yield "error", "hook-exit-1", line_of(match), message, "To block, print the reason to stderr and exit 2."
            return


def lost_denial(code: str) -> Iterator[Slip]:
    ahead = "Claude Code ignores the refusal, and the call goes ahead."
    if match := re.search(r"""\bdecision\\?["']? *: *\\?["']deny""", code):
        fix = 'Exit 2, or put "permissionDecision": "deny" inside "hookSpecificOutput".'
        yield "error", "hook-deny-shape", line_of(match), f'"decision" cannot be "deny". {ahead}', fix
    elif match := re.search("permissionDecision", code):
        if missing := [key for key in ("hookSpecificOutput", "hookEventName") if key not in code]:
            fix = 'Write {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": ...}}.'
            yield "error", "hook-deny-shape", line_of(match), f'The reply has no "{missing[0]}". {ahead}', fix
        elif (chatter := CHATTER.search(code)) and re.match(r"""\S+?[( ]f?["'`]|echo""", chatter[0]):
            message = f"This prints text to stdout, where the JSON must stand alone. {ahead}"
            yield "error", "hook-stdout-noise", line_of(chatter), message, "Print it to stderr."


def too_late(code: str) -> Iterator[Slip]:
    fix = "To stop a call, run the hook on PreToolUse."
    if match := re.search("permissionDecision", code):
        message = "This runs on PostToolUse, when the tool has already run. Claude Code undoes nothing."
        yield "error", "hook-too-late", line_of(match), message, fix
    elif (match := EXIT_TWO.search(code)) and REFUSING.search(code):
        message = "This reads like a guard, but it runs on PostToolUse. The model is told, and nothing is undone."
        yield "warning", "hook-too-late", line_of(match), message, fix
