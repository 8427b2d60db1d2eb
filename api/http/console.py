"""Serves the console, which the package's build compiles. Its files hold no data, and so need no token."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

STATIC = Path(__file__).parents[1] / "static"

# No script but our own files can run, so a document's text cannot become one. Libraries set styles inline.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; font-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def routes() -> list[BaseRoute]:
    """Every view's URL gives the one page."""
    assets = StaticFiles(directory=STATIC / "console" / "assets", check_dir=False)
    pages = [Route(path, _page) for path in ("/", "/access", "/c/{view:path}")]
    return [*pages, Mount("/assets", assets)] if _is_built() else [*pages]


def _is_built() -> bool:
    return (STATIC / "console" / "index.html").is_file()


async def _page(request: Request) -> Response:
    return FileResponse(
        STATIC / ("console/index.html" if _is_built() else "no-console.html"), headers=_HEADERS
    )
