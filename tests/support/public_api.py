"""Everything that a program may rely on, one line for each. Run this file to print it."""

import dataclasses
import enum
import inspect
from importlib import import_module

from fastapi import FastAPI
from typer.main import get_command

from prooflisten.settings import Settings
from prooflisten_cli.main import app
from prooflisten_cli.review.api import router


def public_api():
    server = FastAPI()
    server.include_router(router)
    lines = [*_flags("prooflisten", get_command(app)), *_settings("setting ", Settings)]
    for path, methods in server.openapi()["paths"].items():
        for method, operation in methods.items():
            lines += [f"{method} {path}", *(f"{method} {path} {p['name']}" for p in operation.get("parameters", []))]
    for module in map(import_module, ["prooflisten", "prooflisten_workers"]):
        for name in module.__all__:
            lines += _names(f"{module.__name__}.{name}", getattr(module, name))
    return sorted(set(lines))


def _flags(name, command):
    yield name
    yield from (f"{name} {flag}" for option in command.params for flag in option.opts if flag.startswith("-"))
    for word, below in getattr(command, "commands", {}).items():
        yield from _flags(f"{name} {word}", below)


def _settings(prefix, section):
    for name, field in section.model_fields.items():
        yield prefix + name
        if hasattr(field.annotation, "model_fields"):
            yield from _settings(f"{prefix}{name}.", field.annotation)


def _names(name, value):
    yield name
    if isinstance(value, enum.EnumType):
        yield from (f"{name}.{member.name} = {member.value}" for member in value)
    elif inspect.isclass(value):
        if dataclasses.is_dataclass(value):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(value))
        for member, inner in vars(value).items():
            if not member.startswith("_") or (member == "__init__" and "SubmittedBatch" not in name):  # never built
                yield from _names(f"{name}.{member}", getattr(inner, "__func__", inner))
    elif inspect.isfunction(value):
        for place, parameter in enumerate(inspect.signature(value).parameters.values()):
            yield f"{name}({parameter.name})"
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                yield f"{name}({parameter.name} at {place})"


if __name__ == "__main__":
    print(*public_api(), sep="\n")
