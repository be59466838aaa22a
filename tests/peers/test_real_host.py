"""Our host beside the real Claude Code CLI, and `shelf install` inside it."""

import json

import pytest

from shelf.agent import install
from shelf.agent.project import write_project
from shelf.books.store import Store
from tests import host_cases, permission_cases
from tests.host_cases import USE, WRITE, Case, in_our_host, observation, skill
from tests.peers import real_host
from tests.peers.real_host import text_of

pytestmark = pytest.mark.peer
CASES = host_cases.CASES | permission_cases.CASES


def in_the_real_host(case, folder):
    project = write_project(folder, case.files)
    run = real_host.run(project, case.calls, prompt=case.prompt, subagent=case.subagent, allowed=case.allowed)
    texts = [
        [text_of([sent["system"], sent["messages"]]) + json.dumps(sent.get("tools")) for sent in run[agent]]
        for agent in ("main", "subagent")
    ]
    return observation(project, [not result.get("is_error") for result in run["results"]], len(run["main"]), *texts)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_both_hosts_do_the_same(case, tmp_path):
    real = in_the_real_host(case, tmp_path / "real")
    assert {key: real[key] for key in case.expect} == case.expect
    assert in_our_host(case, tmp_path / "ours") == real


def test_a_skill_grants_tools_in_the_real_host_and_on_purpose_not_in_ours(tmp_path):
    case = Case(skill("allowed-tools: Write\n"), [WRITE], {}, prompt="/tidy", allowed=[])
    assert in_the_real_host(case, tmp_path / "real")["wrote"] == {"w.out": "x"}
    assert in_our_host(case, tmp_path / "ours")["wrote"] == {}


def test_the_real_host_also_takes_a_skills_unlisted_name_and_ours_does_not(tmp_path):
    case = Case(skill(folder="neat"), [USE], {})
    assert in_the_real_host(case, tmp_path / "real")["ok"] == [True]
    assert in_our_host(case, tmp_path / "ours")["ok"] == [False]


def test_the_installed_project_works(tmp_path):
    project = write_project(tmp_path / "my café's project", skill())
    install.plan(project).carry_out()
    research = {"subagent_type": "shelf-researcher", "prompt": "Count.", "description": "d", "run_in_background": False}
    calls = [
        USE,
        ("Skill", {"skill": "shelf-librarian"}),
        ("mcp__shelf__add_book", {"title": "Emma", "author": "Jane Austen"}),
        ("mcp__shelf__remove_book", {"id": "b1"}),
        ("Agent", research),
    ]
    run = real_host.run(project, calls, subagent=[("mcp__shelf__list_books", {})])

    assert [(server["name"], server["status"]) for server in run["init"]["mcp_servers"]] == [("shelf", "connected")]
    assert {"tidy", "shelf-librarian", "reading-report", "backup-check"} <= set(run["init"]["skills"])
    assert [bool(result.get("is_error")) for result in run["results"]] == [False, False, False, True, False]
    assert "never lets an agent remove a book" in text_of(run["results"][3])
    assert "House rules" in text_of(run["main"][-1]["messages"])
    assert {tool["name"] for tool in run["subagent"][0]["tools"]} - {"DeferredToolPlaceholder"} == {
        "mcp__shelf__list_books",
        "mcp__shelf__shelf_stats",
    }
    assert "Emma" in text_of(run["subagent"][-1]["messages"])
    with Store(project / "shelf.db") as store:
        assert [book["title"] for book in store.find()["books"]] == ["Emma"]
