"""The report of a made-up walk of 20 minutes, in a real browser."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from scenes import motion
from telling import SIGHTLESS, STRAIGHT_ON, hazard, table

from sov_seg import Config
from sov_seg.core.classes import ClassSet, LabelClass
from sov_seg.core.conditions import Condition
from sov_seg.events.announcer import Announcer
from sov_seg.hazards.results import Kind
from sov_seg.report.folder import RunFolder
from sov_seg.report.writer import RunWriter

BROWSER = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs chromium or google-chrome on PATH")

MARKUP = '"><img src=x onerror=alert(1)></script>'
SECONDS, RATE_HZ = 1200, 5
DARK_S, STALL_S = (600, 604), (900, 906)


def shade(t):
    """The grey of the picture tells the time."""
    return 20 + 20 * (int(t) % 11)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A hazard every six seconds."""
    path = tmp_path_factory.mktemp("a walk #1")
    classes = ClassSet.load()
    classes = replace(classes, classes=(*classes.classes, LabelClass(11, MARKUP, (0, 0, 0), ())))
    announcer = Announcer(classes)
    with RunFolder(path) as folder:
        writer = RunWriter(folder, MARKUP, Config(), None)
        for index in range(SECONDS * RATE_HZ):
            t, stamp_ns = index / RATE_HZ, index * 10**9 // RATE_HZ
            if STALL_S[0] < t < STALL_S[1]:
                continue
            key, since_s = divmod(t, 6)
            row = hazard(5.2 - 1.2 * since_s, 0, Kind(key % len(Kind) + 1), key, 11)
            frame = table([row] if 1 <= since_s < 3.5 else []), STRAIGHT_ON, {}
            if DARK_S[0] <= t < DARK_S[1]:
                frame = table([]), SIGHTLESS, {Condition.DARK: "the picture is black"}
            name = writer.add_frame(f"#{index}?", stamp_ns, *frame)
            for event in announcer.process(stamp_ns, motion(1.2 * t), *frame):
                writer.add_event(event)
            writer.add_picture(name, np.full((48, 96, 3), shade(t), np.uint8))
        writer.finish([])
    return path


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # Only so that the test may read the pixels of a local file.
        yield playwright.chromium.launch(
            executable_path=BROWSER, args=["--allow-file-access-from-files"]
        )


@pytest.fixture
def page(browser, out):
    """It must raise no error and no dialogue, and ask for nothing outside its folder."""
    page, faults, asked = browser.new_page(), [], []
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: asked.append(request.url))
    page.goto((out / "report.html").as_uri())
    page.wait_for_function("byId('video').readyState >= 2")
    yield page
    page.close()
    assert not faults
    assert all(url.startswith((out.as_uri(), "data:")) for url in asked)


def position_s(page):
    page.wait_for_function("!video.seeking && video.readyState >= 2")
    return page.evaluate("video.currentTime")


def expect_shade(page, element, t):
    page.wait_for_function(
        """([id, grey]) => {
            const canvas = new OffscreenCanvas(1, 1).getContext("2d");
            canvas.drawImage(byId(id), 0, 0, 1, 1);
            return Math.abs(canvas.getImageData(0, 0, 1, 1).data[1] - grey) < 8;
        }""",
        arg=[element, shade(t)],
    )


def test_it_opens_with_a_video_that_plays_with_sound(page):
    expect(page.locator("video")).to_be_in_viewport(ratio=1)
    assert page.evaluate("video.duration") == pytest.approx(SECONDS, abs=1)
    page.locator("video").press("Space")
    page.wait_for_function("video.currentTime > 0.3 && video.webkitAudioDecodedByteCount > 0")


def test_an_event_seeks_the_video_and_shows_its_picture_and_reason(page):
    page.get_by_role("button", name="19 min 25.0 s new: stairs down, ahead, 4 metres").click()
    assert position_s(page) == pytest.approx(1165, abs=0.01)
    for element in ("video", "picture"):
        expect_shade(page, element, 1165)
    expect(page.get_by_role("status")).to_contain_text("Reason: it is in the wearer's path")
    page.get_by_role("button", name="Play from 2 seconds before").click()
    page.wait_for_function("video.currentTime > 1163.1 && video.currentTime < 1165")


def test_the_blind_spells_are_reached_by_the_keyboard_alone(page):
    page.get_by_label("Show").focus()
    for key in ("b", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(
        "blind, dark, for 4.8 s. Reason: the picture is black"
    )
    assert position_s(page) == pytest.approx(DARK_S[0], abs=0.01)
    for key in ("End", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("blind, no frames, for 6.")
    assert position_s(page) == pytest.approx(STALL_S[0] + 0.45, abs=0.01)
    expect_shade(page, "picture", STALL_S[0])


def test_hundreds_of_events_are_one_tab_stop(page):
    assert page.locator("#events button").count() > 500
    page.get_by_label("Show").focus()
    for key in ("Tab", "PageDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#events button").nth(9)).to_have_attribute("aria-current", "true")
    page.keyboard.press("Tab")
    expect(page.locator("#play")).to_be_focused()


def test_the_timeline_is_in_seconds_and_seeks(page):
    slider = page.get_by_role("slider", name="seconds")
    for key in ("PageUp", "PageUp", "ArrowLeft"):
        slider.press(key)
    assert position_s(page) == pytest.approx(119, abs=0.1)
    expect(slider).to_have_attribute("aria-valuetext", "119.0 seconds")
    page.get_by_role("row", name="blind 2 times, for 11.").get_by_role("img").click()
    assert position_s(page) == pytest.approx(SECONDS / 2, abs=3)


def test_a_class_name_stays_text(page):
    page.locator("#events button").first.click()
    expect(page.get_by_role("status")).to_contain_text(f"{MARKUP}, ahead")
    assert MARKUP in page.evaluate("video.textTracks[0].cues[0].getCueAsHTML().textContent")
    assert not page.locator("img[src=x]").count()


def test_axe_finds_nothing_in_a_screen_readers_way(page):
    page.get_by_label("Show").select_option("blind")
    page.locator("#events button:visible").first.click()
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
