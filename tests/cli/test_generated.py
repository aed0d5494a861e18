from scripts.generate import ROOT, generated_files


def test_the_man_page_and_completions_are_current():
    stale = [path for path, text in generated_files().items() if (ROOT / path).read_text() != text]
    assert stale == [], "run .venv/bin/python scripts/generate.py"
