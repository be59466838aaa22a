"""Exercises for lesson 01: JSON-RPC over a pipe."""

import codecs
import json
from collections.abc import Callable
from typing import Any

from shelf.books.fields import Json
from shelf.course.exercise import Lesson, NotYet, Words, expect
from shelf.wire.client import Client, start_shelf, text_of
from shelf.wire.transcript import Line

lesson = Lesson("01-json-rpc-over-a-pipe", "JSON-RPC over a pipe", minutes=35)

SEND = "I can write an MCP request by hand and put it on the wire."
READ = "I can tell requests, notifications and replies apart, and match a reply to its request."
ERRORS = "I can tell a protocol error from a tool error."
CHAIN = "I can feed one tool's result into the next call, as a model does."


@lesson.exercise(
    "to-line",
    title="Turn a message into a line",
    goal=SEND,
    answer="to_line",
    hints=[
        "There are three steps: dictionary to JSON text, mark the end of the message, text to bytes.",
        '`json.dumps` does the first, adding "\\n" the second, and `.encode("utf-8")` the third.',
    ],
    solution=r"""
        def to_line(message):
            return (json.dumps(message) + "\n").encode("utf-8")
    """,
    also_right=[
        r"to_line = lambda m: json.dumps(m, ensure_ascii=False).encode() + b'\n'",
        r"def to_line(m): return bytearray(json.dumps(m) + '\n', 'utf-8')",
    ],
    wrong={
        "carries bytes": r"def to_line(m): return json.dumps(m) + '\n'",
        "wait for ever": "def to_line(m): return json.dumps(m).encode()",
        "several lines": r"def to_line(m): return (json.dumps(m, indent=2) + '\n').encode()",
        "not JSON": r"def to_line(m): return (str(m) + '\n').encode()",
        "byte order mark": r"def to_line(m): return (json.dumps(m) + '\n').encode('utf-8-sig')",
        "not UTF-8": r"def to_line(m): return (json.dumps(m, ensure_ascii=False) + '\n').encode('latin-1')",
    },
)
def judge_to_line(to_line: Callable[[Json], bytes]) -> None:
    for params in ({}, {"title": "Émile", "read": True, "rating": None}, {"note": "two\nlines"}):
        message = {"jsonrpc": "2.0", "id": 1, "method": "ping", "params": params}
        line, wanted = to_line(message), Words("the same message as UTF-8 JSON, then one newline")
        if not isinstance(line, bytes | bytearray):
            raise NotYet("A pipe carries bytes, so encode the text before you return it.", expected=wanted)
        if not line.endswith(b"\n"):
            raise NotYet("With no newline at the end, the server would wait for ever.", expected=wanted)
        if line.count(b"\n") > 1:
            raise NotYet("That is several lines, and a server reads each as a message.", expected=wanted)
        if line.startswith(codecs.BOM_UTF8):
            raise NotYet('Those first three bytes are a byte order mark. Use plain "utf-8".', expected=wanted)
        try:
            arrived = json.loads(line.decode("utf-8"))
        except UnicodeDecodeError:
            raise NotYet("Those bytes are not UTF-8, the one encoding MCP allows.", expected=wanted) from None
        except ValueError:
            cause = "That is not JSON. Python writes a dictionary with 'single quotes'; use `json.dumps`."
            raise NotYet(cause, expected=wanted) from None
        expect(arrived, message, "The server would read a different message from the one passed in.")


COSMOS = {"title": "Cosmos", "author": "Carl Sagan", "pages": 365, "status": "reading"}
CALL = "add_cosmos = {'jsonrpc': '2.0', 'method': 'tools/call', %s}"


@lesson.exercise(
    "call-by-hand",
    title="Call a tool by hand",
    goal=SEND,
    answer="add_cosmos",
    hints=[
        "Every tool is called through the same method. Which tool you want is a parameter of that method.",
        'Copy the request that added Emma. `params` holds "name" and "arguments"; the book goes in the second.',
        "The schema of `add_book` gives the exact spelling of each argument, and the words allowed as status.",
    ],
    solution="""
        add_cosmos = {
            "jsonrpc": "2.0",
            "id": 10,
            "method": "tools/call",
            "params": {
                "name": "add_book",
                "arguments": {"title": "Cosmos", "author": "Carl Sagan", "pages": 365, "status": "reading"},
            },
        }
    """,
    also_right=[CALL % f"'id': 'mine', 'params': dict(name='add_book', arguments={COSMOS})"],
    wrong={
        "notification": CALL % f"'params': dict(name='add_book', arguments={COSMOS})",
        "not a method": f"add_cosmos = dict(jsonrpc='2.0', id=1, method='add_book', params={COSMOS})",
        "one level deeper": CALL % f"'id': 1, 'params': dict(name='add_book', **{COSMOS})",
        "spelt in full": CALL % f"'id': 1, 'params': dict(name='add_book', args={COSMOS})",
        "whole number": CALL % f"'id': 1, 'params': dict(name='add_book', arguments={COSMOS | {'pages': '365'}})",
        "differs": CALL % "'id': 1, 'params': dict(name='add_book', arguments=dict(title='Cosmos', author='X'))",
    },
)
def judge_call_by_hand(request: Json) -> None:
    if not isinstance(request, dict):
        raise NotYet("Leave the message as a dictionary. The check turns it into a line.", got=request)
    if "id" not in request:
        raise NotYet("With no `id` this is a notification, and Shelf would not answer it.", sent=request)
    if request.get("method") == "add_book":
        raise NotYet("`add_book` is a tool, not a method. The method is `tools/call`.", sent=request)
    if not isinstance(params := request.get("params"), dict):
        raise NotYet('`params` is a dictionary, with the keys "name" and "arguments".', sent=request)
    if "title" in params:
        raise NotYet('The book belongs one level deeper, in `params["arguments"]`.', sent=request)
    if "arguments" not in params:
        raise NotYet('The book goes under the key "arguments", spelt in full.', sent=request)
    with start_shelf().connect("legacy") as client:
        client.send(request)
        reply = client.receive(3)
        if reply.kind != "result":
            said = reply.message["error"]["message"] if reply.kind == "error" else text_of(reply.message["result"])
            raise NotYet(f"Shelf refused it: {said}", sent=request, got=reply.message)
        books = client.call("list_books")["structuredContent"]["books"]
    expect(books, [{"id": "b1", **COSMOS}], "The shelf differs from what was asked for.", sent=request)


@lesson.exercise(
    "kind-of",
    title="Name the kind of a message",
    goal=READ,
    answer="kind_of",
    hints=[
        "Two questions settle it. Does the message have a method? If it does, does it have an id?",
        'Ask whether a key is there, with `"id" in message`. The value of a real id may be 0.',
    ],
    solution="""
        def kind_of(message):
            if "method" not in message:
                return "reply"
            return "request" if "id" in message else "notification"
    """,
    also_right=[
        """
        def kind_of(message):
            if "result" in message or "error" in message:
                return "reply"
            return "notification" if message.get("id") is None else "request"
        """
    ],
    wrong={
        "0 is a real id": """
            def kind_of(m):
                return "reply" if "method" not in m else "request" if m.get("id") else "notification"
        """,
        "An error is a reply too": """
            def kind_of(m):
                return "reply" if "result" in m else "request" if "id" in m else "notification"
        """,
        "not by the method's name": """
            def kind_of(m):
                return "reply" if "method" not in m else "notification" if "notif" in m["method"] else "request"
        """,
        "params": """
            def kind_of(m):
                return "reply" if "method" not in m else "notification" if len(m) == 2 else "request"
        """,
        "could not be read": """
            def kind_of(m):
                return "notification" if "id" not in m else "request" if "method" in m else "reply"
        """,
    },
)
def judge_kind_of(kind_of: Callable[[Json], str]) -> None:
    cases: list[tuple[Json, str, str]] = [
        ({"id": 1, "method": "tools/list"}, "request", "A method and an id make a request."),
        ({"method": "notifications/initialized"}, "notification", "A method with no id wants no answer."),
        (
            {"id": 1, "result": {}},
            "reply",
            "A message with a result is a reply, even if the result is empty.",
        ),
        ({"id": 2, "error": {"code": -32601, "message": "No."}}, "reply", "An error is a reply too."),
        ({"id": 0, "method": "ping"}, "request", "0 is a real id, though Python treats it as false."),
        ({"id": "a", "method": "ping"}, "request", "An id may be a string."),
        (
            {"error": {"code": -32700, "message": "No."}},
            "reply",
            "The reply to a line that could not be read has no id.",
        ),
        ({"method": "ping"}, "notification", "Go by the id, not by the method's name."),
        ({"method": "notifications/message", "params": {"level": "error"}}, "notification", "It may have params too."),
    ]
    for message, kind, cause in cases:
        expect(kind_of({"jsonrpc": "2.0", **message}), kind, cause)


@lesson.exercise(
    "find-reply",
    title="Find the reply to a request",
    goal=READ,
    answer="find_reply",
    hints=[
        "Position tells you nothing. Look at each message in turn, and ask whether it is the one.",
        'Not every message has an "id" key, so use `message.get("id")`. A reply has no "method" key.',
    ],
    solution="""
        def find_reply(messages, id):
            for message in messages:
                if "method" not in message and message.get("id") == id:
                    return message
            return None
    """,
    also_right=[
        """
        def find_reply(messages, id):
            return {m["id"]: m for m in messages if "id" in m and "method" not in m}.get(id)
        """
    ],
    wrong={
        "any order": "def find_reply(messages, id): return messages[id - 1]",
        "A notification may arrive": "def find_reply(ms, id): return next((m for m in ms if m['id'] == id), None)",
        "server's own request": "def find_reply(ms, id): return next((m for m in ms if m.get('id') == id), None)",
        "could not read": """
            def find_reply(ms, id):
                return next((m for m in ms if "method" not in m and m["id"] == id), None)
        """,
        "different ids": """
            def find_reply(ms, id):
                return next((m for m in ms if "method" not in m and str(m.get("id")) == str(id)), None)
        """,
        "0 is a real id": """
            def find_reply(ms, id):
                return next((m for m in ms if "method" not in m and m.get("id") and m["id"] == id), None)
        """,
        "also answers": """
            def find_reply(ms, id):
                return next((m for m in ms if "result" in m and m["id"] == id), None)
        """,
    },
)
def judge_find_reply(find_reply: Callable[[list[Json], int], Json | None]) -> None:
    one, two = {"id": 1, "result": {"tools": []}}, {"id": 2, "result": {}}
    failed = {"id": 3, "error": {"code": -32601, "message": "No."}}
    news, ping = {"method": "notifications/tools/list_changed"}, {"id": 1, "method": "ping"}
    unread = {"error": {"code": -32700, "message": "No."}}
    cases: list[tuple[list[Json], int, Json | None, str]] = [
        ([one, two], 2, two, "Return the whole message whose id matches."),
        ([two, one], 1, one, "Replies may come in any order, so go by id."),
        ([news, one], 1, one, "A notification may arrive first. It has no id, so skip it."),
        ([one, failed], 3, failed, "An error also answers a request."),
        ([ping, one], 1, one, "That is the server's own request. A reply has no method."),
        ([one, ping], 1, one, "That is the server's own request. A reply has no method."),
        ([one, news], 2, None, "No reply has that id yet, so the answer is None."),
        ([two | {"id": "1"}, one], 1, one, 'The number 1 and the string "1" are different ids.'),
        ([unread, one], 1, one, "The reply to a line that the server could not read has no id. Skip it."),
        ([one, two | {"id": 0}], 0, two | {"id": 0}, "0 is a real id, though Python treats it as false."),
    ]
    for messages, id, reply, cause in cases:
        try:
            expect(find_reply(messages, id), reply, cause)
        except KeyError as error:
            if error.args != ("id",):
                raise
            raise NotYet(f'{cause} `message.get("id")` is safe.', expected=reply, got=Words("a KeyError")) from None


@lesson.exercise(
    "outcome",
    title="Say how a call went",
    goal=ERRORS,
    answer="outcome",
    hints=[
        'Look in two places: for "error" at the top of the reply, and for "isError" inside its result.',
        '`isError` may be true, false or missing, so read it with `reply["result"].get("isError")`.',
    ],
    solution="""
        def outcome(reply):
            if "error" in reply:
                return "protocol error"
            return "tool error" if reply["result"].get("isError") else "ok"
    """,
    also_right=[
        """
        def outcome(reply):
            match reply:
                case {"result": {"isError": True}}:
                    return "tool error"
                case {"result": _}:
                    return "ok"
            return "protocol error"
        """
    ],
    wrong={
        "travels as a result": "def outcome(r): return 'protocol error' if 'error' in r else 'ok'",
        "not by words": """
            def outcome(r):
                return "protocol error" if "error" in r else "tool error" if "True" in str(r) else "ok"
        """,
        "present but false": """
            def outcome(r):
                return "protocol error" if "error" in r else "tool error" if "isError" in r["result"] else "ok"
        """,
        "KeyError": """
            def outcome(r):
                return "protocol error" if "error" in r else "tool error" if r["result"]["isError"] else "ok"
        """,
    },
)
def judge_outcome(outcome: Callable[[Json], str]) -> None:
    def result(text: str, **rest: bool) -> Json:
        return {"id": 1, "result": {"content": [{"type": "text", "text": text}], **rest}}

    refusal = {"id": 1, "error": {"code": -32602, "message": "No such tool."}}
    expect(outcome(result("Added.", isError=False)), "ok", "Here `isError` is present but false.")
    expect(outcome(refusal), "protocol error", "An `error` in place of a `result` is a protocol error.")
    expect(outcome(result("No such book.", isError=True)), "tool error", "A tool error travels as a result.")
    expect(outcome(result("Added.")), "ok", "A missing `isError` means false.")
    expect(outcome(result("No error in True Grit.")), "ok", "Go by the keys, not by words in the text.")


FINISH = """
    def finish(client, title, rating):
        books = client.call("list_books", q=title)["structuredContent"]["books"]
        book = next(book for book in books if book["title"] == title)
        client.call("update_book", id=book["id"], status="done", rating=rating)
"""


@lesson.exercise(
    "finish-book",
    title="Chain two calls",
    goal=CHAIN,
    answer="finish",
    hints=[
        "`update_book` needs an id, and you have only a title. Which tool turns a title into an id?",
        '`client.call("list_books", q=title)["structuredContent"]["books"]` is a list of dictionaries.',
        'Pick the book whose "title" equals yours, then pass its "id" to `update_book` with status and rating.',
    ],
    solution=FINISH,
    also_right=[
        """
        def finish(client, title, rating):
            for book in json.loads(client.call("list_books")["content"][0]["text"])["books"]:
                if book["title"] == title:
                    client.call("update_book", id=book["id"], rating=rating)
                    return client.call("update_book", id=book["id"], status="done")
        """
    ],
    wrong={
        "changed Dune Messiah": FINISH.replace(' if book["title"] == title', ""),
        "changed Children of Dune": FINISH.replace(
            'next(book for book in books if book["title"] == title)', "books[-1]"
        ),
        "changed Beyond Dune": FINISH.replace('book["title"] == title', 'book["title"].endswith(title)'),
        "already the `result`": FINISH.replace('["structuredContent"]', '["result"]["structuredContent"]'),
        "unknown arguments": FINISH.replace("q=title", "title=title"),
        "No book has the id": FINISH.replace('id=book["id"]', "id=title"),
        "both the status and the rating": FINISH.replace(", rating=rating", ""),
    },
)
def judge_finish_book(finish: Callable[[Client, str, int], Any]) -> None:
    with start_shelf().connect("legacy") as client:
        titles = ["Dune Messiah", "Emma", "Beyond Dune", "Dune", "Children of Dune"]
        shelf = {title: client.call("add_book", title=title, author="A")["structuredContent"] for title in titles}
        for title, rating in [("Emma", 4), ("Dune", 5)]:
            try:
                finish(client, title, rating)
            except KeyError as error:
                if error.args != ("result",):
                    raise
                cause = 'What `client.call` returns is already the `result`. Look in its "structuredContent".'
                raise NotYet(cause, got=Words("a KeyError")) from None
            finally:  # A refusal is the better clue, even if the answer went on to trip over it.
                refuse_tool_errors(client.transcript)
            shelf[title] |= {"status": "done", "rating": rating}
            books = client.call("list_books")["structuredContent"]["books"]
            now = {book["title"]: book for book in books}
            expect([book["title"] for book in books], titles, "Change only the status and the rating of one book.")
            for other in titles:
                cause = f"You changed {other}. A search also finds longer titles, so compare them."
                if other != title:
                    expect(now[other], shelf[other], cause)
            expect(now[title], shelf[title], "Set both the status and the rating.")


def refuse_tool_errors(transcript: list[Line]) -> None:
    for line in transcript:
        if line.kind == "tool error":
            raise NotYet(f"Shelf refused a call: {text_of(line.message['result'])}", got=Words("a tool error"))
