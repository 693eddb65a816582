"""The values of the webhook's settings."""

from base64 import b64decode
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, SecretStr

SECRET_PREFIX = "whsec_"


def signing_key(secret: str) -> bytes:
    """Standard Webhooks writes a key as `whsec_` and its base64. Any other text is the key itself."""
    if not secret.startswith(SECRET_PREFIX):
        return secret.encode()
    return b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)


def _address(typed: str) -> str:
    url = urlsplit(typed := typed.strip())
    is_plain = typed.isascii() and typed.isprintable() and " " not in typed
    if not (is_plain and url.scheme in ("http", "https") and url.hostname and url.port != 0):
        raise ValueError("use an address such as https://example.com/hook")
    return typed


def _secret(secret: SecretStr) -> SecretStr:
    try:
        if signing_key(secret.get_secret_value()):
            return secret
    except ValueError:
        pass
    raise ValueError(f"use any text, or {SECRET_PREFIX} and a key in base64")


WebhookUrl = Annotated[str, AfterValidator(_address)]
WebhookSecret = Annotated[SecretStr, AfterValidator(_secret)]
