"""Joins the three protocols into one web application, with one way of saying what went wrong."""

from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment, PackageLoader
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from ape_engine.errors import ApeError
from ape_plugins import api, libre_translate, opus_cat
from ape_plugins.guard import Guard
from ape_plugins.service import NotFound, Service, log
from ape_plugins.upstreams import UpstreamError

_PAGES = Environment(loader=PackageLoader("ape_resources"), autoescape=True)


def application(service: Service, token: str) -> ASGIApp:
    # FastAPI's own page loads its script from another site.
    app = FastAPI(title="APE Desk", version=version("ape-desk"), docs_url=None, redoc_url=None)
    app.state.service = service
    for router in (api.router, opus_cat.router, libre_translate.router):
        app.include_router(router)
    for kind in (ApeError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)

    @app.get("/", include_in_schema=False)
    @app.get("/docs", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(_PAGES.get_template("api.html").render(app.openapi()))

    return Guard(app, token)


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, UpstreamError):
        return JSONResponse(
            {"error": str(error)},
            error.status,
            {"Retry-After": error.retry_after} if error.retry_after else None,
        )
    if isinstance(error, ApeError):
        return JSONResponse({"error": str(error)}, 404 if isinstance(error, NotFound) else 400)
    if isinstance(error, HTTPException):
        return JSONResponse({"error": f"{error.detail}. /docs lists the calls."}, error.status_code)
    if isinstance(error, RequestValidationError):
        faults = dict.fromkeys(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:5])
        return JSONResponse({"error": "; ".join(faults)}, 422)
    log.error("A request failed: %s", type(error).__name__)
    return JSONResponse({"error": f"APE Desk met a fault of its own ({type(error).__name__})."}, 500)
