"""A real studio on a free loopback port, and a browser's hands on its page."""

import threading
from contextlib import contextmanager

import attrs

from plyforge.studio.server import Server, listen
from plyforge.studio.shelf import Shelf


@contextmanager
def serving(*files, backend="native"):
    server = Server(Shelf.of(map(str, files), backend))
    with listen(0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield "http://{}:{}".format(*listener.getsockname())
        finally:
            server.should_exit = True
            thread.join()


@attrs.frozen
class Hands:
    page: object

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def choose(self, selector, **option):
        self.page.select_option(selector, **option)
        self.settle()

    def open(self, game, *people, position=None):
        self.choose("#game", value=str(game))
        for seat in people:
            self.choose(f"#seat-{seat}", label="person")
        if position:
            self.page.fill("#start", position)
            self.press("New game")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def click(self, *places):
        """A cell's name, or the seat and the index of a variable's element."""
        for place in places:
            selector = (
                f'[data-cell="{place}"]'
                if isinstance(place, str)
                else '[data-seat="{}"][data-index="{}"]'.format(*place)
            )
            self.page.locator(f"#drawing {selector}").click()
            self.settle()

    def marked(self):
        marks = self.page.locator("#marks button").evaluate_all("m => m.map(e => e.dataset.place)")
        return {mark.rpartition(":")[2] for mark in marks}

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    @property
    def moves(self):
        return self.texts("#moves button")

    @property
    def position(self):
        return self.page.inner_text("#position")
