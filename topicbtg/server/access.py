"""Who may use the server, and what browsers may do with its pages."""

from hmac import compare_digest
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request, params
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topicbtg.server.failures import failure

_NOTHING_FROM_OUTSIDE = (
    b"default-src 'none'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
    b"frame-ancestors 'none'; "
)
# With trusted types the browser itself refuses to read a string as HTML.
_OUR_POLICY = (
    _NOTHING_FROM_OUTSIDE + b"script-src 'self'; style-src 'self'; require-trusted-types-for 'script'"
)
_SWAGGER_POLICY = (
    _NOTHING_FROM_OUTSIDE + b"script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
)
_BROWSER_RULES = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    # Otherwise a browser may run the old script against an upgraded server.
    (b"cache-control", b"no-cache"),
]


_BEARER = HTTPBearer(auto_error=False)


async def bearer_key(request: Request) -> str:
    given = await _BEARER(request)
    return given.credentials if given else ""


def offer_bearer() -> params.Depends:
    """A dependency that only makes the OpenAPI page send the key, for routes that also take it as a field."""
    return params.Depends(_BEARER)


def is_admitted(given: str, key: str | None) -> bool:
    return key is None or compare_digest(given.encode(), key.encode())


def require_bearer(key: str) -> params.Depends:
    """A dependency for routes, which also gives the OpenAPI page a field for the key."""

    async def check(given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> None:
        if not is_admitted(given.credentials if given else "", key):
            raise HTTPException(
                401,
                "The API key is missing or wrong. Send it in the header `Authorization: Bearer KEY`.",
                {"WWW-Authenticate": "Bearer"},
            )

    return params.Depends(check)


class BrowserRules:
    """Adds a content security policy and related headers to every answer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        policy = _SWAGGER_POLICY if scope["path"] == "/docs" else _OUR_POLICY

        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [
                    *message["headers"],
                    (b"content-security-policy", policy),
                    *_BROWSER_RULES,
                ]
            await send(message)

        await self._app(scope, receive, send_with_rules)


class LocalOnly:
    """Refuses requests from other sites, on a server that has no key.

    Any web page can post to loopback (cross-site request forgery), and can read the answer by pointing its own
    host name there (DNS rebinding).
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "localhost"), headers.get("origin")
        app = self._app
        if not _names_loopback(host):
            app = failure(403, f"The Host is {host!r}. Use localhost, or start the server with an API key.")
        elif origin not in (None, f"http://{host}", f"https://{host}"):
            app = failure(403, f"Pages from {origin!r} are served only if the server has an API key.")
        await app(scope, receive, send)


def _names_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
