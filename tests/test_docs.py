"""The manual's examples work, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from archives import write_archive

import tsclab

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
        )
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})


@pytest.mark.parametrize("text", blocks("toml"))
def test_study_examples_are_valid(text, tmp_path):
    for (code,) in (block.values for block in blocks("python")):
        if module := re.match(r"# (\w+\.py)\n", code):
            (tmp_path / module[1]).write_text(code, encoding="utf-8")
    write_archive(tmp_path / "UCR", ["Beef", "Wine"])
    (tmp_path / "published.csv").write_text(blocks("csv")[0].values[0], encoding="utf-8")
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    assert "fits to do" in tsclab.dry_run(tmp_path / "study.toml", tmp_path / "out")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", tsclab.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(tsclab, name).__doc__
    assert f"`{name}" in (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
