"""What every request must pass before it is routed, so that no web page can read or poison a profile."""

import hmac
import json
import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 32 << 20
_MOST_UNTRUSTED = 1 << 20  # of a body, in which a token is sought
_LOOPBACK = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?", re.IGNORECASE)
_PROFILE = re.compile(r"/p/([^/]+)(/.*)")
_TOKEN_FIELDS = "tokencode", "api_key"  # OPUS-CAT's and LibreTranslate's


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Guard:
    """It also takes a profile's name off the front of the path: `/p/acme/translate`."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            self._check_sender(headers)
            is_trusted = not self._token or self._has_token(headers, scope["query_string"])
            body = await _body(headers, receive, MOST_BYTES if is_trusted else _MOST_UNTRUSTED)
            if not is_trusted and not self._has_token(headers, body):
                raise Refusal(
                    401, "This server needs its token, as a bearer token, `api_key` or `tokenCode`."
                )
        except Refusal as refusal:
            await JSONResponse({"error": str(refusal)}, refusal.status, {"Connection": "close"})(
                scope, receive, send
            )
            return
        named = _PROFILE.fullmatch(scope["path"])
        profile, path = named.groups() if named else ("", scope["path"])
        messages: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return messages.pop() if messages else await receive()

        # OPUS-CAT's paths ignore letter case, and ours are all in small letters.
        await self._app({**scope, "path": path.lower().rstrip("/") or "/", "profile": profile}, replay, send)

    def _check_sender(self, headers: Headers) -> None:
        """A name other than ours means that a page has pointed its own at this machine."""
        host = headers.get("host", "")
        if not self._token and not _LOOPBACK.fullmatch(host):
            raise Refusal(403, "This server answers only as localhost.")
        pages = (headers[name] for name in ("origin", "referer") if name in headers)
        is_foreign = any(_authority(page) != host.lower() for page in pages)
        if is_foreign or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise Refusal(403, "This server does not answer other web pages.")

    def _has_token(self, headers: Headers, fields: bytes) -> bool:
        given: list[tuple[str, object]] = list(parse_qsl(fields.decode(errors="replace")))
        with suppress(ValueError, AttributeError, RecursionError):
            given += json.loads(fields).items()
        offers = [str(value) for name, value in given if name.lower() in _TOKEN_FIELDS]
        offers.append(headers.get("authorization", "").removeprefix("Bearer "))
        return any(
            hmac.compare_digest(each.encode(errors="replace"), self._token.encode()) for each in offers
        )


def _authority(url: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(url).netloc.lower() or None
    return None


async def _body(headers: Headers, receive: Receive, most: int) -> bytes:
    too_large = Refusal(413, f"A request may hold {most >> 20} MB. Send it in parts.")
    if int(headers.get("content-length", "0")) > most:
        raise too_large
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] != "http.request":
            raise Refusal(400, "The request was cut short.")
        body += message["body"]
        if len(body) > most:
            raise too_large
        if not message.get("more_body"):
            return bytes(body)
