"""The page, its files and its examples. None holds a user's data, so none needs a key."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.staticfiles import StaticFiles

from app.web.examples import EXAMPLES, Example
from app.web.policy import PAGE_POLICY, STATIC, headers

router = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=STATIC)


@router.get("/")
async def page(request: Request) -> Response:
    return await static_file("index.html", request)


@router.get("/static/{name}")
async def static_file(name: str, request: Request) -> Response:
    response = await _files.get_response(name, request.scope)
    response.headers.update(headers(PAGE_POLICY, cache="no-cache"))
    return response


@router.get("/examples")
def list_examples() -> list[dict[str, Any]]:
    return [
        {"name": name, "title": found.title, "about": found.about, "a": found.a, "b": found.b}
        for name, found in EXAMPLES.items()
    ]


@router.get("/examples/{name}.csv")
def example_file(name: str) -> Response:
    return Response(_example(name).csv(), media_type="text/csv")


@router.get("/examples/{name}.json")
def example_request(name: str) -> dict[str, Any]:
    return _example(name).inline_request()


def _example(name: str) -> Example:
    if name not in EXAMPLES:
        raise HTTPException(404, f"There is no such example. Choose from {', '.join(EXAMPLES)}.")
    return EXAMPLES[name]
