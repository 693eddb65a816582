"""One chapter that lies there in several formats, such as a master and what was encoded from it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from prooflisten.inputs.files import AUDIO_SUFFIXES, LOSSLESS_SUFFIXES, folded, is_audio

_DELIVERED_FIRST = (*(suffix for suffix in AUDIO_SUFFIXES if suffix not in LOSSLESS_SUFFIXES), *LOSSLESS_SUFFIXES)


def passed_over(paths: Sequence[Path]) -> dict[Path, Path]:
    """From each audio file that is not checked to its namesake that is."""
    versions = defaultdict(list)
    for path in filter(is_audio, paths):
        versions[path.parent, folded(path.stem)].append(path)
    found: dict[Path, Path] = {}
    for namesakes in versions.values():
        delivered = min(namesakes, key=lambda path: _DELIVERED_FIRST.index(path.suffix.lower()))
        # a.wav and A.wav are no versions of each other.
        found |= {path: delivered for path in namesakes if path.suffix.lower() != delivered.suffix.lower()}
    return found


def passed_over_remark(versions: dict[Path, Path]) -> str:
    formats = " or ".join(sorted({path.suffix.lower() for path in versions.values()}))
    return f"passed over, as the {formats} file of that name is the same chapter and is checked"
