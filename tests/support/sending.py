"""Sending files to the server."""

import io

import soundfile
from fastapi.testclient import TestClient

from prooflisten.settings import Settings
from prooflisten.store.tables import Batch, Take
from prooflisten_cli.review.server import create_app
from prooflisten_workers.embedded import run_batch
from tests.support.batches import rows
from tests.support.sounds import tone

BOUNDARY = "edge"
MULTIPART = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
LEVEL = {"profile": "level", "profiles": {"level": {"rms_db": {"min": -30, "max": -18}}}}


def wav(hertz=220, *, level=0.1, seconds=0.5):
    """At the default level it meets the profile LEVEL."""
    file = io.BytesIO()
    soundfile.write(file, tone(hertz, rate=16_000, seconds=seconds, amplitude=level), 16_000, format="WAV")
    return file.getvalue()


def multipart(*parts):
    """From (field, file's name or None, content), with the names exactly as given."""
    body = b""
    for field, name, content in parts:
        disposition = f'form-data; name="{field}"' + ("" if name is None else f'; filename="{name}"')
        body += f"--{BOUNDARY}\r\nContent-Disposition: {disposition}\r\n\r\n".encode(errors="surrogateescape")
        body += (content if isinstance(content, bytes) else str(content).encode()) + b"\r\n"
    return body + f"--{BOUNDARY}--\r\n".encode()


def batch_form(files, **fields):
    """`files` is by name. A field's value may be a (name, content) pair."""
    parts = [(field, *value) if isinstance(value, tuple) else (field, None, value) for field, value in fields.items()]
    return multipart(*parts, *(("files", name, content) for name, content in files.items()))


class Desk:
    """The server in this process. It runs no batch until it is told to."""

    def __init__(self, folder, **settings):
        self.app = create_app(Settings(home=folder / "home", **({"mode": "delivery", **LEVEL} | settings)))
        self.context = self.app.state.context
        self.web = TestClient(self.app, base_url="http://localhost")

    def send(self, files, *, status=202, key=None, project="book", **fields):
        headers = MULTIPART | ({"Idempotency-Key": key} if key else {})
        answer = self.web.post("/api/batches", content=batch_form(files, project=project, **fields), headers=headers)
        assert answer.status_code == status, answer.text
        assert str(self.context.settings.home) not in answer.text
        return answer.json()

    def run(self, batch):
        run_batch(self.context.worker, batch["id"])
        return self.web.get(f"/api/batches/{batch['id']}").json()

    def takes(self, batch):
        return {take.file: take for take in rows(self.context.worker, Take, Take.batch_id == batch["id"])}

    def batches(self):
        return rows(self.context.worker, Batch)

    def chapters(self, project="book"):
        return [chapter["file"] for chapter in self.web.get(f"/api/projects/{project}/gate").json()["chapters"]]

    def close(self):
        self.context.close()
