"""Reads a multipart form, with its files straight to disk.

Starlette's own reader keeps each file open and its first megabyte in memory, which 100,000 clips would not survive.
"""

import asyncio
import io
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any, BinaryIO, ClassVar, TypeVar, get_origin

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, SkipValidation, ValidationError, WithJsonSchema
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect

from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.manuscript.user_file import decoded
from prooflisten_workers.submission.upload import NamedFile

MULTIPART = "multipart/form-data"
LONGEST_VALUE = 1_000_000  # bytes, of a field that is no file
SILENCE_S = 60.0  # then the sender is taken for gone

File = Annotated[NamedFile, SkipValidation, WithJsonSchema({"type": "string", "format": "binary"})]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    FILES: ClassVar[tuple[str, ...]] = ()  # the fields that go to disk

    @classmethod
    def as_request_body(cls) -> Json:
        """For a route's `openapi_extra`. In a form, a field is left out and never null."""
        schema = cls.model_json_schema()
        for field in schema["properties"].values():
            field.update(field.pop("anyOf", [{}])[0])
            if field.get("default") is None:
                field.pop("default", None)
        return {"requestBody": {"required": True, "content": {MULTIPART: {"schema": schema}}}}


AnyForm = TypeVar("AnyForm", bound=Form)


async def read_form(request: Request, form: type[AnyForm], folder: Path, most_files: int = 1) -> AnyForm:
    """A file in `folder` is named after its field. `most_files` is for a field that may be repeated."""
    kind, parameters = parse_options_header(request.headers.get("content-type"))
    if kind.decode("latin-1") != MULTIPART or not parameters.get(b"boundary"):
        raise UsageError(f"send the body as {MULTIPART}, as curl does with -F")
    parts, chunks = _Parts(form, folder, most_files), request.stream()
    try:
        parser = parts.parser(parameters[b"boundary"])
        while chunk := await asyncio.wait_for(anext(chunks, b""), SILENCE_S):
            await run_in_threadpool(parser.write, chunk)
    except FormParserError as error:
        raise UsageError(f"the body is not valid {MULTIPART}") from error
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, "the body stopped coming; send it again") from error
    except OSError as error:
        raise HTTPException(507, f"the server cannot store the upload ({error.strerror}); put that right") from error
    finally:
        parts.close()
    if not parts.is_whole:
        raise UsageError("the body ends before its last boundary; send it again")
    try:
        return form.model_validate(parts.values)
    except ValidationError as error:
        # Without the input, which holds the files' places on the server.
        problems = error.errors(include_url=False, include_input=False, include_context=False)
        raise RequestValidationError([each | {"loc": ("body", *each["loc"])} for each in problems]) from error


class _Parts:
    def __init__(self, form: type[Form], folder: Path, most_files: int) -> None:
        self._form, self._folder, self._most_files = form, folder, most_files
        self.values: dict[str, Any] = defaultdict(list)
        self.is_whole = False
        self._headers = bytearray()
        self._field = ""
        self._file: NamedFile | None = None
        self._content: BinaryIO = io.BytesIO()

    def parser(self, boundary: bytes) -> MultipartParser:
        return MultipartParser(
            boundary,
            {
                "on_part_begin": self._headers.clear,
                "on_header_begin": lambda: self._headers.extend(b"\n"),
                "on_header_field": lambda data, start, end: self._headers.extend(data[start:end].lower()),
                "on_header_value": lambda data, start, end: self._headers.extend(data[start:end]),
                "on_headers_finished": self._begin,
                "on_part_data": self._write,
                "on_part_end": self._end,
                "on_end": lambda: setattr(self, "is_whole", True),
            },
        )

    def close(self) -> None:
        self._content.close()

    def _begin(self) -> None:
        disposition = bytes(self._headers).partition(b"\ncontent-disposition")[2].partition(b"\n")[0]
        _, parameters = parse_options_header(disposition)
        self._field = field = parameters.get(b"name", b"").decode(errors="replace")
        if field not in self._form.model_fields:
            raise UsageError(f"{field[:50]!r} is not a field: use {', '.join(self._form.model_fields)}")
        if not self._is_repeated and field in self.values:
            raise UsageError(f"{field} is given twice: send one")
        place = f"{field}-{len(self.values[field])}" if self._is_repeated else field
        if self._is_repeated and len(self.values[field]) >= self._most_files:
            raise HTTPException(413, f"this is past the limit of {self._most_files:,} files; raise max_batch_files")
        name = parameters.get(b"filename", b"").decode(errors="surrogateescape")
        name = name.replace("%22", '"')  # as browsers and curl write it
        self._file = NamedFile(name, self._folder / place) if field in self._form.FILES else None
        self._content = self._file.path.open("wb") if self._file else io.BytesIO()

    def _write(self, data: bytes, start: int, end: int) -> None:
        self._content.write(data[start:end])
        if not self._file and self._content.tell() > LONGEST_VALUE:
            raise HTTPException(413, f"{self._field} is past the limit of {LONGEST_VALUE:,} bytes; send less")

    def _end(self) -> None:
        with self._content as content:
            if isinstance(content, io.BytesIO):
                self.values[self._field] = decoded(content.getvalue(), Path(self._field)).text
            elif self._file and not (self._file.name or content.tell()):
                pass  # a browser sends this for an input with no file
            elif self._is_repeated:
                self.values[self._field].append(self._file)
            else:
                self.values[self._field] = self._file

    @property
    def _is_repeated(self) -> bool:
        return get_origin(self._form.model_fields[self._field].annotation) is list
