"""Exercises for lesson 12: Beyond the pipe."""

import itertools
import sys
from collections.abc import Callable, Mapping
from typing import Any

from shelf.books.fields import Json
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.server.revisions import CAPABILITIES_KEY, MODERN, VERSION_KEY
from shelf.wire.client import Client, start_shelf

lesson = Lesson("12-beyond-the-pipe", "Beyond the pipe", minutes=35)

KINDS = "I can read a resource, and say who picks a tool, a resource and a prompt."
ASK = "I can carry a server's question to the user, and the answer back."
HTTP = "I can send MCP over HTTP with a token, and keep web pages out."
DOORS = "I can choose between stdio, HTTP, REST and a command-line program."


def judge_labels(answers: Any, labels: list[str], key: Mapping[str, tuple[str, str]]) -> None:
    """`key` gives each case its right label, and a question that leads there."""
    if not isinstance(answers, dict) or answers.keys() != key.keys():
        raise NotYet("Keep the dictionary and its keys, and change only the values.", expected=list(key), got=answers)
    for case, (right, nudge) in key.items():
        label = str(answers[case]).strip().lower().removeprefix("mcp on ")
        label = label.removesuffix("s") if label.removesuffix("s") in labels else label
        if label not in labels:
            raise NotYet(f"The answer for `{case}` is not one of the choices.", expected=labels, got=answers[case])
        if label != right:
            raise NotYet(f"Look again at `{case}`. {nudge}", got=answers[case])


def labelled(variable: str, key: Mapping[str, tuple[str, str]], **changes: str) -> str:
    labels = {case: right for case, (right, _) in key.items()} | changes
    return f"{variable} = {{\n" + "".join(f'    "{case}": "{label}",\n' for case, label in labels.items()) + "}"


READ_BOOK = """
    def read_book(client, id):
        reply = client.request("resources/read", {"uri": f"shelf://books/{id}"})
        if "error" in reply:
            return None
        return json.loads(reply["result"]["contents"][0]["text"])
"""


@lesson.exercise(
    "read-resource",
    title="Read one book as a resource",
    goal=KINDS,
    answer="read_book",
    hints=[
        "Fill the template in to get a URI, then send `resources/read` as the cell above does.",
        '`client.request` returns the whole reply, so `"error" in reply` tells you that there is no such book.',
        'The book is JSON text, at `reply["result"]["contents"][0]["text"]`. `json.loads` makes it a dictionary.',
    ],
    solution=READ_BOOK,
    also_right=[
        """
        def read_book(client, id):
            match client.request("resources/read", {"uri": "shelf://books/" + id}):
                case {"result": {"contents": [only]}}:
                    return json.loads(only["text"])
        """
    ],
    wrong={
        "still text": READ_BOOK.replace("json.loads", "str"),
        'under the key "text"': READ_BOOK.replace("json.loads", "dict").replace('["text"]', ""),
        "Fill in the template": READ_BOOK.replace('f"shelf', '"shelf'),
        "KeyError": READ_BOOK.replace('"error" in reply', "not reply"),
        "No request": "def read_book(client, id): return None",
        "not a tool": "def read_book(client, id): return client.call('list_books')['structuredContent']['books'][0]",
    },
)
def judge_read_resource(read_book: Callable[[Client, str], Any]) -> None:
    with start_shelf().connect("modern") as client:
        books = [client.call("add_book", title=title, author="A")["structuredContent"] for title in ("Emma", "Dune")]
        for book in books:
            client.transcript.clear()
            got = read_book(client, book["id"])
            if not client.transcript:
                raise NotYet("No request was sent. Use the `client` that your function is given.")
            sent = client.transcript[-2].message
            expect(sent["method"], "resources/read", "Read a resource here, not a tool.")
            uri = sent["params"].get("uri")
            expect(uri, f"shelf://books/{book['id']}", 'Fill in the template with the id, and send that as "uri".')
            if isinstance(got, str):
                raise NotYet("That is still text. Parse it with `json.loads`.", expected=book)
            expect(
                got, book, 'The book is JSON text, under the key "text" of the first item of `contents`. Parse that.'
            )
        client.call("remove_book", id="b1")
        for id in ("b9", "b1"):
            expect(read_book(client, id), None, "There is no such book, so return None.")


OFFERS = {
    "rules": ("resource", "Nothing is done or decided here. The application just attaches some data."),
    "renew": ("tool", "Who decides, in the middle of a conversation, that this should happen?"),
    "club": ("prompt", "A person starts this on purpose, and gets an opening message."),
    "stock": ("tool", "It only reads, but who decides when to look, and what for?"),
    "record": ("resource", "A person is involved, but what arrives is data with an address, and no instructions."),
}


@lesson.exercise(
    "who-picks",
    title="Tool, resource or prompt?",
    goal=KINDS,
    answer="offer_as",
    hints=[
        "Do not ask whether it reads or writes. Ask who decides that it is used.",
        "The model decides: a tool. The application attaches data: a resource. A person starts a task: a prompt.",
    ],
    solution=labelled("offer_as", OFFERS),
    also_right=[labelled("offer_as", OFFERS, club="Prompt", stock="tools")],
    wrong={
        "It only reads": labelled("offer_as", OFFERS, stock="resource"),
        "data with an address": labelled("offer_as", OFFERS, record="prompt"),
        "not one of the choices": labelled("offer_as", OFFERS, renew="model"),
    },
)
def judge_who_picks(answers: Any) -> None:
    judge_labels(answers, ["tool", "resource", "prompt"], OFFERS)


AGAIN = "Shelf is still asking. Repeat the call with `inputResponses` beside `name`, under the question's own key."
ASKING = """
    def call_asking(client, params, ask):
        result = client.result("tools/call", params)
        if result["resultType"] == "input_required":
            answers = {}
            for key, question in result["inputRequests"].items():
                answers[key] = ask(question["params"])
            result = client.result("tools/call", {**params, "inputResponses": answers})
        return result
"""
# A server that asks two questions under keys of its own, and then returns the answers that it was given.
TWO_QUESTIONS = """
import json, sys

for request in map(json.loads, sys.stdin):
    answers = request["params"].get("inputResponses")
    forms = {key: {"message": key, "requestedSchema": {}} for key in ("date", "place")}
    questions = {key: {"method": "elicitation/create", "params": form} for key, form in forms.items()}
    asking = {"resultType": "input_required", "inputRequests": questions}
    result = {"resultType": "complete", "content": [], "structuredContent": answers} if answers else asking
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


class User:
    """The `ask` that an answer is given. It makes these replies in turn."""

    def __init__(self, *replies: Json) -> None:
        self.replies = itertools.cycle(replies)
        self.asked: list[str] = []

    def __call__(self, form: Json) -> Json:
        if not isinstance(form, dict) or "requestedSchema" not in form:
            raise NotYet("Pass `ask` the question's `params`, which hold the message and the form.", got=form)
        self.asked.append(form["message"])
        if len(self.asked) > 5:
            raise NotYet(AGAIN)
        return next(self.replies)

    def __repr__(self) -> str:
        return "ask"


@lesson.exercise(
    "answer-a-question",
    title="Carry a question to the user",
    goal=ASK,
    answer="call_asking",
    hints=[
        'The question is `result["inputRequests"][key]`. Pass its `"params"` to `ask`, which returns the answer.',
        'The second call is like the first, with `{**params, "inputResponses": answers}`. Keep its result.',
    ],
    solution=ASKING,
    also_right=[
        """
        def call_asking(client, params, ask):
            while questions := (result := client.result("tools/call", params)).get("inputRequests"):
                params["inputResponses"] = {key: ask(questions[key]["params"]) for key in questions}
            return result
        """
    ],
    wrong={
        "answered for the user": ASKING.replace(
            'ask(question["params"])', '{"action": "accept", "content": {"remove": True}}'
        ),
        "Pass `ask` the question's": ASKING.replace('question["params"]', "question"),
        "still asking": ASKING.replace('"inputResponses": answers', '"answers": answers'),
        "KeyError": ASKING.replace('result["resultType"] == "input_required"', "True"),
        "keys of its own": ASKING.replace("answers[key]", 'answers["confirm"]'),
        "a second time": ASKING.replace(
            "return result", 'return result if "answers" in dir() else client.result("tools/call", params)'
        ),
        "each question in turn": ASKING.replace(
            'question["params"]', '[*result["inputRequests"].values()][0]["params"]'
        ),
    },
)
def judge_answer_a_question(call_asking: Callable[[Client, Json, Callable[[Json], Json]], Json]) -> None:
    no: Json = {"action": "decline"}
    with start_shelf().connect("modern") as client:
        client.capabilities = {"elicitation": {}}
        client.call("add_book", title="Emma", author="Jane Austen")
        for answer, left in [(no, 1), ({"action": "accept", "content": {"remove": True}}, 0)]:
            ask = User(answer)
            result = call_asking(client, {"name": "remove_book", "arguments": {"id": "b1"}}, ask)
            last = client.transcript[-1].message.get("result", {})
            total = client.call("shelf_stats")["structuredContent"]["total"]
            if total < left:
                raise NotYet("The user would have declined, but you answered for the user. Send what `ask` returns.")
            if "inputRequests" in last:
                raise NotYet(AGAIN, expected=Words('a result whose resultType is "complete"'))
            expect(len(ask.asked), 1, "Call `ask` once for each question.")
            expect(total, left, f"The user answered {answer}. Send that as it is, with the same name and arguments.")
            expect(result, last, "Return the result of the second call.")
        result = call_asking(client, {"name": "add_book", "arguments": {"title": "Dune", "author": "A"}}, ask)
        last = client.transcript[-1].message.get("result")
        total = client.call("shelf_stats")["structuredContent"]["total"]
        expect(total, 1, "That call was complete at once. Sending it a second time adds the book twice.")
        expect(result, last, "A call that is complete the first time needs nothing more. Return its result.")
    cause = "This server asks two questions, under keys of its own. Answer each under the key that it came with."
    answers: dict[str, Json] = {key: {"action": "accept", "content": {key: "any"}} for key in ("date", "place")}
    ask = User(*answers.values())
    with Client([sys.executable, "-S", "-c", TWO_QUESTIONS]) as client:
        try:
            result = call_asking(client, {"name": "plan_meeting", "arguments": {}}, ask)
        except KeyError:
            raise NotYet(cause) from None
    expect(result.get("structuredContent"), answers, cause)
    expect(ask.asked, list(answers), "Show the user each question in turn.")


HEADERS_FOR = """
    def headers_for(message, token):
        headers = {
            "Authorization": f"Bearer {token}",
            "MCP-Protocol-Version": "2026-07-28",
            "Mcp-Method": message["method"],
        }
        name = message["params"].get("name") or message["params"].get("uri")
        if name:
            headers["Mcp-Name"] = name
        return headers
"""


@lesson.exercise(
    "mcp-headers",
    title="Write the headers for any request",
    goal=HTTP,
    answer="headers_for",
    hints=[
        'The method is `message["method"]`. `Mcp-Name` is there only when the request names something.',
        'A tool or a prompt is named by `params["name"]`, and a resource by `params["uri"]`. A list has neither.',
    ],
    solution=HEADERS_FOR,
    also_right=[
        """
        def headers_for(message, token):
            params = message["params"]
            return {
                "content-type": "application/json",
                "authorization": "bearer " + token,
                "mcp-protocol-version": params["_meta"]["io.modelcontextprotocol/protocolVersion"],
                "mcp-method": message["method"],
                **{"mcp-name": params[key] for key in ("name", "uri") if key in params},
            }
        """
    ],
    wrong={
        "the word Bearer": HEADERS_FOR.replace("Bearer ", ""),
        "this message's method": HEADERS_FOR.replace('message["method"]', '"tools/call"'),
        "named by its `uri`": HEADERS_FOR.replace(' or message["params"].get("uri")', ""),
        "names nothing": HEADERS_FOR.replace("if name:", "if True:"),
    },
)
def judge_mcp_headers(headers_for: Callable[[Json, str], Json]) -> None:
    meta = {VERSION_KEY: MODERN, CAPABILITIES_KEY: {}}
    cases: list[tuple[str, Json, str]] = [
        ("tools/call", {"name": "shelf_stats"}, "`Mcp-Name` repeats the tool's name."),
        ("prompts/get", {"name": "what_next"}, "`Mcp-Name` repeats the prompt's name."),
        ("resources/read", {"uri": "shelf://stats"}, "A resource is named by its `uri`, so that goes in `Mcp-Name`."),
        ("tools/list", {"cursor": "2"}, "This request names nothing, so leave `Mcp-Name` out."),
    ]
    for id, (method, params, cause) in enumerate(cases, 1):
        token = f"made-up-{id}"
        given = headers_for({"jsonrpc": "2.0", "id": id, "method": method, "params": params | {"_meta": meta}}, token)
        sent = Words(f"a {method} request with {params}, and the token {token}")
        if not isinstance(given, dict):
            raise NotYet("Return a dictionary from each header's name to its value.", sent)
        headers = {name.lower(): value for name, value in given.items()}
        if str(bearer := headers.get("authorization")).strip() not in (f"Bearer {token}", f"bearer {token}"):
            slip = "`Authorization` holds the word Bearer, a space, then the `token` that you are given."
            raise NotYet(slip, sent, f"Bearer {token}", bearer)
        for name, value, what in [("MCP-Protocol-Version", MODERN, "revision"), ("Mcp-Method", method, "method")]:
            if headers.get(name.lower()) != value:
                raise NotYet(f"`{name}` repeats this message's {what}.", sent, value, given)
        named = [params[key] for key in ("name", "uri") if key in params]
        if [headers[name] for name in headers if name == "mcp-name"] != named:
            raise NotYet(cause, sent, named[0] if named else Words("no Mcp-Name header"))


ORIGIN_OK = """
    def origin_ok(origin):
        return origin is None or urlsplit(origin).hostname in ("localhost", "127.0.0.1")
"""


@lesson.exercise(
    "origin-check",
    title="Keep web pages out",
    goal=HTTP,
    answer="origin_ok",
    hints=[
        "Anyone can own a name that starts with, ends with or contains `localhost`. Compare the whole host name.",
        '`urlsplit("http://localhost:8888").hostname` is `"localhost"`. Deal with `None` first.',
    ],
    solution=ORIGIN_OK,
    also_right=[
        r"""
        import re

        def origin_ok(origin):
            return origin is None or re.fullmatch(r"https?://(localhost|127\.0\.0\.1)(:\d+)?", origin)
        """
    ],
    wrong={
        "not a browser": ORIGIN_OK.replace("origin is None or ", ""),
        "The port": ORIGIN_OK.replace("hostname", "netloc"),
        "counts as true": ORIGIN_OK.replace('in ("localhost", "127.0.0.1")', '== "localhost" or "127.0.0.1"'),
        "is empty": ORIGIN_OK.replace("origin is None", "not origin"),
        "Any port": "def origin_ok(o): return o in (None, 'http://localhost', 'http://127.0.0.1', 'http://localhost:8888')",
        "HTTPS": ORIGIN_OK.replace("or urlsplit", "or origin.startswith('http:') and urlsplit"),
        "only part": "def origin_ok(o): return o is None or (urlsplit(o).hostname or '?') in 'localhost 127.0.0.1'",
        "only starts": "def origin_ok(o): return o is None or o.startswith(('http://localhost', 'http://127.0.0.1'))",
        "sandboxed page": "def origin_ok(o): return urlsplit(o).hostname in (None, 'localhost', '127.0.0.1')",
        "only ends": "def origin_ok(o): return not o or (urlsplit(o).hostname or '').endswith(('localhost', '.0.1'))",
    },
)
def judge_origin_check(origin_ok: Callable[[str | None], Any]) -> None:
    for origin, allowed, cause in [
        ("http://localhost", True, "A page served from this machine is allowed."),
        ("http://127.0.0.1", True, "127.0.0.1 is this machine too."),
        ("http://localhost:8888", True, "The port is not part of the host name."),
        ("http://127.0.0.1:3000", True, "Any port is allowed, with either name."),
        (None, True, "A request with no Origin is usually not a browser's. Let it on to the token check."),
        ("https://evil.example", False, "That page is on another site."),
        ("http://localhost.evil.example", False, "That name only starts like ours. It belongs to evil.example."),
        ("http://127.0.0.1.evil.example", False, "That name only starts like ours. It belongs to evil.example."),
        ("http://notlocalhost", False, "That name only ends like ours."),
        ("null", False, 'A sandboxed page on any site sends the text "null", which is not the same as no header.'),
        ("https://localhost", True, "A page on this machine may come over HTTPS too."),
        ("http://local", False, "That name is only part of ours."),
        ("http://127-0-0-1", False, "That name only looks like ours. In a regular expression, write a dot as `\\.`."),
        ("", False, "This header is there, but it is empty. Only None means that there was none."),
    ]:
        if isinstance(got := origin_ok(origin), str) and got and not allowed:
            raise NotYet('That is text, which counts as true. `x == "a" or "b"` never compares `x` with "b". Use `in`.')
        expect(bool(got), allowed, cause)


NEEDS = {
    "hosted": ("http", "That assistant runs elsewhere, so it can start no program of yours."),
    "nightly": ("rest", "No model is involved, so nobody needs tool descriptions."),
    "sift": ("cli", "This agent has a shell, and should read only the few lines that matter."),
    "laptop": ("stdio", "There is one user and no shell, and a port would need guarding."),
}


@lesson.exercise(
    "pick-a-door",
    title="Pick the door",
    goal=DOORS,
    answer="door_for",
    hints=[
        "Ask first whether a model is calling at all. If one is, ask where it runs and whether it has a shell.",
        "MCP earns its keep when a model has to discover what it can do. A port is for callers on other machines.",
    ],
    solution=labelled("door_for", NEEDS),
    also_right=[labelled("door_for", NEEDS, nightly="REST", sift="CLI", hosted="MCP on HTTP")],
    wrong={
        "runs elsewhere": labelled("door_for", NEEDS, hosted="stdio"),
        "No model": labelled("door_for", NEEDS, nightly="http"),
        "only the few lines": labelled("door_for", NEEDS, sift="stdio"),
    },
)
def judge_pick_a_door(answers: Any) -> None:
    judge_labels(answers, ["stdio", "http", "rest", "cli"], NEEDS)
