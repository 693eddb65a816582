"""Tries each part of a deployment for real."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from prooflisten.errors import BrokerError, ProoflistenError, one_line
from prooflisten.models.device import torch_device
from prooflisten.proofing.listener import load_listener
from prooflisten.recognition.slot import RecogniserSlot, at_low_priority
from prooflisten.scoring.voice import choose_voice_model
from prooflisten.settings import Settings
from prooflisten.store import migrate
from prooflisten.store.media import MediaStore
from prooflisten.store.webhook import enrol, trouble_with_calls
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.steps.blame import score_some_noise


@dataclass(frozen=True)
class Examined:
    part: str
    state: Literal["ok", "absent", "failing", "FAILED"]  # `check` needs no part that is absent or failing
    detail: str


def examine(settings: Settings, *, models: bool) -> Iterator[Examined]:
    probes: dict[str, Callable[[Settings], str]] = {
        "database": _database,
        "media store": _media,
        "recogniser slot": _slot,
        "broker": _broker,
    }
    if models:
        probes |= {
            "recogniser": _recogniser,
            "second opinion": _second_opinion,
            "MOS model": _mos,
            "voice encoder": _voice,
        }
    for part, probe in probes.items():
        try:
            yield Examined(part, "ok", probe(settings))
        except (ProoflistenError, OSError) as error:
            is_optional = isinstance(error, BrokerError) and "broker_url" not in settings.model_fields_set
            yield Examined(part, "absent" if is_optional else "FAILED", one_line(error))
    if settings.webhook_url:
        with suppress(ProoflistenError):  # the database's own row says why
            yield _webhook(settings, settings.webhook_url)


def _webhook(settings: Settings, url: str) -> Examined:
    """It is not called, since its receiver would take that for a batch's end."""
    with closing(migrate.open_database(settings.database)) as database:
        enrol(database)
        with database.read() as session:
            trouble = trouble_with_calls(session)
    if trouble:
        return Examined("webhook", "failing", f"of its calls, {trouble}")
    return Examined("webhook", "ok", f"no call to {urlsplit(url).hostname} is failing")


def _database(settings: Settings) -> str:
    database = migrate.open_database(settings.database)
    return f"{database.name}, schema {migrate.revision(database)}"


def _media(settings: Settings) -> str:
    media = MediaStore(settings.media)
    media.probe()
    return media.name


def _slot(settings: Settings) -> str:
    slot = RecogniserSlot(settings)
    state = "a capture is live" if slot.is_live() else "in use" if slot.is_held() else "free"
    return f"{state} on host {settings.host}"


def _broker(settings: Settings) -> str:
    with closing(Broker(settings)) as broker:
        try:
            broker.ping()
        except BrokerError as error:
            raise BrokerError(f"{error}. Only `submit` and the workers need it.") from error
    return f"Redis at {broker.address}"


def _recogniser(settings: Settings) -> str:
    at_low_priority(settings, load_listener(settings).load)
    return (
        f"{settings.recogniser.model} on {torch_device(settings.device)}, with the {settings.recogniser.engine} engine"
    )


def _second_opinion(settings: Settings) -> str:
    name = settings.recogniser.second_opinion_for(settings.language)
    if name is None:
        return "not used" if settings.language == "en" else "not used outside English"
    at_low_priority(settings, load_listener(settings).load_second_opinion)
    return name


def _mos(settings: Settings) -> str:
    score_some_noise(settings, None)
    return "DNSMOS P.808"


def _voice(settings: Settings) -> str:
    choice = choose_voice_model(settings)
    return choice.notice or choice.name
