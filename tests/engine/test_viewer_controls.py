"""The viewer's keys, animation, turning points, marks and a person's seat, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from botfray import games
from botfray.referee.journal import Journal
from botfray.replays.live import LiveFeed
from botfray.replays.reader import Replay
from botfray.replays.viewing import chunk_json, match_json, standalone_page
from tests.rigs.watching import (
    LAPTOP,
    NARROW_PHONE,
    PHONE,
    RandomMatch,
    assert_fits,
    expect_step,
    resize,
    serious_findings,
    step_of,
)

# Shows the match on a board of three squares in a row. `pieces` and `scores` are by step.
ON_A_SMALL_BOARD = """async ([match, steps, { pieces = {}, motions = {}, scores = {}, moments = {} }]) => {
    const { showReplay } = await import("viewer/viewer.js");
    match.schema[match.observation] = { 1: { name: "step", type: 5 } };
    steps = steps.map((step, at) => ({ ...step, frames: [[255, btoa(String.fromCharCode(8, at))]] }));
    const left = (place) => 100 * "abc".indexOf(place);
    const board = {
        draw: (view, svg) => {
            window.view = view;
            const square = (place) => svg("rect", { "data-place": place, x: left(place), width: 100, height: 100 });
            const piece = (place) => svg("g", { "data-at": place }, svg("circle", { cx: left(place) + 50, cy: 50, r: 9 }));
            return svg("svg", { viewBox: "0 0 300 100" }, [..."abc"].map(square), [...(pieces[view.observation.step] ?? "")].map(piece));
        },
        motions: ({ observation }) => motions[observation.step] ?? [],
        score: ({ step }) => Object.entries(scores).findLast(([from]) => from <= step)?.[1] ?? [0, 0],
        moment: (event, { observation }) => moments[observation.step] ?? null,
        words: ({ before, observation }) => [`Seat 0 goes from ${before?.step} to ${observation.step}.`],
        ending: (view, { ranks, reason }) => [`Seat ${ranks.indexOf(1)} is left after a ${reason}.`],
    };
    const ending = document.getElementById("ending");
    await showReplay(document.getElementById("viewer"), { board, match, ending, loadChunk: () => steps });
}"""  # noqa: E501
# Presses a key, and returns each animation that it starts, as its place and its values.
ANIMATIONS = """(key) => {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const value = (frame) => frame.opacity ?? `${Math.round(parseFloat(frame.translate))}px`;
    return document.getAnimations().map(({ effect }) => [effect.target.dataset.at ?? "gone", ...effect.getKeyframes().map(value)]).sort();
}"""  # noqa: E501
TAKE_A_SEAT = """async ([match, steps]) => {
    const [{ showLive }, board] = await Promise.all([import("viewer/viewer.js"), import("viewer/board.js")]);
    const panel = Object.assign(document.createElement("div"), { id: "panel", innerHTML: "<button>Mine</button>" });
    panel.style.height = "130px";
    panel.firstChild.onclick = () => (window.presses = (window.presses ?? 0) + 1);
    window.shown = [];
    const onShow = ({ isLatest }) => shown.push([parseInt(document.querySelector("output").textContent), isLatest]);
    window.addSteps = showLive(document.getElementById("viewer"), { board, match, seat: 0, panel, onShow });
    addSteps(steps);
}"""  # noqa: E501


@pytest.fixture
def show(page, tmp_path):
    """Opens the local viewer on 60 steps of a game, and returns the match."""

    def open_match(game="tactigonium", step=0, journals=None, names=("ann/a@1", "ann/a@2")):
        setup = games.get(game).setup()
        played = RandomMatch(setup, [names[side] for side in setup.sides])
        played.replay = Replay(played.result.replay)
        path = tmp_path / "replay.html"
        path.write_text(standalone_page(played.replay, journals), encoding="utf-8")
        page.goto(f"{path.as_uri()}#step={step}")
        expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
        return played

    return open_match


def use_small_board(page, played, **script):
    steps = chunk_json(played.replay.chunk(0))
    page.evaluate(ON_A_SMALL_BOARD, [match_json(played.replay), [*map(as_lists, steps)], script])


def as_lists(step):
    return {name: [list(item) for item in items] for name, items in step.items()}


def take_a_seat(page, played, held_back=0):
    """Shows the match as seat 0 plays it. Returns the number of steps shown, and the others."""
    feed = LiveFeed(0)
    for step in played.steps:
        feed.add(step)
    steps = [*map(as_lists, chunk_json(feed.take()))]
    count = len(steps) - held_back
    page.evaluate(TAKE_A_SEAT, [match_json(played.replay), steps[:count]])
    return count, steps[count:]


@pytest.mark.parametrize("game", games.IDS)
def test_board_fits_the_first_screen_with_its_controls_or_with_a_persons_panel(game, page, show):
    played = show(game, step=40)
    for size in (LAPTOP, PHONE, NARROW_PHONE):
        resize(page, size)
        assert_fits(page, ".viewer-board", ".viewer-controls")
    take_a_seat(page, played)
    for size in (LAPTOP, PHONE, NARROW_PHONE):
        resize(page, size)
        assert_fits(page, ".viewer-board", "#panel")
        board, panel = (page.locator(each).bounding_box() for each in (".viewer-board", "#panel"))
        assert (panel["x"] > board["x"] + board["width"]) == (size == LAPTOP)


def test_keys_work_after_a_click_on_any_control(page, show):
    show()
    point_of_view = page.get_by_label("Point of view")
    page.get_by_label("Steps a second").select_option("1")
    for label in ("Step", "Next step", "First step", "Point of view", "Steps a second"):
        control = page.get_by_label(label, exact=True)
        control.click()
        if label in ("Point of view", "Steps a second"):
            page.keyboard.press("Enter")
        expect(control).to_be_focused()
        before = step_of(page)
        for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
        assert (step_of(page), point_of_view.input_value()) == (before + 1, "-2"), label
        for then in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(page.get_by_label(then, exact=True)).to_be_visible()
        assert step_of(page) > before


def test_a_control_that_is_reached_by_tab_keeps_its_own_keys(page, show):
    show(step=5)
    page.get_by_label("Next step").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect_step(page, 60, 60)
    page.get_by_label("Moves").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_label("Point of view")).to_have_value("-1")


def test_pieces_slide_appear_and_fade_unless_motion_is_reduced(page, show):
    pieces = {"0": "ac", "1": "c", "2": "bc"}
    use_small_board(page, show(), pieces=pieces, motions={"1": [{"from": "a", "to": "c"}]})
    capture = [["c", "-200px", "0px"], ["gone", "1", "0"]]
    assert page.evaluate(ANIMATIONS, "ArrowRight") == capture
    expect(page.locator(".viewer-board circle")).to_have_count(1)
    assert page.evaluate(ANIMATIONS, "ArrowRight") == [["b", "0", "1"]]
    assert page.evaluate(ANIMATIONS, "ArrowLeft") == [["gone", "1", "0"]]
    assert page.evaluate(ANIMATIONS, "ArrowLeft") == [["a", "200px", "0px"], ["c", "0", "1"]]
    page.emulate_media(reduced_motion="reduce")
    assert page.evaluate(ANIMATIONS, "ArrowRight") == []
    assert step_of(page) == 1


def test_turning_points_are_few_and_have_labels_and_keys(page, show):
    # The lead at step 30 is too brief to count.
    scores = {"20": [1, 0], "30": [1, 2], "31": [3, 2], "50": [3, 9]}
    moments = {str(step): f"Seat 1 strikes at {step}" for step in range(17, 61)}
    use_small_board(page, show(), scores=scores, moments=moments)
    markers = page.get_by_role("group", name="Turning points").get_by_role("button")
    labels = markers.evaluate_all("all => all.map((each) => each.ariaLabel)")
    assert 5 < len(labels) <= 10
    assert [label for label in labels if "lead" in label] == [
        "Step 20: a@1 takes the lead. a@2 strikes at 20",
        "Step 50: a@2 takes the lead. a@2 strikes at 50",
    ]
    page.get_by_label("Step", exact=True).focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect_step(page, 20, 60)


def test_a_board_gives_the_words_and_the_ending_from_what_its_viewer_may_know(page, show):
    played = show(step=3)
    use_small_board(page, played)
    expect(page.locator(".viewer-now")).to_contain_text("a@1 goes from 2 to 3.")
    expect(page.locator("#ending")).to_have_text("a@1 is left after a forfeit.")
    made = [{"seat": seat, "action": action} for seat, action in played.steps[3].actions.items()]
    for viewer, known in (("-2", made), ("1", made[1:]), ("-1", [])):
        page.get_by_label("Point of view").select_option(viewer)
        assert page.evaluate("view.decisions") == known
    page.keyboard.press("End")
    expect(page.locator(".viewer-now")).to_contain_text("ann/a@1 wins by forfeit. a@1 is left")


def test_marks_and_notes_are_shown_on_the_position_in_which_they_were_made(page, show):
    marks = [
        {"place": "c3", "label": "<b>", "colour": "red"},
        {"place": "a9", "label": "a label that is far too long", "colour": "#ffffff"},
        {"place": 'z"9', "label": "nowhere", "colour": "url(x)"},
    ]
    log = [(31, "<i>printed\n"), (60, "Traceback")]
    marking = Journal(log, notes=[(31, "my plan")], marks=[(31, marks)])
    show(step=30, journals={0: marking, 1: Journal()})
    drawn, journal = page.locator(".viewer-marks"), page.locator(".viewer-journal")
    expect(drawn.locator("text")).to_have_text(["<b>", re.compile("^a la.*…$")])
    outline = drawn.locator("rect").first.bounding_box()
    assert outline == pytest.approx(page.locator("[data-place=c3]").bounding_box(), abs=8)
    assert [" ".join(line.split()) for line in journal.locator("pre").all_text_contents()] == [
        "0 my plan",
        "0 a9: a label that is far too long",
        '0 z"9: nowhere',
        "0 <i>printed",
    ]
    expect(page.locator(".match-log")).to_have_text("<i>printed Traceback")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert serious_findings(page) == []
    page.get_by_label("Show marks").click()
    expect(drawn).to_have_count(0)
    page.get_by_label("Show marks").click()
    expect(drawn).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(drawn).to_have_count(0)
    expect(journal).not_to_contain_text("my plan")
    page.keyboard.press("End")
    expect(journal).to_contain_text("Traceback")


def test_a_seat_is_shown_each_move_of_the_opponent_and_its_panel_keeps_its_keys(page, show):
    page.clock.install()
    count, later = take_a_seat(page, show(), held_back=5)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.evaluate("steps => addSteps(steps)", later)
    page.clock.run_for(2000)
    last = count + 4
    expected = [[step, step in (count - 1, last)] for step in range(count - 1, last + 1)]
    assert page.evaluate("shown") == expected
    assert page.get_by_label("Pause").count() == 0
    page.get_by_role("button", name="Mine").click()
    for key in ("Space", "ArrowLeft"):
        page.keyboard.press(key)
    assert (page.evaluate("presses"), step_of(page)) == (2, last)
    page.get_by_label("Previous step").click()
    page.clock.run_for(2000)
    assert page.evaluate("shown.at(-1)") == [last - 1, False]
    assert page.url.endswith("#step=0")
