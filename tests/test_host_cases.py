"""Our half of the comparison with Claude Code, which needs no Node."""

import pytest

from tests import host_cases, permission_cases
from tests.host_cases import in_our_host

CASES = host_cases.CASES | permission_cases.CASES


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_our_host_does_what_claude_code_does(case, tmp_path):
    seen = in_our_host(case, tmp_path)
    assert {key: seen[key] for key in case.expect} == case.expect
