"""Tells what kind of question this is, from its words in English or Chinese, and finds its prompt."""

import functools
import os
import re
import tomllib
from collections import Counter
from importlib import resources

from nyashell.config import paths
from nyashell.config.loading import SettingsError
from nyashell.config.scenes import SCENES, Scene
from nyashell.config.settings import as_word
from nyashell.config.text import read_user_file

_READ_LENGTH = 1000
_ALERTS = re.compile(r"(?i)alertname|\[(?:firing|resolved)|\"(?:alerts|AlarmName)\"|告警")
_LOG_LINE = re.compile(r"(?m)^.{0,60}?\d\d:\d\d:\d\d")
_VAGUE = re.compile(r"^(?:explain this|summari[sz]e(?: this)?|what(?:'s| is) (?:this|going on)|why)\W*$|^$")


@functools.cache
def _cues() -> list[tuple[Scene, int, re.Pattern[str]]]:
    tables = tomllib.loads(
        resources.files(__package__).joinpath("scene_cues.toml").read_text(encoding="utf-8")
    )
    return [
        (scene_named(scene), entry["weight"], re.compile(entry["cue"].replace("\n", ""), re.ASCII))
        for scene, entries in tables.items()
        for entry in entries
    ]


def _scores(words: str) -> Counter[Scene]:
    scores: Counter[Scene] = Counter()
    for scene, weight, cue in _cues():
        scores[scene] += weight * bool(cue.search(words))
    return scores


def classify(question: str, *, failed: bool = False, attached: str = "") -> Scene:
    """``failed`` says that a recent command did; ``attached`` is piped text or a file."""
    # A quoted command is the subject of a question, and says nothing about its kind.
    words = re.sub(r"`[^`]*`", "it", question[:_READ_LENGTH].lower().strip()).replace("\u2019", "'")
    words = "" if _VAGUE.match(words) and (failed or attached) else words
    scores = _scores(words)
    sample = attached[: 10 * _READ_LENGTH]
    if _ALERTS.search(sample):
        scores["alert_summary"] += 45
    elif len(_LOG_LINE.findall(sample)) >= 3:
        scores["log_analysis"] += 45 if scores["command_generation"] < 60 else 0
    elif sample and not words:
        return (
            "error_analysis"
            if _scores(sample[-_READ_LENGTH:].lower())["error_analysis"] >= 30
            else "explanation"
        )
    if failed and (scores["error_analysis"] or not words):
        scores["error_analysis"] += 15
    scene, score = scores.most_common(1)[0]
    return scene if score >= 15 else "general"


def scene_named(typed: str) -> Scene:
    for scene in SCENES:
        if scene == as_word(typed):
            return scene
    raise SettingsError(f"no scene is called {typed!r}; known: {', '.join(SCENES)}")


def template(name: str) -> str:
    """The user's own file of that name, or else ours."""
    path = os.path.join(paths.config_folder(), "prompts", f"{name}.md")
    try:
        return read_user_file(path).strip()
    except (FileNotFoundError, NotADirectoryError):
        return resources.files(__package__).joinpath(f"prompts/{name}.md").read_text(encoding="utf-8").strip()
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from None
