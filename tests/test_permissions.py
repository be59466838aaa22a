"""Permission rules, beyond the cases that are compared with Claude Code."""

import os

import pytest

from shelf.agent.consent import Consent
from shelf.agent.host import Host
from shelf.agent.model import Scripted, call
from shelf.agent.project import write_project
from tests.check.projects import found


def run(folder, permissions, *calls, consent=None):
    write_project(folder, {".env": "hunter2", ".claude/settings.local.json": {"permissions": permissions}})
    with Host(folder, Scripted(*calls), consent or Consent()) as host:
        return host.run("Go.")


@pytest.mark.parametrize("rule", ["Read(.env)", "Read(/**)", "Read(./**)", "Read(~/.env)"])
@pytest.mark.parametrize("path", [".env", "sub/../.env"])
def test_a_denied_file_never_reaches_the_model(tmp_path, monkeypatch, rule, path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path.resolve()))
    search = call("Grep", pattern="hunt", output_mode="content")
    trace = run(tmp_path, {"deny": [rule]}, call("Read", file_path=path), search)
    assert (trace.calls[0].status, rule in trace.calls[0].result) == ("refused", True)
    assert "hunter2" not in str(trace.turns[-1].messages)


def test_a_link_is_no_way_round_a_rule(tmp_path):
    (tmp_path / "notes.txt").symlink_to(".env")
    trace = run(tmp_path, {"deny": ["Read(.env)"]}, call("Read", file_path="notes.txt"))
    assert trace.calls[0].status == "refused"


@pytest.mark.parametrize(("rule", "path"), [("cle\u0301s", "cl\xe9s"), ("CL\xc9S", "cle\u0301s")])
def test_an_accent_fits_however_it_is_stored(tmp_path, rule, path):
    assert run(tmp_path, {"deny": [f"Read({rule})"]}, call("Read", file_path=path)).calls[0].status == "refused"


def test_a_rule_can_start_at_the_root(tmp_path):
    rule = f"Read(//{tmp_path.resolve().relative_to(tmp_path.anchor).as_posix()}/.env)"
    assert run(tmp_path, {"deny": [rule]}, call("Read", file_path=".env")).calls[0].status == "refused"


def test_a_tool_that_is_denied_outright_is_not_offered(tmp_path):
    trace = run(tmp_path, {"deny": ["Bash(*)", "Write", "Edit(*.md)"]})
    assert [tool.name for tool in trace.turns[0].tools] == ["Read", "Grep", "Edit"]


def test_an_invalid_pattern_stops_the_call_and_is_named(tmp_path):
    [read] = run(tmp_path, {"deny": ["Read([z-a])"]}, call("Read", file_path=".env")).calls
    assert (read.status, "invalid pattern '[z-a]'" in read.result) == ("error", True)


def test_a_path_that_no_file_can_have_is_only_an_error(tmp_path):
    assert run(tmp_path, {"deny": ["Read(.env)"]}, call("Read", file_path="a\0b")).calls[0].status == "error"


def test_a_rule_that_guards_nothing_is_named_in_the_trace(tmp_path):
    [problem] = run(tmp_path, {"deny": ["Read(.env"]}).problems
    assert "settings.local.json:4" in problem and "guards nothing" in problem


@pytest.mark.skipif(os.name != "posix", reason="It needs /usr")
def test_a_pasted_absolute_path_gets_a_warning_unless_the_project_has_that_folder(tmp_path):
    files = {".claude/settings.json": {"permissions": {"deny": ["Read(/usr/a)"]}}}
    assert found(tmp_path, files) == ["warning rule-path .claude/settings.json:4"]
    assert found(tmp_path, {"usr/a": ""}) == []


def test_an_allow_rule_grants_nothing(tmp_path):
    trace = run(tmp_path, {"allow": ["Write"]}, call("Write", file_path="a.txt", content=""))
    assert trace.calls[0].status == "refused"


def test_an_ask_rule_is_put_to_the_user(tmp_path):
    asked = []
    consent = Consent(ask=lambda question: asked.append(question.name) or True)
    trace = run(tmp_path, {"ask": ["Read(.env)"]}, call("Read", file_path=".env"), consent=consent)
    assert (asked, trace.calls[0].result) == (["Read"], "1\thunter2")
