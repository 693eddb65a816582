"""From what `master` was asked to a recipe for each chapter. The choices that concern the whole book are made here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.checks.profiles import Profile, load_profile
from prooflisten.checks.registry import registry
from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.hashing import key_of_file
from prooflisten.manuscript.document import Manuscript
from prooflisten.production import audiobook
from prooflisten.production.channels import mix_for, natural_channels
from prooflisten.production.formats import CODECS, Format, codec_for, kbps_for, rate_for
from prooflisten.production.loudness import book_loudness
from prooflisten.production.mastering import Recipe
from prooflisten.production.sample import Body, body_of, fitness
from prooflisten.production.tags import cleaned, open_cover
from prooflisten.proofing.credits.announcement import EDGE_SPEECH, edge_speech
from prooflisten.proofing.matching.outline import division_at, outline
from prooflisten.proofing.matching.part import Part
from prooflisten.settings import Mode
from prooflisten.store.queries import find_project
from prooflisten.store.tables import Chapter, ExtraKind, Making, ManuscriptRow, MeasurementRow, Take
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission.chapters import stem_of, without_extension
from prooflisten_workers.submission.derived import Derived, Wanted, vetted
from prooflisten_workers.submission.sources import Book, Source

SAMPLE_NAME = "retail-sample"
LONGEST_NAME_BYTES = 200


@dataclass(frozen=True, kw_only=True)
class MasterRequest:
    out: Path | None = None  # without it they stay in the media store
    project: str | int | None = None
    profile: str | None = None
    codec: str | None = None
    bits: Literal[16, 24] = 16
    mode: Mode | None = None  # of the masters' check
    tags: dict[str, str | None] = field(default_factory=dict)  # by FFmpeg's names
    cover: Path | None = None
    sample: bool = True
    sample_from: str | None = None
    m4b: bool = False


def plan_masters(worker: Worker, request: MasterRequest) -> Derived:
    cover = _kept_cover(worker, request.cover) if request.cover else None
    with worker.database.read() as session:
        book = Book(session, find_project(session, request.project), Making.MASTER)
        profile = _profile(worker, request, book)
        options = book.options(worker.settings, profile, request.mode)
        codec = codec_for(profile, request.codec)
        rate = rate_for(profile, codec, [source.prepared.rate for source in book.sources])
        channels = _channels(book.sources, profile)
        target_lufs = book_loudness([(s.prepared, n) for s, n in zip(book.sources, channels, strict=True)], profile)
        tags, titles, takes = cleaned(request.tags), _titles(session, book.sources), []
        for at, (source, count) in enumerate(zip(book.sources, channels, strict=True)):
            kbps = kbps_for(profile, codec, rate, count)
            recipe = Recipe(
                profile=profile,
                target_lufs=target_lufs,
                format=Format(codec=codec, rate=rate, channels=count, kbps=kbps, bits=request.bits),
                mix=mix_for(source.prepared, count),
                tags=tags | {"track": f"{at + 1}/{len(channels)}"},
                spare_tags=cleaned({"title": titles[at], "album": book.project.name}),
                cover=cover,
            )
            wanted = Wanted(
                source=source.take,
                latest_id=source.latest_id,
                file=without_extension(source.take.file) + recipe.format.suffix,
                recipe=recipe.model_dump(mode="json"),
                text=source.text(options.mode, book.stored_texts),
            )
            takes.append(wanted)
        extras: dict[ExtraKind, tuple[str, Json]] = {}
        if request.sample_from or (request.sample and not options.utterances):
            at, body = _for_sample(session, book, titles, request.sample_from)
            order = {"file": takes[at].file, "body": body, "tags": tags | {"title": "Retail sample"}}
            extras[ExtraKind.SAMPLE] = SAMPLE_NAME + CODECS[codec].suffix, order
        if request.m4b:
            extras[ExtraKind.M4B] = (
                _file_name(tags.get("album", book.project.name)) + audiobook.SUFFIX,
                {"cover": cover},
            )
    derived = Derived(
        project=book.project,
        making=Making.MASTER,
        out=request.out and request.out.expanduser().resolve(),
        folder=book.batches[0].folder,
        takes=takes,
        extras=extras,
        options=options,
        checks=registry().stamps(worker.settings.with_options(options)),
        reference_clips=book.reference_clips,
    )
    return vetted(worker.media, derived)


def _profile(worker: Worker, request: MasterRequest, book: Book) -> Profile:
    if request.profile is None and book.last_profile:
        return book.last_profile
    profile = load_profile(request.profile or worker.settings.profile or "none", worker.settings.profiles)
    if not profile.has_rules:
        raise UsageError("there are no rules to master to: give --profile acx, podcast, ebu-r128 or your own")
    return profile


def _channels(sources: Sequence[Source], profile: Profile) -> list[int]:
    own = [natural_channels(source.prepared) for source in sources]
    return [2 if 2 * own.count(2) > len(own) else 1] * len(own) if profile.same_channels else own


def _kept_cover(worker: Worker, cover: Path) -> str:
    with open_cover(cover := cover.expanduser()):
        worker.media.put_audio(key := key_of_file(cover), cover)
    return key


def _titles(session: Session, sources: Sequence[Source]) -> list[str]:
    """Each chapter's heading in the manuscript, or else its file's name."""

    @cache
    def manuscript(key: str) -> Manuscript:
        return session.get_one(ManuscriptRow, key).to_manuscript()

    def heading(take: Take) -> str | None:
        part = Part.from_json(take.part) if take.part else None
        if not take.manuscript_key or (take.whole_book and (part is None or part.is_credits)):
            return None
        start = part.start if part else 0
        return division_at(outline(manuscript(take.manuscript_key), [start]), start).title

    return [heading(each.take) or _bare_name(each.take) for each in sources]


def _for_sample(session: Session, book: Book, titles: Sequence[str], asked: str | None) -> tuple[int, Body]:
    """A chapter's place in the book, and its body."""
    its_edges = select(MeasurementRow.take_id, MeasurementRow.settings).join(Take).join(Chapter)
    its_edges = its_edges.where(MeasurementRow.metric == "wer_score", Chapter.project_id == book.project.id)
    edges = {take_id: edge_speech(wer) for take_id, wer in session.execute(its_edges) if EDGE_SPEECH in wer}
    bodies = {
        at: body_of(source.prepared.duration_s, edges.get(source.take.id))
        for at, source in enumerate(book.sources)
        if asked is None or stem_of(source.take.file) == stem_of(asked)
    }
    if not bodies:
        raise UsageError(f"--sample-from: {book.project.name} has no chapter {asked}; name one as `check` lists it")

    def rank(at: int) -> tuple[bool | float, ...]:
        take, is_silent = book.sources[at].take, book.sources[at].prepared.silent
        has_text = not (is_silent or (take.part and Part.from_json(take.part).is_credits))
        return has_text, *fitness(bodies[at], _bare_name(take), titles[at])

    return (best := max(bodies, key=rank)), bodies[best]


def _bare_name(take: Take) -> str:
    return PurePosixPath(without_extension(take.file)).name


def _file_name(title: str) -> str:
    """One that every system takes."""
    name = re.sub(r'[<>:"/\\|?*\0-\x1f]+', " ", title).encode()[:LONGEST_NAME_BYTES].decode(errors="ignore")
    return " ".join(name.split()).strip(". ") or "book"
