"""Reads a Markdown file that starts with YAML between two `---` lines: a SKILL.md, or a subagent.

It gives the fields that Claude Code 2.1.358 would get, mistakes included, and a finding for each mistake.
It never raises.
"""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml

from shelf.agent.yamltext import TooComplex, YamlText
from shelf.findings import Finding

MAX_BYTES = 1_000_000
MAX_HEADER = 64_000
PROSE = ("description", "when_to_use")
BOOLEANS = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
OPENING = re.compile(r"---[ \t]*\n")
LATE_OPENING = re.compile(r"[^`]{0,500}?---\s{1,20}(name|description):")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
UNQUOTED = re.compile(r"^([A-Za-z_-]+):[ \t]+(?![\"' \t])(.*(?:[][{}*&#!|>%@`]|: ).*)$", re.MULTILINE)
LOST = "so Claude Code reads none of the fields."


@dataclass
class Document:
    file: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)  # The line of each top-level key, from 1.
    body: str = ""
    body_line: int = 1
    findings: list[Finding] = field(default_factory=list)
    broken: bool = False  # The fields were lost, and a finding says why. Do not also report them as missing.
    refused: bool = False  # The file could not be read at all, or is past a limit.

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return value.strip() if isinstance(value, str) else ""

    def words(self, key: str) -> list[str]:
        """A field written as a list, or with commas or spaces between items. `Bash(git log)` is one item."""
        value = self.fields.get(key, "")
        text = " ".join(map(str, value)) if isinstance(value, list) else self.text(key)
        return re.findall(r"(?:\([^()]*\)|[^\s,])+", text)

    def flag(self, key: str, default: bool = False) -> bool:
        return BOOLEANS.get(self.text(key).lower(), default)

    def report(self, severity: Literal["error", "warning"], code: str, line: int, message: str, fix: str) -> None:
        self.findings.append(Finding(severity, code, message, fix, self.file, line))

    def lose(self, code: str, line: int, message: str, fix: str, refused: bool = False) -> "Document":
        self.report("error", code, line, message, fix)
        self.broken, self.refused = True, refused
        return self


def read(path: Path, file: str | None = None) -> Document:
    """Read a file. `file` is what findings call it, and is the path unless you say otherwise."""
    file = file or str(path)
    try:
        if not path.is_file():  # Opening a named pipe would wait for ever.
            raise OSError(0, "it is not a file, or it is a link that leads nowhere")
        with path.open("rb") as stream:
            return parse(stream.read(MAX_BYTES + 1), file)
    except OSError as error:
        message = f"This cannot be read ({error.strerror}), so the host will skip it."
        return Document(file).lose("unreadable", 1, message, "Put a readable file here.", refused=True)


def parse(source: str | bytes, file: str | None = None) -> Document:
    document = Document(file)
    if len(source) > MAX_BYTES:
        message = f"The file is over {MAX_BYTES:,} bytes, more than a model can be given, and was not read."
        return document.lose("too-large", 1, message, "Move the bulk into other files.", refused=True)
    text = decode(source, document) if isinstance(source, bytes) else source
    if text.startswith("\ufeff"):
        message = "The file starts with a byte order mark. Claude Code copes since 2.1.239; other readers may not."
        document.report("warning", "byte-order-mark", 1, message, "Save it as UTF-8 without a BOM.")
    document.body = text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if document.broken:
        return document
    opening = OPENING.match(text)
    if not opening:
        if LATE_OPENING.match(text):
            message = f"The file does not open with a line of exactly `---`, {LOST}"
            fix = "Delete everything before the first `---`, and end lines with LF or CRLF."
            document.lose("frontmatter-not-first", 1, message, fix)
        return document
    end = text.find("---", opening.end())  # Claude Code stops at the first three hyphens, wherever they are.
    if end < 0:
        message = f"The frontmatter is never closed, {LOST}"
        return document.lose("frontmatter-unclosed", 1, message, "Add a line of `---` after the last field.")
    header, document.body = text[opening.end() : end], text[end + 3 :].lstrip()
    document.body_line = text.count("\n", 0, len(text) - len(document.body)) + 1
    before = header.rpartition("\n")[2]
    if before.strip() or (before and "\n---" in text[end:]):
        message = "Claude Code ends the frontmatter at this `---`. The rest of it is read as part of the body."
        fix = "Keep `---` for the closing line, with nothing else on that line."
        document.report("error", "frontmatter-cut", header.count("\n") + 2, message, fix)
    read_header(CONTROL.sub(" ", header), document)
    return document


def decode(data: bytes, document: Document) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        document.broken = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        damage = "It is UTF-16, and all of it" if document.broken else "Each accent or curly quote in it"
        message = f"The file is not UTF-8. {damage} will reach the model as garbage."
        document.report("error", "not-utf8", data.count(b"\n", 0, error.start) + 1, message, "Save it as UTF-8.")
        return data.decode("utf-8", errors="replace")


def read_header(header: str, document: Document) -> None:
    try:
        if len(header) > MAX_HEADER:
            raise TooComplex(f"is over {MAX_HEADER:,} characters long")
        try:
            parsed = YamlText(header)
        except yaml.MarkedYAMLError as error:
            parsed, header = second_try(header, error, document)
    except TooComplex as error:
        message = f"The frontmatter {error}, and was not read."
        document.lose("too-complex", 2, message, "Keep it to a few plain fields.", refused=True)
        return
    except yaml.MarkedYAMLError as error:
        message = f"The frontmatter is not valid YAML ({error.problem}), {LOST}"
        fix = "Write each field as `key: value`. Put awkward text in double quotes, on one line."
        if "\xa0" in header:
            fix = "Retype its non-breaking spaces, which come from pasting, as ordinary ones. " + fix
        document.lose("yaml-invalid", line_of(error, header), message, fix)
        return
    if not isinstance(parsed.value, dict):
        message = f"The frontmatter is not a set of `key: value` lines, {LOST}"
        document.lose("yaml-invalid", 2, message, "Write each field as `key: value`, with a space after the colon.")
        return
    document.fields = parsed.value
    for key, line, event in parsed.entries:
        if key in document.lines:
            message = f"`{key}` is given twice. Claude Code keeps this one; strict readers refuse the file."
            document.report("warning", "duplicate-key", line + 2, message, "Delete one of them.")
        document.lines[key] = line + 2
        if key in PROSE and isinstance(event, yaml.ScalarEvent) and (loss := lost_words(event, header)):
            message = f"Part of `{key}` never reaches the model: {loss}."
            document.report("error", "value-cut", line + 2, message, "Put the whole value in double quotes.")


def second_try(header: str, error: yaml.MarkedYAMLError, document: Document) -> tuple[YamlText, str]:
    """Do as Claude Code does with bad YAML: quote the values that hold punctuation, replace tabs, and try again."""
    quoted = UNQUOTED.sub(lambda line: "{}: '{}'".format(line[1], line[2].replace("'", "''")), header)
    repaired = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), quoted)
    try:
        parsed = YamlText(repaired)
    except yaml.MarkedYAMLError:
        raise error from None
    line = line_of(error, header)
    if header.split("\n")[line - 2].startswith("\t"):
        cause, fix = "it is indented with a tab", "Indent with spaces."
    else:
        cause = "an unquoted value holds a colon and a space, or other YAML punctuation"
        fix = "Put the whole value in double quotes."
    message = f"This line is not valid YAML: {cause}. Claude Code repairs it; a stricter host skips the file."
    document.report("warning", "yaml-repaired", line, message, fix)
    return parsed, repaired


def line_of(error: yaml.MarkedYAMLError, header: str) -> int:
    """The line to look at. For a quote that is never closed, that is where it opens."""
    scanning = error.context_mark and "scanning" in (error.context or "")
    mark = error.context_mark if scanning else error.problem_mark
    return min(mark.line if mark else 0, header.rstrip("\n").count("\n")) + 2


def lost_words(event: Any, header: str) -> str:
    if event.style:
        return ""
    after = header.split("\n")[event.end_mark.line][event.end_mark.column :] if event.value else ""
    if re.match(r" #| +#\S", after):  # Two spaces, a hash and a space make a comment that was meant as one.
        return "outside quotes, a `#` after a space starts a YAML comment"
    if (event.tag and not event.tag.startswith("tag:")) or (event.anchor and f"*{event.anchor}" not in header):
        return "YAML takes a first word that starts with `!` or `&` as a label"
    return ""
