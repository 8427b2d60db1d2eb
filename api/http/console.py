"""Serves the web console's static files, which are compiled when the package is built.

They hold no data, so they are served without a token.
"""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

STATIC = Path(__file__).parents[1] / "static"

# Only the console's own script files may run, so a document's text can never be executed. Inline styles are
# allowed because the UI libraries use them.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; font-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def routes() -> list[BaseRoute]:
    """Return the console's routes. Every view's URL serves the same single-page application."""
    assets = StaticFiles(directory=STATIC / "console" / "assets", check_dir=False)
    pages = [Route(path, _serve_page) for path in ("/", "/access", "/c/{view:path}")]
    return [*pages, Mount("/assets", assets)] if _is_built() else [*pages]


def _is_built() -> bool:
    return (STATIC / "console" / "index.html").is_file()


async def _serve_page(request: Request) -> Response:
    """Serve the console's HTML page or, if the console was not built, a page that says how to build it."""
    return FileResponse(
        STATIC / ("console/index.html" if _is_built() else "no-console.html"), headers=_HEADERS
    )
