"""The written report: its files, its words, and the page on a desk, a phone and paper."""

import html
import re
import shutil
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import pandas as pd
import pytest
from reports import NAMES, compare_report, compare_results, odd_run, study_report
from stored_runs import grid, stored_run

from tsclab.analysis.overview import Analysis
from tsclab.report.outputs import figures, tables, write_report
from tsclab.report.plots.canvas import DPI, STYLE

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
PAPER = {"width": 680, "height": 1000}  # A4 less the margins, at 96 px to the inch
NOTHING_DONE = {"recipes": [{}], "models": {"m": 0.9}, "failed": [(0, "m")], "generated": False}
both_reports = pytest.mark.parametrize("report", [compare_report, study_report])


def test_every_exhibit_of_the_paper_is_written():
    written = study_report()
    drawn = {"gallery", "noisy_example", "surfaces_accuracy", "surfaces_roc_auc", "box_accuracy"}
    drawn |= {"box_f1", "box_fit_seconds", "critical_difference_fit_seconds", "heatmap"}
    assert drawn <= set(figures(Analysis(odd_run())))
    assert {"dunn", "memory", "by_classes", "by_noise"} <= set(tables(Analysis(odd_run())))
    expected = {
        f"{name}.{kind}" for name in figures(Analysis(odd_run())) for kind in ("pdf", "png")
    }
    assert {path.name for path in (written.parent / "figures").iterdir()} == expected


def test_shared_noise_is_flagged_in_every_output():
    written = study_report()
    for path in (written.parent / "tables").iterdir():
        assert pd.read_csv(path)["shared_noise"].all(), path.name
    assert "Shared noise" in figures(Analysis(odd_run()))["heatmap"].get_suptitle()
    assert "Shared noise" in written.read_text(encoding="utf-8").partition("</header>")[0]


def test_a_new_report_removes_its_own_stale_files_and_no_others(tmp_path):
    written = study_report()
    folder = shutil.copytree(written.parent, tmp_path / "again")
    for name in ("figures/mine.png", "tables/by_hand.csv"):
        (folder / name).write_text("keep")
    page = write_report(Analysis(stored_run(**NOTHING_DONE)), folder).read_text(encoding="utf-8")
    assert [path.name for path in (folder / "figures").iterdir()] == ["mine.png"]
    assert (folder / "tables/by_hand.csv").exists()
    assert not (folder / "tables/ranking.csv").exists()
    assert "No model has finished" in page
    assert "It broke." in page


def body(report):
    return report().read_text(encoding="utf-8").partition("<main>")[2].partition("</main>")[0]


def texts(report, tag):
    found = re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", body(report), re.DOTALL)
    return [html.unescape(re.sub(r"<[^>]*>", "", text)) for text in found]


def test_the_five_questions_come_first_each_with_its_sentences():
    parts = compare_results().answer().parts
    assert texts(compare_report, "h2")[:5] == list(parts)
    for sentences, section in zip(parts.values(), texts(compare_report, "section"), strict=False):
        assert -1 < section.find(sentences[0]) < section.find(".pdf")
    assert "216 cases in 3 classes, from 6 subjects" in texts(compare_report, "header")[0]
    assert "3 channels of 2 s at 10 Hz" in texts(compare_report, "header")[0]
    assert not re.search(r"\d datasets?\b", body(compare_report))


@both_reports
def test_columns_have_plain_names(report):
    assert not [name for name in texts(report, "th") if "_" in name.replace("_a_b$", "")]


@both_reports
def test_a_score_is_rounded_alike_in_every_table(report):
    ranking = pd.read_csv(report().parent / "tables/ranking.csv")
    cells = texts(report, "td")
    for value in ranking.iloc[:, 1]:
        assert f"{value:.3f}" in cells
        assert f"{value:.4f}" not in cells
    assert not {"0.00", "0.0000"} & set(cells)


def test_the_series_are_the_users_own_in_their_channels_and_seconds():
    made = compare_results().tables()
    recorded = pd.read_csv(compare_results().folder.parent / "poses.csv")
    lines = made["series"].groupby(["class", "line"])
    assert lines.ngroups == 9
    for (label, channel), line in lines:
        windows = recorded.loc[recorded["label"] == label, channel].to_numpy().reshape(-1, 20)
        assert np.isclose(windows, line["value"].to_numpy(), atol=1e-6).all(axis=1).any()
        assert list(line["seconds"]) == pytest.approx(np.arange(20) / 10)
    faults = made["stress_series"].pivot(index=["fault", "seconds"], columns="line", values="value")
    assert (faults.loc["A dead channel tilt", "with the fault"] == 0).all()
    offset = faults.loc["An offset of 1 SD"]
    added = offset["with the fault"] - offset["as recorded"]
    assert added.to_numpy() == pytest.approx(recorded["tilt"].std(ddof=0), rel=1e-4)


@pytest.mark.parametrize("folds", [1, 5])
def test_the_record_gives_the_splits_that_ran(folds):
    run = stored_run(grid(added_noise=[0, 1]), folds=folds, generated=False)
    run.study["evaluation"] |= {"folds": 5, "repeats": 1}
    written = tables(Analysis(run))["study"].set_index("part").at["evaluation", "settings"]
    assert ("folds = 5" in written) == (folds == 5)
    assert ("splits run = 1" in written) == (folds == 1)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader"]  # WebGL without a graphics card
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="module")
def opened(browser):
    """Gives a report's page at some size. Each is loaded once, offline."""
    pages = {}

    def open_(report, viewport, media="screen"):
        if report not in pages:
            pages[report] = page = browser.new_page(offline=True, has_touch=True)
            page.faults = faults = []
            page.on("console", lambda note: note.type == "error" and faults.append(note.text))
            page.on("pageerror", lambda error: faults.append(error))
            page.on("requestfailed", lambda request: faults.append(request.url))
            page.goto(report().as_uri())
        page = pages[report]
        page.emulate_media(media=media)
        page.set_viewport_size(viewport)
        page.eval_on_selector_all("details", "all => all.forEach(each => each.open = false)")
        page.evaluate("scrollTo(0, 0)")
        return page

    return open_


def each(page, selector, expression):
    """The value of a JavaScript expression for each element `e`, after the next frame."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    return page.eval_on_selector_all(selector, f"all => all.map(e => {expression})")


@both_reports
def test_the_page_works_offline(opened, report):
    page = opened(report, DESK)
    assert min(each(page, "img", "e.naturalWidth")) > 0
    assert not page.faults


def test_names_stay_text(opened):
    page = opened(study_report, DESK)
    assert page.locator("#table-ranking .scroll td:first-child").all_inner_texts() == NAMES
    assert page.locator("b").count() == 0


@both_reports
def test_every_file_has_a_link_and_every_link_a_file(opened, report):
    page, folder = opened(report, DESK), report().parent
    links = [urlparse(url) for url in each(page, "a", "e.href")]
    targets = {Path(url2pathname(link.path)) for link in links if not link.fragment}
    assert all(target.exists() for target in targets)
    assert {*folder.glob("figures/*"), *folder.glob("tables/*"), *folder.glob("*.csv")} <= targets
    assert {link.fragment for link in links} - {""} <= set(each(page, "[id]", "e.id"))
    for name, files in each(
        page, "figure", "[e.id, [...e.querySelectorAll('a')].map(a => a.href)]"
    ):
        assert (folder / f"figures/{name.removeprefix('figure-')}.pdf").as_uri() in files
        assert any(file.endswith(".csv") for file in files)


def test_an_export_is_linked_if_it_exists_and_else_explained(opened):
    files = opened(compare_report, DESK).locator("#files")
    assert files.locator("a[href='results.xlsx']").count() == 1
    assert "--format xlsx" not in files.inner_text()
    assert "tsclab export . --format latex" in files.inner_text()


@both_reports
def test_tables_print_whole(opened, report):
    page = opened(report, PAPER, "print")
    printed = "[...e.querySelectorAll('td')].filter(td => td.checkVisibility())"
    edges = f"{printed}.map(td => td.getBoundingClientRect().left + td.scrollWidth)"
    texts = f"{printed}.map(td => td.textContent)"
    on_screen = "[...e.querySelectorAll('.scroll td')].map(td => td.textContent)"
    for name, rights, shown, wanted in each(
        page, "[id^=table-]", f"[e.id, {edges}, {texts}, {on_screen}]"
    ):
        assert set(shown) == set(wanted), name
        assert max(rights, default=0) < PAPER["width"] + 1, name
    assert not any(each(page, ".scroll", "e.scrollHeight > e.clientHeight + 1"))
    assert page.evaluate("document.documentElement.scrollWidth") <= PAPER["width"]


@both_reports
def test_a_phone_shows_all_text_at_a_readable_size(opened, report):
    page = opened(report, PHONE)
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for name, scale in each(page, "figure img", "[e.alt, e.width / e.naturalWidth]"):
        assert scale * DPI * STYLE["font.size"] / 72 >= 9.9, name
    cue = "e.previousElementSibling.checkVisibility() && e.previousElementSibling.innerText"
    boxes = each(page, ".scroll", f"[e.scrollWidth > e.clientWidth + 1, {cue}]")
    assert any(is_wide for is_wide, _ in boxes)
    assert all(is_wide == ("Scroll" in str(text)) for is_wide, text in boxes)
    assert not any(each(page, ".scroll", "e.scrollHeight > e.clientHeight + 1"))


@both_reports
@pytest.mark.parametrize("viewport", [DESK, PHONE])
def test_the_contents_are_always_within_reach(opened, report, viewport):
    page = opened(report, viewport)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    top, bottom = each(page, "nav", "['top', 'bottom'].map(s => e.getBoundingClientRect()[s])")[0]
    assert 0 <= top < bottom <= viewport["height"]


def test_the_first_screen_has_the_answer_and_one_picture(opened):
    page = opened(compare_report, DESK)
    bottoms = each(page, ".findings, header img", "e.getBoundingClientRect().bottom")
    assert len(bottoms) == 2
    assert max(bottoms) <= DESK["height"]


@pytest.mark.parametrize("source", ["wheel", "finger"])
def test_the_page_scrolls_over_a_scene(opened, source):
    page = opened(study_report, PHONE)
    page.locator(".scene").first.evaluate("scene => scene.scrollIntoView({block: 'center'})")
    before, session = page.evaluate("scrollY"), page.context.new_cdp_session(page)
    if source == "wheel":
        page.mouse.move(195, 422)
        page.mouse.wheel(0, 120)
    else:
        for kind, y in {"touchStart": [480], "touchMove": [440, 400, 360], "touchEnd": [0]}.items():
            for each_y in y:
                points = [{"x": 195, "y": each_y}] * (kind != "touchEnd")
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function(f"scrollY > {before + 60}", timeout=10_000)


def test_a_scene_shows_the_chosen_model_and_can_be_reset(opened):
    page = opened(study_report, DESK)
    box = page.locator(".rotatable").first
    scene, eye = box.locator(".scene"), "scene => scene.layout.scene.camera.eye"
    box.locator("select").select_option(label=NAMES[2])
    points = pd.read_csv(study_report().parent / "tables/surfaces_accuracy.csv")
    guessed = points[points["model"] == NAMES[2]].sort_values(["classes", "noise"])["accuracy"]
    assert scene.evaluate("s => s.data[0].z.flat()") == pytest.approx(list(guessed), abs=1e-4)
    drawn = [name for name in figures(Analysis(odd_run())) if name.startswith("surfaces")]
    assert page.locator(".scene .gl-container canvas").count() == len(drawn) == 2
    box.get_by_role("button").click()
    first = scene.evaluate(eye)
    box.get_by_role("slider").fill("90")
    assert scene.evaluate(eye) != pytest.approx(first)
    box.get_by_role("button").click()
    assert scene.evaluate(eye) == pytest.approx(first)
