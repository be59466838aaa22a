import json
import random
import re
from html import escape

from shelf.views.console import Console
from shelf.views.show import pretty
from shelf.views.transcript import show_transcript
from shelf.wire.transcript import Line, Transcript


def line(sender, **message):
    return Line(sender, json.dumps(message).encode() + b"\n")


def any_json(rng, depth=0):
    keys = ["id", "method", "params", "result", "error", "name", "tools", "content", "text", "code", "message"]
    leaves = [None, True, 0, 1.5, "tools/call", "<b>é\ud800", "x" * 90]
    match rng.randrange(4) if depth < 4 else 0:
        case 0:
            return rng.choice(leaves)
        case 1:
            return [any_json(rng, depth + 1) for _ in range(rng.randrange(3))]
    return {key: any_json(rng, depth + 1) for key in rng.sample(keys, 4)}


def test_replies_are_paired_by_id_and_each_side_counts_its_own():
    slow, quick, theirs = (line(s, id=n, method="m") for s, n in [("client", 1), ("client", "1"), ("server", 1)])
    to_quick, to_theirs, to_slow = (
        line(s, id=n, result={}) for s, n in [("server", "1"), ("client", 1), ("server", 1)]
    )
    news = line("server", method="news")
    transcript = Transcript([slow, quick, news, theirs, to_quick, to_theirs, to_slow])
    assert transcript.exchanges() == [(slow, to_slow), (quick, to_quick), (news, None), (theirs, to_theirs)]


def test_an_error_with_no_id_is_paired_with_the_unreadable_line():
    junk, error = Line("client", b"\xff\n"), line("server", error={"code": -32700, "message": "?"})
    assert Transcript([junk, error]).exchanges() == [(junk, error)]


def test_any_line_can_be_shown_and_stays_text():
    rng = random.Random(1)
    values = [any_json(rng) for _ in range(300)]
    lines = [Line(rng.choice(["client", "server"]), json.dumps(value).encode()) for value in values]
    lines += [Line("server", rng.randbytes(20)) for _ in range(50)] + [Line("server", b"[" * 100_000)]
    for chunk in (lines[:90], lines):
        card = show_transcript(chunk)
        assert repr(card).encode("utf-8").count(b"\n") == len(chunk) - 1
        assert b"<b>" not in card.html.encode("utf-8")
    assert all(json.loads(pretty(value)) == value for value in values)


def test_the_console_walks_through_its_presets_on_one_server():
    console = Console()
    for preset in console.presets:
        preset.click()
        console.send_button.click()
    replies = [reply and reply.kind for _, reply in console.client.transcript.exchanges()]
    assert replies == ["result", None, "result", "result", "result", "tool error", "error", "result"]
    assert console.replies.value.index("server/discover") < console.replies.value.index("Jane Austen")
    console.editor.value = '{"jsonrpc": "2.0", "id": 1, "result": {}}'
    console.send_button.click()
    assert "That was a reply, so no answer is due." in console.replies.value
    process = console.client.child.process
    console.restart_button.click()
    assert process.returncode == 0


def test_a_long_transcript_is_paged_and_says_where_the_failures_are():
    lines = []
    for id in range(250):
        reply = {"error": {"code": -1, "message": "<b>"}} if id == 120 else {"result": {}}
        lines += [line("client", id=id, method="ping"), line("server", id=id, **reply)]
    html = show_transcript(lines).html
    titles = re.findall(r">(Exchanges [^<]*)<", html)
    assert titles == ["Exchanges 1 to 100", "Exchanges 101 to 200, of which 1 failed", "Exchanges 201 to 250"]
    assert "<b>" not in html and all(escape(repr(one.data), quote=False) in html for one in lines)
