"""Mastering one file: survey it, render it, measure the encoded file, and render it again if that missed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.audio.prepare import Prepared, prepare
from prooflisten.audio.reader import Span, open_audio
from prooflisten.audio.time_map import TimeMap
from prooflisten.checks.profiles import Profile
from prooflisten.errors import MissingAudioError
from prooflisten.findings import Json
from prooflisten.production.channels import Mix
from prooflisten.production.edges import Edges
from prooflisten.production.encoding import encoder_gain_db, write_audio
from prooflisten.production.filters import Chunks, high_pass, limited, resampled
from prooflisten.production.formats import Format
from prooflisten.production.survey import Survey, survey
from prooflisten.production.tags import tags_of
from prooflisten.production.treatment import Treatment, corrected, plan
from prooflisten.settings import Settings
from prooflisten.settings.section import Section

VERSION = 2  # raise it if a recipe comes to give other bytes
MOST_RENDERS = 4


class Recipe(Section):
    """All that decides a master, apart from the take's audio."""

    profile: Profile
    target_lufs: float  # the book's
    format: Format
    mix: Mix
    tags: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)
    spare_tags: dict[str, str] = {}  # noqa: RUF012 (for what neither `tags` nor the take's own file says)
    cover: str | None = None  # its key in the media store


@dataclass(frozen=True, kw_only=True)
class Original:
    path: Path
    name: str  # for messages
    span_s: Span | None = None


@dataclass(frozen=True, kw_only=True)
class Mastered:
    measured: Prepared  # the encoded file
    time_map: TimeMap
    outcome: Json  # what was done to it


def master(
    original: Original,
    recipe: Recipe,
    path: Path,
    settings: Settings,
    *,
    cover: Path | None = None,
    on_chunk: Callable[[], None] = lambda: None,
) -> Mastered:
    """Write the best file that does no harm to `path`, a scratch file. `on_chunk` may raise, to stop the work."""
    mix = np.array(recipe.mix, np.float32)

    def read() -> Iterator[Samples]:
        with open_audio(original.path, span_s=original.span_s, name=original.name) as reader:
            for chunk in reader.chunks():
                on_chunk()
                yield chunk @ mix

    with open_audio(original.path, name=original.name) as reader:
        rate = reader.rate
    if not (found := survey(read(), rate, recipe.format.channels)):
        raise MissingAudioError(f"{original.name}: holds no audio samples; export or generate it again")
    tags = recipe.spare_tags | tags_of(original.path, original.span_s) | recipe.tags
    treatment = plan(found, recipe.profile, recipe.target_lufs)
    for renders in range(1, MOST_RENDERS + 1):
        edges = Edges(found, treatment.head_s, treatment.tail_s)
        write_audio(path, _rendered(read(), found, edges, treatment, recipe.format), recipe.format, tags, cover)
        measured = prepare(path, settings, name=original.name)
        better = corrected(treatment, measured.levels, found, recipe.profile, recipe.target_lufs)
        if better == treatment or renders == MOST_RENDERS:
            break
        treatment = better
    outcome = treatment.model_dump() | {
        "limiting_db": round(treatment.limiting_db(found), 2),
        "has_room_tone": bool(found.room_tone.pieces),
        "renders": renders,
        "tags": tags,
    }
    return Mastered(measured=measured, time_map=edges.time_map, outcome=outcome)


def _rendered(chunks: Chunks, found: Survey, edges: Edges, treatment: Treatment, form: Format) -> Chunks:
    if treatment.high_pass:  # the offset goes first, or the filter would thump where the room tone meets it
        chunks = high_pass(found.rate, form.channels).over(edges.around(chunk - found.offsets for chunk in chunks))
    else:
        chunks = edges.around(chunks)
    make_up_db = -encoder_gain_db(form)
    gain = np.float32(10 ** ((treatment.gain_db + make_up_db) / 20))
    chunks = (chunk * gain for chunk in chunks)
    if treatment.limiting_db(found):
        return limited(chunks, found.rate, form.rate, form.channels, treatment.ceiling_db + make_up_db)
    return resampled(chunks, found.rate, form.rate, form.channels)
