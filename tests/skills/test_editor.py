import pytest

from shelf.bundled import SKILLS
from shelf.errors import ShelfError
from shelf.views.skill_editor import SkillEditor
from tests.skills.cases import plus, saying


def test_typing_updates_the_findings_and_the_levels():
    editor = SkillEditor()
    assert "No faults found" in editor.findings.value
    editor.editor.value = saying("Posts <script> in #books")
    assert "2 | description: Posts &lt;script&gt; in #books" in editor.findings.value
    assert "- lend-book: Posts &lt;script&gt; in</pre>" in editor.levels.value
    editor.editor.value = plus("disable-model-invocation: true")
    assert "The model is not told" in editor.levels.value


def test_it_opens_a_skill_and_follows_its_links():
    editor = SkillEditor(SKILLS / "reading-report")
    assert ">references/style.md<" in editor.levels.value and ">scripts/report.py<" in editor.levels.value
    editor.editor.value = editor.editor.value.replace("style.md", "stile.md")
    assert "link-broken" in editor.findings.value


def test_a_folder_with_no_skill_is_explained(tmp_path):
    with pytest.raises(ShelfError, match="has no SKILL.md"):
        SkillEditor(tmp_path)
