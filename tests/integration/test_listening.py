"""Real Whisper and the real second opinion, on the example book's narration."""

import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from faster_whisper import decode_audio

from prooflisten.audio.block import RATE, Block, Turn
from prooflisten.audio.cutter import BlockCutter
from prooflisten.errors import ModelError
from prooflisten.findings import Kind
from prooflisten.manuscript.document import Manuscript
from prooflisten.proofing.listener import Hearing, Listener, Script, load_listener
from prooflisten.proofing.word_errors import proof_chapter
from prooflisten.recognition.whisper.decoder import Decoder
from prooflisten.settings import Settings
from tests.support.cli import EXAMPLE_BOOK
from tests.support.servers import program

TEXT = " ".join((EXAMPLE_BOOK / "03.txt").read_text().split())
SENTENCES = re.split(r"(?<=\.) ", TEXT)


def blocks_of(samples, seconds=40):
    cutter = BlockCutter(RATE, seconds)
    return cutter.feed(samples) + cutter.finish()


def defects_of(samples, text, *, language="en", seconds=40):
    settings, script, hearings = Settings(language=language), Script(Manuscript(text), language), []
    for block in blocks_of(samples, seconds):
        hearings.append(load_listener(settings).hear(block, script, hearings[-1] if hearings else None))
    return proof_chapter(hearings, script, settings, duration_s=len(samples) / RATE).defects


@pytest.fixture(scope="module")
def sentences():
    """The first four sentences' audio, cut in the pauses."""
    samples = decode_audio(str(EXAMPLE_BOOK / "03.mp3"))
    heard = load_listener(Settings()).hear(blocks_of(samples)[0], Script(Manuscript(TEXT), "en"), None)
    ends = np.cumsum([len(sentence.split()) for sentence in SENTENCES[:4]])
    cuts = [0, *(round((heard.words[end - 1].end_s + heard.words[end].start_s) / 2 * RATE) for end in ends)]
    return np.split(samples, cuts[1:])[:4]


def test_the_manuscript_saves_decoder_passes_and_changes_no_word(sentences, monkeypatch):
    (block,) = blocks_of(np.concatenate(sentences[:2]))
    passes, run = [], Decoder.run
    monkeypatch.setattr(Decoder, "run", lambda *arguments: passes.append(1) or run(*arguments))
    listener = load_listener(Settings())
    free = listener.hear(block, None, None)
    free_passes = len(passes)
    led = listener.hear(block, Script(Manuscript(TEXT), "en"), None)
    assert [word.text for word in led.words] == [word.text for word in free.words] != []
    assert len(passes) - free_passes < free_passes / 2


def test_encoding_ahead_or_on_one_thread_changes_nothing_even_when_another_block_comes_next(sentences):
    blocks, settings = blocks_of(np.concatenate(sentences[:3]), seconds=8), Settings()
    script = Script(Manuscript(TEXT.replace(SENTENCES[0].split()[3], "elephant")), "en")
    one, two = (Listener(settings.recogniser, "en", settings.model_cache, "cpu", threads) for threads in (1, 2))
    plain = [one.hear(block, script, None) for block in blocks]
    assert len(blocks) > 1
    assert plain[0].letters
    assert [two.hear(block, script, None, blocks[at + 1 : at + 2]) for at, block in enumerate(blocks)] == plain
    assert [two.hear(block, script, None, [block]) for block in blocks] == plain


def test_misread_words_are_found_across_blocks_and_nothing_else_is(sentences):
    first, second, third = (sentence.split() for sentence in SENTENCES[:3])
    expected = [
        (Kind.SUBSTITUTION, "elephant", first[3]),
        (Kind.OMISSION, "never", None),
        (Kind.INSERTION, None, third[3]),
    ]
    first[3], second[3], third[3] = "elephant", f"never {second[3]}", ""
    found = defects_of(np.concatenate(sentences[:3]), " ".join(first + second + third), seconds=8)
    assert [(d.kind, d.expected, d.heard) for d in found] == [(k, e, h and h.strip(",")) for k, e, h in expected]


def test_a_repeat_and_a_cut_off_ending_are_one_defect_each(sentences):
    samples = np.concatenate([sentences[0], sentences[1], sentences[1], sentences[2][: len(sentences[2]) // 2]])
    repeat, ending = defects_of(samples, " ".join(SENTENCES[:3]))
    assert (repeat.kind, ending.kind) == (Kind.REPEAT, Kind.OMISSION)
    assert repeat.end_s - repeat.start_s == pytest.approx(len(sentences[1]) / RATE, abs=1.2)
    assert ending.start_s == pytest.approx(len(samples) / RATE, abs=0.7)


def test_babble_is_found_where_it_is(sentences):
    babble = sentences[3][::-1][RATE // 2 : 3 * RATE]
    (defect,) = defects_of(np.concatenate([sentences[0], babble, sentences[1]]), " ".join(SENTENCES[:2]))
    assert defect.kind is Kind.INSERTION
    assert len(sentences[0]) / RATE < (defect.start_s + defect.end_s) / 2 < (len(sentences[0]) + len(babble)) / RATE


def test_clips_that_share_a_window_each_get_their_own_words_and_times(sentences):
    clips = [
        (blocks_of(audio)[0], Script(Manuscript(text), "en")) for audio, text in zip(sentences, SENTENCES, strict=False)
    ]
    clips[2] = clips[2][0], Script(Manuscript(SENTENCES[2] + " And so to bed."), "en")
    hearings = load_listener(Settings()).hear_clips(clips)
    found = [
        proof_chapter([hearing], script, Settings(), duration_s=block.end_s).defects
        for hearing, (block, script) in zip(hearings, clips, strict=True)
    ]
    assert [[defect.expected for defect in defects] for defects in found] == [[], [], ["And so to bed"], []]
    assert all(
        0 <= h.words[0].start_s < 1.5 < h.words[-1].end_s <= c[0].end_s for h, c in zip(hearings, clips, strict=True)
    )


@pytest.mark.parametrize("level", [0, 0.02], ids=["silence", "hiss"])
def test_nothing_is_heard_where_nothing_was_said(level):
    samples = np.random.default_rng(0).normal(0, level, 3 * RATE).astype(np.float32)
    block = Block(index=0, audio_s=3, end_s=3, prep_s=0, start=0, samples=samples, turns=(Turn(0, len(samples)),))
    listener = load_listener(Settings())
    assert listener.hear(block, None, None) == listener.hear(replace(block, turns=()), None, None) == Hearing()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"recogniser": {"model": "/no/such/model"}}, "there is no folder /no/such/model"),
        ({"language": "xx"}, "does not know the language 'xx'"),
        ({"recogniser": {"second_opinion": "/no/such/model"}}, 'set it to "none"'),
    ],
)
def test_a_model_that_cannot_be_used_is_a_one_line_error(changes, cause):
    settings = Settings(**changes)
    listener = Listener(settings.recogniser, settings.language, settings.model_cache, "cpu", None)
    with pytest.raises(ModelError, match=cause) as raised:
        listener.load(second_opinion=True)
    assert "\n" not in str(raised.value)


def test_another_language_is_proofed_by_whisper_alone(tmp_path):
    said = "Buongiorno a tutti. La casa di mia madre ha 3 finestre. Domani andiamo al mare con la famiglia."
    subprocess.run([program("espeak-ng"), "-v", "it", "-s", "150", "-w", tmp_path / "it.wav", said], check=True)
    skipped = "Il cane dorme sempre nel giardino"
    text = said.replace("mia madre", "questa donna").replace("Domani", f"{skipped}. Domani")
    found = defects_of(decode_audio(str(tmp_path / "it.wav")), text, language="it")
    assert [defect.kind for defect in found] == [Kind.SUBSTITUTION, Kind.OMISSION]
    assert found[0].heard.endswith("mia madre")
    assert found[1].expected.startswith(skipped)
