"""An edit list as a REAPER project. The fields follow ReaTeam's "State Chunk Definitions" and REAPER's own files."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from prooflisten.audio.edit_list import EditList, Item, Role

SOURCE_TYPES = {".flac": "FLAC", ".mp3": "MP3", ".ogg": "VORBIS", ".oga": "VORBIS", ".opus": "OPUS"}
WAVE_SUFFIXES = (".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".caf")
LINEAR = 0
AS_IT_IS, DOWNMIX, FIRST_CHANNEL = 0, 2, 3
ALWAYS_MIX = 1


def can_name(path: str) -> bool:
    """A project has no way to escape a line break or its own quotation mark."""
    return path.isprintable() and '"' not in path


def reaper_project(edit_list: EditList, name: str, paths: Mapping[str | None, str], take_start_s: float = 0) -> bytes:
    """`paths` lead from the project to each pickup's file by its audio key, and under None to the unedited take's."""
    lines = [
        '<REAPER_PROJECT 0.1 "6.0" 0',
        f"  ITEMMIX {ALWAYS_MIX}",
        f"  SAMPLERATE {edit_list.rate} 1 0",
        "  PANLAW 1",
        f"  RENDER_FMT 0 {edit_list.channels} {edit_list.rate}",
        *(f"  {line}" for line in _markers(edit_list)),
        "  <TRACK",
        f"    NAME {_quoted(name)}",
        "    VOLPAN 1 0 -1 -1 1",
        f"    NCHAN {edit_list.channels + edit_list.channels % 2}",
        "    MAINSEND 1 0",
        *(f"    {line}" for item in edit_list.items for line in _item(item, edit_list.rate, name, paths, take_start_s)),
        "  >",
        ">",
    ]
    return "".join(f"{line}\r\n" for line in lines).encode()


def _markers(edit_list: EditList) -> Iterator[str]:
    for number, cue in enumerate((join.cue for join in edit_list.joins), 1):
        is_region = cue.end_s > cue.start_s
        name = _quoted(" | ".join(filter(None, (cue.label, cue.note))))
        yield f"MARKER {number} {_number(cue.start_s)} {name} {is_region:d} 0 1 R"
        if is_region:
            yield f'MARKER {number} {_number(cue.end_s)} "" 1 0 1 R'


def _item(item: Item, rate: int, name: str, paths: Mapping[str | None, str], take_start_s: float) -> list[str]:
    path = paths[item.pickup.audio_key if item.pickup else None]
    suffix = PurePosixPath(path).suffix.lower()
    offset = item.offset + (0 if item.pickup else round(take_start_s * rate))
    if item.role is not Role.PASSAGE:
        name = f"Pickup {item.pickup.number}" if item.pickup else "Room tone"
    mode = DOWNMIX if len(item.mono_of) > 1 else FIRST_CHANNEL + item.mono_of[0] if item.mono_of else AS_IT_IS
    return [
        "<ITEM",
        f"  POSITION {_number(item.position / rate)}",
        f"  LENGTH {_number(item.length / rate)}",
        "  LOOP 0",
        f"  FADEIN {LINEAR} {_number(item.fade_in / rate)} 0 {LINEAR} 0 0",
        f"  FADEOUT {LINEAR} {_number(item.fade_out / rate)} 0 {LINEAR} 0 0",
        "  MUTE 0 0",
        f"  NAME {_quoted(name)}",
        # The item's volume is the one that an engineer drags. The take's sign is its polarity.
        f"  VOLPAN {_number(abs(item.gain))} {item.pan} {-1 if item.gain < 0 else 1} -1",
        f"  SOFFS {_number(offset / rate)}",
        "  PLAYRATE 1 1 0 -1 0 0.0025",
        f"  CHANMODE {mode}",
        f"  <SOURCE {'WAVE' if suffix in WAVE_SUFFIXES else SOURCE_TYPES.get(suffix, 'VIDEO')}",
        f'    FILE "{path}"',
        "  >",
        ">",
    ]


def _number(value: float) -> str:
    return f"{value:.12f}".rstrip("0").rstrip(".")


def _quoted(text: str) -> str:
    return '"' + "".join(letter if letter.isprintable() else " " for letter in text).replace('"', "'") + '"'
