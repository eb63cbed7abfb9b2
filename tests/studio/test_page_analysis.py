"""Analysis, review and Explain."""

import re
import time

import pytest
from playwright.sync_api import expect

TREE = "tree max(min(max(3, 5), max(6, 9)), min(max(1, 2), max(7, 8)))\n"


def arrows(hands, kind=""):
    return hands[f"#arrows g{kind}"].evaluate_all("all => all.map(g => g.dataset.move)")


def test_the_undominated_moves_are_all_shown(hands):
    settings = "engine.depth=4&engine.eval=material_and_mobility&engine.domain=lattice"
    hands.open("checkers", "w", moves="11-15 23-19 8-11 22-17", more=f"{settings}&engine.time=30")
    hands.press("Analyse")
    expect(hands["#about"]).to_contain_text("depth 4 · 2 undominated")
    assert sorted(arrows(hands, ".best")) == ["10-14", "9-14"]
    assert {line.split()[0] for line in hands.texts("#lines span")} == {"10-14", "9-14"}
    hands.press("Explain")
    heading = hands.page.frame_locator("iframe").locator("[data-heading]")
    expect(heading).to_contain_text("9-14")
    expect(heading).to_contain_text("10-14")


def test_the_best_lines_are_of_the_position_on_the_board(hands):
    mate = "6k1/5ppp/8/8/8/8/5PPP/R5K1 w"
    hands.open("chess", "b", position=mate, more="engine.depth=6&engine.time=30")
    hands.press("Analyse")
    expect(hands["#about"]).not_to_be_empty()
    expect(hands["#lines li:nth-child(2) span"]).to_have_text(re.compile(r"(\S+ ){5}"))
    assert hands.text("#value") == "White wins in 1" and arrows(hands, ".best") == ["a1a8"]
    assert len(arrows(hands)) == 3
    hands["#lines button"].first.click()
    hands.settle()
    assert hands.status.startswith("White wins") and not arrows(hands) and not hands.text("#lines")


def test_a_review_finds_the_move_that_lost(hands):
    hands.open("tictactoe", "o", moves="b2 b1 a1 c3 a3", more="engine.time=30")
    hands.press("Review")
    expect(hands["#graph polyline"]).to_have_attribute("points", re.compile(r"(\S+ ){5}"))
    (fault,) = hands.texts("#faults li")
    assert fault.startswith("1. b1: blunder") and hands.texts("#moves .blunder") == ["b1"]
    hands["#graph .column"].nth(1).click()
    hands.settle()
    assert hands.position == ".../.x./... o"


@pytest.mark.thorough
def test_explain_opens_thirty_times(hands):
    for _ in range(30):
        hands["#explain"].click()
        expect(hands.page.frame_locator("iframe").locator("svg").first).to_be_visible()
        hands["#close"].click()
    assert hands["iframe"].count() == 0


def test_a_tree_is_explained_to_its_leaves_whatever_the_depth(hands, race):
    race.write_text(TREE)
    hands.open(race, "min", more="engine.depth=2")
    hands.press("Explain")
    leaves = hands.page.frame_locator("iframe").locator("[data-kind=leaf]")
    expect(leaves).to_have_text(list("35691278"))


def test_a_search_is_stepped_through_as_on_a_projector(hands):
    hands.open("tictactoe", "o", more="engine.depth=3")
    hands.press("Explain")
    frame = hands.page.frame_locator("iframe")
    expect(frame.locator("#fit")).not_to_be_checked()
    expect(hands["iframe"]).to_be_focused()
    assert frame.locator("[data-node] text").first.bounding_box()["height"] >= 13
    assert frame.locator("[data-heading] text").first.is_hidden()
    hands.page.keyboard.press("End")
    expect(frame.locator("[data-heading] text").first).to_be_visible()
    # Chromium never acknowledges a key's release that is sent to a frame as it is removed.
    hands.page.keyboard.down("Escape")
    expect(hands["dialog"]).to_be_hidden()
    hands.page.keyboard.up("Escape")


def test_a_slow_explanation_shows_that_it_works_and_can_be_stopped(hands, served):
    running = served.server._studio._running
    hands.open("chess", "b", more="engine.depth=30&engine.time=30")
    hands.press("Explain")
    expect(hands["#explained .working"]).to_be_visible()
    while not running:
        time.sleep(0.01)
    (stop,) = running
    hands.press("Stop")
    deadline = time.monotonic() + 15  # Well short of the search's own limit.
    while not stop and time.monotonic() < deadline:
        time.sleep(0.01)
    assert stop and hands["dialog"].is_hidden()
