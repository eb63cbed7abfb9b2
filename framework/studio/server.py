"""The studio's routes. Compiling and searching run in threads, so the page is always answered."""

from __future__ import annotations

import asyncio
import json
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import attrs
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    PlainTextResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from plyforge.dsl.errors import PlyforgeError
from plyforge.game import Game
from plyforge.native.core import Stop
from plyforge.studio.answers import (
    Answer,
    about_error,
    about_game,
    about_position,
    about_result,
    explanation_page,
    searcher_for,
)
from plyforge.studio.guard import Guard
from plyforge.studio.requests import MOST_SECONDS, Query, read_query
from plyforge.studio.shelf import Shelf

LOOPBACK, USUAL_PORT = "127.0.0.1", 8000
MOST_BYTES = 256 * 2**10
_SEARCHES_AT_ONCE = 2
_EXPLANATIONS_KEPT = 4
_PAGE = Path(__file__).parent / "page"
# An explanation has a script of its own, so it runs with no access to the studio.
_SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline';"
    " style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)


class TooLargeError(PlyforgeError):
    pass


def _json(answer: Answer, status: int = 200) -> Response:
    return Response(json.dumps(answer), status, media_type="application/json")


async def _query(request: Request) -> Query:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise TooLargeError(f"this request is past the limit of {MOST_BYTES:,} bytes")
    return read_query(bytes(body))


@attrs.define
class Studio:
    shelf: Shelf
    _turns: asyncio.Semaphore = attrs.field(factory=lambda: asyncio.Semaphore(_SEARCHES_AT_ONCE))
    _explanations: dict[str, str] = attrs.field(factory=dict)
    _running: set[Stop] = attrs.field(factory=set)

    def app(self) -> Starlette:
        routes = [
            Route("/", lambda _request: FileResponse(_PAGE / "index.html")),
            Mount("/page", StaticFiles(directory=_PAGE)),
            Route("/api/games", self._games),
            Route("/api/stamp", self._stamp),
            Route("/api/game", partial(self._answer, about_game), methods=["POST"]),
            Route("/api/position", partial(self._answer, about_position), methods=["POST"]),
            Route("/api/search", self._search, methods=["POST"]),
            Route("/api/explain", self._explain, methods=["POST"]),
            Route("/explanation/{token}", self._explanation),
        ]
        handlers = {PlyforgeError: _refusal, ClientDisconnect: _refusal}
        return Starlette(routes=routes, middleware=[Middleware(Guard)], exception_handlers=handlers)

    def stop_searches(self) -> None:
        for stop in list(self._running):
            stop.set()

    @asynccontextmanager
    async def _turn(self, stop: Stop) -> AsyncIterator[None]:
        async with self._turns:
            self._running.add(stop)
            try:
                yield
            finally:
                stop.set()
                self._running.discard(stop)

    async def _games(self, _request: Request) -> Response:
        return _json({"games": list(self.shelf.paths), "most_seconds": MOST_SECONDS})

    def _stamp(self, request: Request) -> Response:
        return _json({"stamp": self.shelf.stamp(request.query_params.get("game", ""))})

    async def _game(self, query: Query) -> Game:
        return await run_in_threadpool(self.shelf.game, query.game, query.parameters)

    async def _answer(self, about: Callable[[Game, Query], Answer], request: Request) -> Response:
        query = await _query(request)
        return _json(await run_in_threadpool(about, await self._game(query), query))

    async def _search(self, request: Request) -> Response:
        """A line of JSON for each interim result. The search ends when the page stops reading."""
        query = await _query(request)
        game, stop = await self._game(query), Stop()
        loop, lines = asyncio.get_running_loop(), asyncio.Queue[Answer | None]()

        def tell(line: Answer | None) -> None:
            loop.call_soon_threadsafe(lines.put_nowait, line)

        def work() -> None:
            try:
                result = searcher_for(game, query).search(
                    game.state(query.position, query.moves),
                    time=query.time,
                    depth=query.depth,
                    seed=query.seed,
                    stop=stop,
                    on_progress=lambda interim: tell(about_result(interim, final=False)),
                )
                tell(about_result(result, final=True))
            except PlyforgeError as error:
                tell(about_error(error))
            finally:
                tell(None)

        async def stream() -> AsyncIterator[str]:
            async with self._turn(stop):
                job = loop.run_in_executor(None, work)
                while line := await lines.get():
                    yield f"{json.dumps(line)}\n"
                await job

        return StreamingResponse(stream(), media_type="application/x-ndjson")

    async def _explain(self, request: Request) -> Response:
        query = await _query(request)
        game, stop = await self._game(query), Stop()
        async with self._turn(stop):
            asyncio.get_running_loop().call_later(query.time, stop.set)
            page = await run_in_threadpool(explanation_page, game, query, stop)
        token = secrets.token_urlsafe()
        kept = [*self._explanations.items(), (token, page)]
        self._explanations = dict(kept[-_EXPLANATIONS_KEPT:])
        return _json({"address": f"/explanation/{token}"})

    async def _explanation(self, request: Request) -> Response:
        if page := self._explanations.get(request.path_params["token"]):
            return HTMLResponse(page, headers={"content-security-policy": _SANDBOX})
        return PlainTextResponse("This explanation is no longer kept; ask for it again.", 404)


async def _refusal(_request: Request, error: Exception) -> Response:
    known = error if isinstance(error, PlyforgeError) else PlyforgeError("the request was cut off")
    return _json(about_error(known), 413 if isinstance(error, TooLargeError) else 400)


def listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(PlyforgeError):
            return listen(USUAL_PORT)
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except (OSError, OverflowError) as error:
        raise PlyforgeError(f"cannot listen on port {port}: {error}") from None


class Server(uvicorn.Server):
    def __init__(self, shelf: Shelf) -> None:
        self._studio = Studio(shelf)
        options = {"lifespan": "off", "ws": "none", "proxy_headers": False, "log_level": "error"}
        super().__init__(uvicorn.Config(self._studio.app(), **options))  # type: ignore[arg-type]

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn waits for open responses, and a search's would last for its whole budget."""
        self._studio.stop_searches()
        await super().shutdown(sockets)
