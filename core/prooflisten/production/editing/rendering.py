"""An edit list as samples."""

from collections.abc import Iterator

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.audio.edit_list import EditList, Item
from prooflisten.audio.pcm_file import PcmFile
from prooflisten.audio.wav_writer import to_bytes
from prooflisten.production.editing.splicing import PickupFiles, as_played


def rendered(edit_list: EditList, take: PcmFile, pickups: PickupFiles) -> Iterator[bytes]:
    """Untouched stretches are copied, and only the joins between them are mixed."""
    done = 0
    for offset, position, length in (*edit_list.untouched, (0, edit_list.frames, 0)):
        mix = np.zeros((position - done, edit_list.channels), np.float32)
        for item in edit_list.items:
            if (start := max(done, item.position)) < (end := min(position, item.end)):
                played = _played(item, start - item.position, end - item.position, take, pickups)
                mix[start - done : start - done + len(played)] += played
        yield to_bytes(mix, take.form)
        yield from take.stored(offset, offset + length)
        done = position + length


def _played(item: Item, start: int, end: int, take: PcmFile, pickups: PickupFiles) -> Samples:
    span = item.offset + start, item.offset + end
    frames = as_played(pickups.read(item.pickup, *span) if item.pickup else take.read(*span), item.mono_of)
    at = np.arange(start, start + len(frames))
    rising = np.minimum(1, at / item.fade_in) if item.fade_in else 1
    falling = np.minimum(1, (item.length - at) / item.fade_out) if item.fade_out else 1
    gains = (np.ones(len(at)) * rising * falling * item.gain)[:, None]
    return (frames * gains * ([item.pan < 0, item.pan > 0] if item.pan else 1)).astype(np.float32)
