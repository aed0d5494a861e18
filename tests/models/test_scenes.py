from pathlib import Path

import pytest

from nyashell.assistant.scenes import classify, template
from nyashell.config.scenes import SCENES

LOG = "".join(f"Jan  2 10:00:0{second} app: slow query\n" for second in range(4))


def mistakes(path):
    """Each wrong answer, and the number of examples."""
    scene, wrong, count = "", [], 0
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            scene = line.strip("[]")
            continue
        count += 1
        if classify(line) != scene:
            wrong.append((line, scene, classify(line)))
    return wrong, count


def test_nine_in_ten_questions_get_their_scene():
    wrong, count = mistakes(Path(__file__).with_name("scenes_model_labelled.txt"))
    assert len(wrong) <= count / 10, wrong


@pytest.mark.parametrize(
    ("question", "hints", "scene"),
    [
        ("why?", {"failed": True}, "error_analysis"),
        ("what is an inode", {"failed": True}, "explanation"),
        ("Explain this.", {"attached": LOG}, "log_analysis"),
        ("Explain this.", {"attached": '[FIRING:2] alertname="DiskFull"'}, "alert_summary"),
        ("Explain this.", {"attached": "fatal: repository not found"}, "error_analysis"),
        ("Why did `tail app.log` fail?", {"failed": True}, "error_analysis"),
    ],
)
def test_what_is_on_the_terminal_counts(question, hints, scene):
    assert classify(question, **hints) == scene


def test_each_scene_has_a_template_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert len(set(map(template, SCENES))) == len(SCENES)
