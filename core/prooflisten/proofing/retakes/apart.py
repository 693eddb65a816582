"""How a block of a raw recording is listened to.

Whisper writes a sentence once, however often it was started. So what may be an abandoned attempt is heard apart from
the rest, in a window of its own. The second opinion tidies nothing up, and spells the whole block.
"""

from collections.abc import Sequence
from dataclasses import replace
from heapq import merge
from itertools import groupby

from prooflisten.audio.block import RATE, Block, Samples, Turn, to_samples
from prooflisten.proofing.retakes.repeats import abandoned
from prooflisten.proofing.spelling import Spellings, likeliest_letters
from prooflisten.recognition.hearing import Hearing, Letters

VERSION = 1  # of how a raw recording is heard; raising it decodes those again

Layer = list[Block]  # what is heard together; each of its blocks is some turns in a row

_LONGEST_SPELLING, _LONGEST_PAUSE = to_samples(12), to_samples(1)
_LAYERS_OF_ATTEMPTS = 3


def speech_to_spell(block: Block) -> list[tuple[float, Samples]]:
    pieces: list[Turn] = []
    for turn in block.turns:
        if pieces and turn.start - pieces[-1].end <= _LONGEST_PAUSE:
            if turn.end - pieces[-1].start <= _LONGEST_SPELLING:
                turn = Turn(pieces.pop().start, turn.end)
            else:
                turn = Turn(pieces[-1].end, turn.end)
        pieces.append(turn)
    return [(piece.start / RATE, block.cut(piece)) for piece in pieces]


def layers_by_letters(block: Block, letters: Sequence[Letters], language: str) -> list[Layer]:
    """The first has the reading that is likely to be kept, and no two attempts at one passage share another."""
    spellings = Spellings(letters)
    said = [likeliest_letters(spellings.between(turn.start / RATE, turn.end / RATE)) for turn in block.turns]
    numbers = [0] * len(said)
    for attempt in abandoned(said, language, lambda likeness: likeness.is_possible):
        numbers[attempt.start : attempt.stop] = [numbers[attempt.stop] % _LAYERS_OF_ATTEMPTS + 1] * len(attempt)
    return _layers(block, numbers)


def layers_by_voice(block: Block, heard: Hearing) -> list[Layer]:
    """With no letters: the turns in which Whisper left voice without words, by turns with those before them."""
    numbers: list[int] = []
    for turn in block.turns:
        is_doubtful = any(
            turn.start < to_samples(one.end_s) and to_samples(one.start_s) < turn.end for one in heard.unworded
        )
        numbers.append(1 + (numbers[-1:] == [1]) if is_doubtful else 0)
    return _layers(block, numbers)


def _layers(block: Block, numbers: Sequence[int]) -> list[Layer]:
    layers: dict[int, Layer] = {}
    for number, turns in groupby(zip(numbers, block.turns, strict=True), lambda pair: pair[0]):
        layers.setdefault(number, []).append(replace(block, turns=tuple(turn for _, turn in turns)))
    return [layers[number] for number in sorted(layers)] or [[block]]


def together(layers: Sequence[Hearing], letters: Sequence[Letters]) -> Hearing:
    # Within a layer the words stay in Whisper's order.
    words = merge(*(layer.words for layer in layers), key=lambda word: word.start_s)
    return Hearing(
        words=tuple(words),
        unworded=tuple(sorted(stretch for layer in layers for stretch in layer.unworded)),
        comparisons=tuple(comparison for layer in layers for comparison in layer.comparisons),
        letters=tuple(letters),
        names=tuple(sorted((name for layer in layers for name in layer.names), key=lambda name: name.start_s)),
        place=layers[0].place,
    )
