"""Keeps other sites out: any page open in the browser can send requests to a loopback port."""

from __future__ import annotations

import attrs
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline';"
        " connect-src 'self'; frame-src 'self'; img-src data:; base-uri 'none';"
        " form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


@attrs.frozen
class Guard:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        reason = _objection(Headers(scope=scope), scope["path"])
        answer = PlainTextResponse(reason, 403) if reason else self.app
        await answer(scope, receive, send_with_headers)


def _objection(headers: Headers, path: str) -> str | None:
    host = headers.get("host", "").lower()
    # Any port will do, so that the page also works through a tunnel.
    name, _, port = host.partition(":")
    if name not in ("127.0.0.1", "localhost") or not (port or "0").isdecimal():
        return "The studio answers only to 127.0.0.1 and localhost."
    linked = path == "/" or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    if not linked or headers.get("origin", f"http://{host}") != f"http://{host}":
        return "The studio answers only to its own page."
    return None
