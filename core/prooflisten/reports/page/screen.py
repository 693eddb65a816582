"""A page that is one HTML file, whether it is written to disk or served. Its scripts draw it from JSON."""

import hashlib
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from prooflisten.findings import Json

SHARED = "prooflisten.reports.page"
SHARED_SCRIPTS, SHARED_STYLES = ("elements.js", "requests.js"), ("base.css", "frame.css")


@dataclass(frozen=True, kw_only=True)
class Screen:
    """Every screen starts with the shared scripts and styles."""

    package: str  # which holds its own files
    body: str
    scripts: tuple[str, ...]  # they are joined into one module, so each may use what the earlier ones define
    styles: tuple[str, ...]

    def render(self, title: str, data: Json) -> str:
        script = _joined(SHARED, SHARED_SCRIPTS) + _joined(self.package, self.scripts)
        style = _joined(SHARED, SHARED_STYLES) + _joined(self.package, self.styles)
        # Nothing but this script runs, and nothing is loaded from anywhere else.
        policy = (
            f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(style)}'; "
            "connect-src 'self'; media-src 'self' blob:; img-src data:; base-uri 'none'; form-action 'none'"
        )
        environment = Environment(autoescape=True, undefined=StrictUndefined)
        environment.policies["json.dumps_kwargs"] = {
            "separators": (",", ":"),
            "allow_nan": False,
            "ensure_ascii": False,
        }
        frame, body = environment.from_string(_joined(SHARED, ("frame.html",))), _joined(self.package, (self.body,))
        return frame.render(title=title, body=body, data=data, script=script, style=style, policy=policy)


@cache
def _joined(package: str, names: tuple[str, ...]) -> str:
    return "".join(files(package).joinpath(name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return f"sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
