"""Editing one take: cutting its retakes and splicing in its pickups."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from prooflisten.audio.edit_list import Edit, EditList
from prooflisten.audio.pcm_file import open_pcm
from prooflisten.audio.wav_writer import write_wav
from prooflisten.production.editing.assembly import Assembly
from prooflisten.production.editing.rendering import rendered
from prooflisten.production.editing.splicing import PickupFiles
from prooflisten.production.mastering import Original
from prooflisten.settings.section import Section

VERSION = 1  # raise it if a recipe comes to give other bytes


class Recipe(Section):
    """All that decides an edited take, apart from the unedited one's audio."""

    edits: tuple[Edit, ...]
    # Of a stereo take, so that a pickup goes where its voice is.
    dead_channels: tuple[int, ...] = ()
    inverted_channels: tuple[int, ...] = ()


def is_copied(recipe: Recipe, span_s: object) -> bool:
    """A file with nothing to edit stays as it is, so that all its results are reused."""
    return not (recipe.edits or span_s)


def edit(
    original: Original,
    recipe: Recipe,
    pickups: Mapping[str, Path],
    path: Path,
    *,
    on_chunk: Callable[[], None] = lambda: None,
) -> EditList | None:
    """Write the edited take to `path`, a scratch file. `pickups` are by audio key. None if it is a plain copy."""
    if is_copied(recipe, original.span_s):
        shutil.copyfile(original.path, path)
        return None
    with open_pcm(original.path, original.name, original.span_s, on_chunk) as take:
        files = PickupFiles(pickups, take.form, recipe.dead_channels, recipe.inverted_channels)
        edit_list = Assembly(take, recipe.edits, files).edit_list()
        write_wav(path, take.form, rendered(edit_list, take, files), [join.cue for join in edit_list.joins])
    return edit_list
