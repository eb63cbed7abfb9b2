"""The studio as a person uses it, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.studio import Hands

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def tab():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1280, "height": 800})
        browser.close()


@pytest.fixture
def hands(tab, address):
    """Afterwards, no script has failed and nothing was asked of another site."""
    faults, asked = [], []
    listeners = {"pageerror": lambda e: faults.append(e), "request": lambda r: asked.append(r.url)}
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_default_timeout(60_000)
    tab.goto(f"{address}/#nim")
    (hands := Hands(tab)).settle()
    yield hands
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.goto("about:blank")
    assert faults == []
    assert all(url.startswith(address) for url in asked)


def test_a_whole_game_of_connect_four(hands):
    hands.open("connect4", 1)
    assert hands.marked() == {f"{file}1" for file in "abcdefg"}
    hands.click("d1", "c1", "d6", "c5", "d3", "c3", "d4")  # Any cell of a column will do.
    assert hands.moves == list("4343434")
    assert hands.texts("#status") == ["x wins"] and hands.marked() == set()

    hands.press("Step back")
    assert hands.texts("#status") == ["x to move"]
    hands.press("Step forth")
    assert hands.texts("#status") == ["x wins"]
    hands.press("To the start")
    hands.click("a1")
    assert hands.moves == ["1"]


def test_the_engine_replies_and_waits_while_the_past_is_shown(hands):
    hands.open("connect4")
    hands.choose("#time", value="0.1")
    hands.click("d1")
    expect(hands.page.locator("#moves button")).to_have_count(2)
    hands.press("Step back")
    assert hands.texts("#status") == ["o to move"] and len(hands.moves) == 2


def test_a_multiple_jump(hands):
    hands.open("checkers", 1, position="8/8/8/8/8/2B5/3w1w2/6w1 b")
    assert hands.marked() == {"22"}
    hands.click("22", "31")
    assert hands.marked() == {"24"} and hands.moves == []
    hands.keys("Escape")
    assert hands.marked() == {"22"}
    hands.click("22", "31", "24")
    assert hands.moves == ["22x31x24"]


def test_a_promotion_and_castling(hands):
    hands.open("chess", 1, position="4k2r/P7/8/8/8/8/8/4K3 w k")
    hands.click("e1", "a7")
    assert hands.marked() == {"a8"}
    hands.click("a8")
    assert sorted(hands.texts("#choices button")) == ["bishop", "knight", "queen", "rook"]
    hands.press("knight")
    hands.click("e8", "g8")
    assert hands.moves == ["a7a8n", "e8g8"]
    assert hands.position.startswith("N4rk1/8/")


def test_a_backgammon_turn(hands):
    hands.open("backgammon", 1)
    expect(hands.page.locator("#status")).to_have_text("x to move")  # The dice roll themselves.
    hands.open("backgammon", "chance")
    hands.press("New game")
    hands.press("3-1")
    assert hands.marked() == {"24", "13", "8", "6"}
    hands.click((0, 8))
    assert hands.marked() == {"5", "7"}
    hands.click((0, 5), (0, 6), (0, 5))
    assert hands.moves == ["3-1", "8/5,6/5"]
    assert hands.position.startswith("0,0,0,0,0,2,4,0,2,")


def test_an_edit_with_a_mistake_and_its_repair(hands, race):
    hands.open(race, 1)
    hands.press("2")
    rules = race.read_text()
    race.write_text(rules.replace("total += n", "totl += n"))
    problem = hands.page.locator("#problem")
    expect(problem).to_contain_text("race.ply:7:5")
    assert hands.texts("#problem .wrong") == ["    totl += n"]

    race.write_text(rules.replace('"Race"', '"Mended"'))
    expect(hands.page.locator("#title")).to_have_text("Mended")
    expect(problem).to_be_hidden()
    hands.press("2")
    assert hands.moves == ["2", "2"] and hands.texts("#status") == ["bob wins"]


def test_markup_in_names_is_shown_as_text(hands, race):
    title, move = "<img src=x onerror=alert(1)>", "<b>&amp;1</b>"
    race.write_text(race.read_text().replace("Race", title).replace("{n}", "<b>&amp;{n}</b>"))
    hands.open(race, 1)
    hands.press(move)
    assert hands.texts("#title") == [title] and hands.moves == [move]
    hands.press("Analyse")
    expect(hands.page.locator("#depths")).to_contain_text("<b>&amp;")
    race.write_text(f"{title}\n")
    expect(hands.page.locator("#problem .wrong")).to_have_text(title)
    assert hands.page.locator("img, b").count() == 0


def test_parameters_and_the_keyboard(hands):
    hands.open("tictactoe", 1)
    hands.page.get_by_label("files").fill("3,5")
    hands.keys("Enter")
    assert "files" in hands.texts("#problem")[0]
    hands.page.get_by_label("files").fill("4")
    hands.keys("Enter", "Escape")
    assert len(hands.marked()) == 12
    hands.keys("b", "ArrowRight", "ArrowUp", "Enter", "Enter", "m")
    hands.page.keyboard.type(" D3, ")
    hands.keys("Enter", "Escape", ",")
    assert hands.moves == ["b2", "a1", "d3"]
    assert hands.position == "..../.x../o... x"


def test_analysis_and_the_explanation(hands):
    hands.press("Analyse")
    expect(hands.page.locator("#about")).to_contain_text("exact")
    assert hands.texts("#depths tbody tr:first-child td")[2].startswith("2")
    hands.press("Explain")
    expect(hands.page.frame_locator("iframe").locator("svg").first).to_be_visible()


def test_a_flipped_board_takes_clicks_and_stays_flipped(hands):
    def a1_is_below_a3():
        a1, a3 = (hands.page.locator(f'#drawing [data-cell="{cell}"]') for cell in ("a1", "a3"))
        return a1.bounding_box()["y"] > a3.bounding_box()["y"]

    hands.open("hexapawn", 1)
    assert a1_is_below_a3()
    hands.keys("f")
    hands.click("a1", "a2")
    assert hands.moves == ["a1-a2"] and not a1_is_below_a3()
    hands.press("Flip the board")
    assert a1_is_below_a3()
