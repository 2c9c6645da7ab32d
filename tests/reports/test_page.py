"""The HTML page, in Chromium."""

import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page, sync_playwright

Run = Callable[..., Path]


@pytest.fixture(scope="module")
def page() -> Iterator[Page]:
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1200, "height": 800})


def show(page: Page, report: Path) -> None:
    """Opens the page, which must ask for nothing else, and fit the window's width."""
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert requests == [report.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_finding_shows_its_source_line_and_text_stays_text(page: Page, run: Run, text: str) -> None:
    show(page, run("small.html", "--check=all", f"--test={text}", "./scenes", "overrun", "leak"))
    assert page.locator("img, script").count() == 0
    assert page.locator("h1 code").inner_text() == text
    assert page.locator(".kind").all_inner_texts() == ["out-of-bounds", "leak"]
    assert page.locator(".place").first.inner_text().startswith(f"{text}/scenes.c:")
    assert "/* overrun */" in page.locator(".source .it:visible").first.inner_text()


def test_the_peak_is_marked_and_broken_down(page: Page, run: Run) -> None:
    show(page, run("train.html", "--check=all", "./scenes", "train", status=0, steps=3))
    # 8 weights of 6 MiB, 200 activations of 128 KiB, a gradient, and what two steps have kept.
    rows = [re.split(r"\s*\t\s*", row)[1:3] for row in page.locator(".sites tbody tr").all_inner_texts()]
    assert rows == [["48 MiB", "8"], ["25 MiB", "200"], ["4 MiB", "1"], ["2 MiB", "2"]]
    assert (page.locator(".peak text").text_content() or "").startswith("peak 79 MiB")
    mark, area = page.locator(".peak circle").bounding_box(), page.locator(".plot .areas").bounding_box()
    assert mark and area and abs(mark["y"] + mark["height"] / 2 - area["y"]) < 2
    assert "stream 1: 600 tasks" in page.locator(".stream summary").inner_text()


@pytest.mark.parametrize(("ranks", "steps"), [(64, 4), (1, 250)])
def test_100000_allocations_stay_small_and_legible(page: Page, run: Run, ranks: int, steps: int) -> None:
    report = run("large.html", "--check=all", f"-n{ranks}", "./scenes", "train", "overrun", steps=steps)
    assert report.stat().st_size < 5_000_000
    show(page, report)
    assert page.locator(".finding").count() == 1
    assert page.locator(".device").count() == ranks
    assert page.evaluate("document.documentElement.scrollHeight") < 2400
    assert f"rank {ranks - 1}" in page.locator(".device:visible h3").inner_text()
    if ranks > 1:
        page.locator("nav a").nth(9).click()
        assert page.locator(".device:visible h3").inner_text().startswith("server 1, device 1, rank 9")
