"""`shelf serve --http`: the guard, the MCP door and the command's options."""

import base64
import re
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from shelf.server.jsonrpc import MAX_BYTES
from shelf.server.revisions import LEGACY, MODERN, VERSION_KEY
from shelf.wire.client import SHELF
from shelf.wire.http_shelf import HttpShelf
from shelf.wire.process import Child, run
from tests.server.messages import EMMA, hello, modern, request

each_door = pytest.mark.parametrize(("path", "body"), [("/mcp", request("ping")), ("/books", EMMA)])
STATS = modern("tools/call", {"name": "shelf_stats"})
HEADERS = {"MCP-Protocol-Version": MODERN, "Mcp-Method": "tools/call", "Mcp-Name": "shelf_stats"}


@each_door
def test_a_token_is_required(web, path, body):
    for sent in (None, "Bearer", "Bearer é", f"Bearer {web.token[:-1]}", f"Bearer {web.token}0", f"Basic {web.token}"):
        reply = web.request("POST", f"{path}?token={web.token}", body, "", {"Authorization": sent} if sent else {})
        assert reply.status == 401 and reply.headers["www-authenticate"].startswith("Bearer")
    assert web.request("POST", path, body, "", {"Authorization": f"bearer {web.token}"}).status < 300


@each_door
def test_origin_and_host_are_checked_even_with_the_token(web, path, body):
    for name in ("evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "localhost@evil.example", "["):
        assert web.request("POST", path, body, headers={"Host": name}).status == 403
        assert web.request("POST", path, body, headers={"Origin": f"http://{name}"}).status == 403
    assert web.request("POST", path, body, headers={"Origin": "null"}).status == 403
    for name in ("LOCALHOST", "127.0.0.1:8888", "[::1]:8888"):
        assert web.request("POST", path, body, headers={"Host": name, "Origin": f"http://{name}"}).status < 300


@each_door
def test_a_body_is_bounded_and_must_be_json(web, path, body):
    big = b" " * (MAX_BYTES + 1)
    assert web.request("POST", path, big).status == 413
    chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(big), big)
    assert web.request("POST", path, chunks, headers={"Transfer-Encoding": "chunked"}).status == 413
    assert web.request("POST", path, body, headers={"Content-Type": "text/plain"}).status == 415
    for bad in (b"", b"{", b"\xff", b"[" * 100_000, b"7", b'{"a":' * 100 + b"1" + b"}" * 100):
        reply = web.request("POST", path, bad)
        assert reply.status == 400 and "error" in reply.json
    assert web.request("POST", path, body, headers={"Content-Type": "Application/JSON; charset=utf-8"}).status < 300


def test_the_read_token_cannot_write_through_either_door(web):
    book = web.request("POST", "/books", EMMA).json
    before, token, id = web.request("GET", "/stats").json, web.read_token, book["id"]
    for method, path, tool, arguments in [
        ("POST", "/books", "add_book", EMMA),
        ("PATCH", f"/books/{id}", "update_book", {"id": id, "rating": 1}),
        ("DELETE", f"/books/{id}", "remove_book", {"id": id}),
    ]:
        call = {"name": tool, "arguments": arguments}
        for reply in (
            web.request(method, path, arguments, token),
            web.request("POST", "/mcp", request("tools/call", call), token),
            web.mcp("tools/call", call, token),
            web.mcp("tools/call", modern("tools/call", call, {"elicitation": {}})["params"], token),
        ):
            assert reply.status == 403 and "insufficient_scope" in reply.headers["www-authenticate"]
        (batched,) = web.request("POST", "/mcp", [request("tools/call", call)], token).json
        assert "read-only" in batched["error"]["message"]
    assert web.request("GET", f"/books/{id}", token=token).json == book
    assert web.mcp("tools/call", {"name": "shelf_stats"}, token).json["result"]["structuredContent"] == before


@pytest.mark.parametrize("revision", LEGACY)
def test_a_legacy_client_needs_no_session(web, revision):
    opened, headers = web.request("POST", "/mcp", hello(revision)), {"MCP-Protocol-Version": revision}
    assert opened.json["result"]["protocolVersion"] == revision and "mcp-session-id" not in opened.headers
    ready = web.request("POST", "/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=headers)
    assert (ready.status, ready.body) == (202, b"")
    tool = web.request("POST", "/mcp", request("tools/list"), headers=headers).json["result"]["tools"][0]
    assert ("outputSchema" in tool) == (revision >= "2025-06-18")
    assert web.request("POST", "/mcp", request("nope"), headers=headers).status == 200


@pytest.mark.parametrize("name", HEADERS)
def test_a_modern_header_must_repeat_the_body(web, name):
    for headers in (HEADERS | {name: "other"}, {key: value for key, value in HEADERS.items() if key != name}):
        reply = web.request("POST", "/mcp", STATS, headers=headers)
        assert (reply.status, reply.json["id"], reply.json["error"]["code"]) == (400, 1, -32020)


def test_a_name_may_travel_in_base64(web):
    for wrapped, status in [(base64.b64encode(b"shelf_stats").decode(), 200), ("!", 400), ("/w==", 400)]:
        headers = HEADERS | {"Mcp-Name": f"=?base64?{wrapped}?="}
        assert web.request("POST", "/mcp", STATS, headers=headers).status == status


def test_modern_errors_have_their_http_status(web):
    future = request("tools/list", {"_meta": {VERSION_KEY: "2099-01-01"}})
    replies = [
        web.mcp("ping"),
        web.mcp("tools/call", {"name": "nope"}),
        web.request("POST", "/mcp", request("tools/call"), headers=HEADERS),
        web.request("POST", "/mcp", future, headers={"MCP-Protocol-Version": "2099-01-01", "Mcp-Method": "tools/list"}),
        web.request("POST", "/mcp", [STATS], headers=HEADERS),
        web.request("POST", "/mcp", [STATS]),
        web.request("GET", "/mcp"),
        web.request("DELETE", "/mcp"),
    ]
    assert [reply.status for reply in replies] == [404, 200, 400, 400, 400, 400, 405, 405]
    assert [reply.json["error"]["code"] for reply in replies[:4]] == [-32601, -32602, -32602, -32022]


def test_forty_clients_at_once(web):
    def add(n):
        reply = web.mcp("tools/call", {"name": "add_book", "arguments": {"title": str(n), "author": "Crowd"}})
        return reply.json["result"]["structuredContent"]

    with ThreadPoolExecutor(40) as pool:
        added = list(pool.map(add, range(120)))
    assert [book["title"] for book in added] == [str(n) for n in range(120)]
    assert len(web.request("GET", "/books?q=crowd&limit=1000").json["books"]) == 120


def test_by_default_it_listens_on_loopback_and_prints_a_token_of_its_own():
    with Child([*SHELF, "--http", "0", "--allow-host", "Shelf.Example"], {"SHELF_DATA": ":memory:"}) as server:
        said = b"".join(server.read_line(30) for _ in range(3)).decode()
        url, token = re.search(r"(http://127\.0\.0\.1:\d+) .*Authorization: (Bearer \w{48})", said, re.S).groups()
        ask = urllib.request.Request(f"{url}/stats", headers={"Authorization": token, "Host": "shelf.example"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(ask, timeout=30) as reply:
            assert reply.status == 200
        server.close(patience=0)


def test_no_auth_drops_the_token_and_keeps_the_other_checks():
    with HttpShelf(auth=False) as web:
        assert web.request("POST", "/books", EMMA).status == 201
        assert web.request("GET", "/books", headers={"Host": "evil.example"}).status == 403
    assert web.child.process.poll() is not None


@pytest.mark.parametrize(
    ("options", "env", "words"),
    [
        ("--http 0 --no-auth --host 0.0.0.0", {}, "loopback only"),
        ("--http 0 --no-auth --allow-host shelf.example", {}, "loopback only"),
        ("--http 0 --no-auth", {"SHELF_READ_TOKEN": "r"}, "everyone can write"),
        ("--http 0", {"SHELF_TOKEN": "t", "SHELF_READ_TOKEN": "t"}, "Make them differ"),
        ("--http 0", {"SHELF_TOKEN": "two words"}, "no spaces"),
        ("--http 70000", {}, "0 to 65535"),
        ("--http {port}", {}, "Port 0 picks a free one"),
        ("--no-auth", {}, "Add --http"),
    ],
)
def test_an_unsafe_or_impossible_start_is_refused(web, tmp_path, options, env, words):
    done = run([*SHELF, *options.format(port=web.port).split()], env=env, cwd=tmp_path)
    assert (done.code, done.stdout, list(tmp_path.iterdir())) == (2, "", []) and words in done.stderr


def test_our_client_wraps_a_name_that_cannot_go_in_a_header(web):
    reply = web.mcp("tools/call", {"name": "三体"})
    assert reply.json["error"]["message"].startswith('No tool is named "三体"')
