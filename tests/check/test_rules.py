"""Each fault gets its one finding, on the right line, and what only looks like a fault gets none."""

import os
import re

import pytest

from shelf.agent.project import write_project
from shelf.agent.server_config import RESERVED
from shelf.bundled import PACKAGE, ROOT, SKILLS
from shelf.check import check
from shelf.course.lessons.clinic.files import split, text_of_case
from tests.check.projects import FAULTS, SKILL, SOUND, found, hook


@pytest.mark.parametrize(("finding", "files"), FAULTS, ids=[finding.split()[1] for finding, _ in FAULTS])
def test_a_fault_gets_its_finding(finding, files, tmp_path):
    assert found(tmp_path, files) == [finding]


@pytest.mark.parametrize("files", SOUND.values(), ids=SOUND)
def test_no_false_alarm(files, tmp_path):
    assert found(tmp_path, files) == []


def test_the_bundled_skills_meet_the_specification():
    assert check(SKILLS, spec=True).findings == []


def test_spec_turns_what_is_not_portable_into_an_error(tmp_path):
    files = {"other/SKILL.md": SKILL}
    assert found(tmp_path, files) == ["warning name-mismatch other/SKILL.md:2"]
    assert found(tmp_path, files, spec=True) == ["error name-mismatch other/SKILL.md:2"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no executable bit")
def test_a_script_that_is_the_command_must_be_executable(tmp_path):
    files = hook(command='"$CLAUDE_PROJECT_DIR/my guard.sh"') | {"my guard.sh": "#!/bin/sh\n"}
    assert found(tmp_path, files) == ["error script-not-executable .claude/settings.json:9"]
    (tmp_path / "my guard.sh").chmod(0o755)
    assert check(tmp_path).findings == []
    assert found(tmp_path, {"my guard.sh": "#!/bin/sh\r\n"}) == ["error script-not-executable .claude/settings.json:9"]


def test_what_the_checker_sees_in_the_clinic(tmp_path):
    codes = {
        number: [finding.code for finding in check(write_project(tmp_path / str(number), split(text))).findings]
        for number in (1, 2, 3, 4, 5, 7, 8, 9, 12)
        if (text := text_of_case(number))
    }
    assert codes == {
        1: ["mcp-command-has-args"],
        2: ["hook-exit-1"],
        3: ["hook-script-missing"],
        4: ["skill-too-deep"],
        5: ["agent-ignored-field"],
        7: [],
        8: ["hook-stop-loop"],
        9: ["field-not-portable", "dollar-placeholder"],
        12: ["hook-no-type"],
    }


def test_the_manual_lists_every_code():
    readers = "json_file server_config hook_config matchers subagent_files frontmatter skillcheck skillbody rule_faults"
    paths = [*(PACKAGE / "check").glob("*.py"), *(PACKAGE / f"agent/{name}.py" for name in readers.split())]
    source = "".join(path.read_text("utf-8") for path in paths)
    codes = set(
        re.findall(r'"([a-z]+(?:-[a-z0-9]+)+)",\s+(?:f?["\'][A-Z"\'{]|line|message|path|[1-2],|document\.)', source)
    )
    codes = (codes - RESERVED) | {finding.split()[1] for finding, _ in FAULTS}
    manual = (ROOT / "docs/check.md").read_text("utf-8")
    assert len(codes) > 80
    assert sorted(code for code in codes if f"`{code}`" not in manual) == []
