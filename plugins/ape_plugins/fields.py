"""The fields of a request in another tool's protocol, which may come in the URL, as a form or as JSON."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Depends, Request

from ape_engine.errors import ApeError
from ape_plugins.service import Service

BODY = ""  # the name of a JSON body that is no object


class Fields:
    """Their names ignore letter case."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = {name.lower(): value for name, value in values.items()}

    def value(self, name: str) -> Any:
        return self._values.get(name.lower())

    def text(self, *names: str) -> str:
        """The first of these that is given."""
        value = next((value for value in map(self.value, names) if value is not None), "")
        return whole_text(value, names[0])

    def listed(self, name: str) -> list[Any]:
        value = self.value(name) or []
        if not isinstance(value, list):
            raise ApeError(f"{name or 'The body'} must be a JSON list.")
        return value


def whole_text(value: object, name: str) -> str:
    if not isinstance(value, str) or value.encode(errors="ignore").decode() != value:
        raise ApeError(f"{name} must be Unicode text.")
    return value


async def _fields(request: Request) -> Fields:
    values: dict[str, Any] = dict(request.query_params)
    if "json" not in request.headers.get("content-type", "").lower():
        return Fields(values | dict(await request.form(max_files=0)))
    try:
        body = json.loads(await request.body() or "{}")
    except (ValueError, RecursionError) as error:
        raise ApeError("The body is not sound JSON.") from error
    return Fields(values | (body if isinstance(body, dict) else {BODY: body}))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _profile(request: Request) -> str:
    return str(request.scope["profile"])


Given = Annotated[Fields, Depends(_fields)]
Served = Annotated[Service, Depends(_service)]
PathProfile = Annotated[str, Depends(_profile)]
