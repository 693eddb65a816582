"""What every engine must do, tried on a real model and real speech."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from prooflisten.audio.block import RATE, Block, Turn
from prooflisten.errors import ModelError
from prooflisten.findings import Kind
from prooflisten.hashing import key_of
from prooflisten.manuscript.document import Manuscript
from prooflisten.models.sources import PINNED
from prooflisten.proofing.listener import VERSION, Hearing, Listener, Script, listening_key, load_listener
from prooflisten.proofing.word_errors import proof_chapter
from prooflisten.recognition.engines import faster_whisper
from prooflisten.recognition.whisper import files
from prooflisten.recognition.whisper.batched import BatchedWhisper
from prooflisten.settings import Settings
from prooflisten.settings.recognition import engine_names
from tests.support.narration import CLEAR, SENTENCES, bare, blocks_of, defects_of, first_sentences


@pytest.fixture(scope="module")
def sentences():
    return first_sentences()


@pytest.fixture(scope="module", params=engine_names())
def settings(request):
    return Settings(recogniser={"engine": request.param})


def own_listener(settings, language="en", **models):
    return Listener(settings.recogniser.model_copy(update=models), language, settings.model_cache, "cpu", 1, 1)


def assert_is_the_reading(hearing, samples, text):
    """The words are those of the text, in order, and hold nearly all of the sound."""
    assert bare(word.text for word in hearing.words) == bare(text.split())
    assert all(a.start_s < a.end_s <= b.start_s for a, b in pairwise(hearing.words))
    assert all(0 < word.probability <= 1 for word in hearing.words)
    power = sum(np.square(samples[round(w.start_s * RATE) : round(w.end_s * RATE)]).sum() for w in hearing.words)
    assert power > 0.9 * np.square(samples).sum()


def test_words_are_timed_and_the_manuscript_changes_none_but_is_weighed_against_them(settings, sentences):
    samples, text = np.concatenate(sentences[CLEAR]), " ".join(SENTENCES[CLEAR])
    (block,), said = blocks_of(samples), "pointed"
    free = load_listener(settings).hear(block, None, None)
    assert_is_the_reading(free, samples, text)
    last, first = free.words[len(SENTENCES[CLEAR][0].split()) - 1 :][:2]
    assert last.end_s < len(sentences[CLEAR][0]) / RATE < first.start_s

    led = load_listener(settings).hear(block, Script(Manuscript(text.replace(said, "elephant", 1)), "en"), None)
    assert bare(word.text for word in led.words) == bare(word.text for word in free.words)
    (comparison,) = led.comparisons
    assert (comparison.expected, comparison.heard) == ("elephant", said)
    assert comparison.log_ratio > 8


def test_misread_words_are_found_across_blocks_and_nothing_else_is(settings, sentences):
    first, second, third = (sentence.split() for sentence in SENTENCES[:3])
    expected = [
        (Kind.SUBSTITUTION, "elephant", first[3]),
        (Kind.OMISSION, "never", None),
        (Kind.INSERTION, None, third[3]),
    ]
    first[3], second[3], third[3] = "elephant", f"never {second[3]}", ""
    text = " ".join(first + second + third)
    found = defects_of(np.concatenate(sentences[:3]), text, seconds=8, recogniser=settings.recogniser)
    assert [(d.kind, d.expected, d.heard) for d in found] == [(k, e, h and h.strip(",")) for k, e, h in expected]


def test_clips_that_share_a_window_each_get_their_own_words_and_times(settings, sentences):
    clips = [
        (blocks_of(audio)[0], Script(Manuscript(text), "en")) for audio, text in zip(sentences, SENTENCES, strict=False)
    ]
    clips[2] = clips[2][0], Script(Manuscript(SENTENCES[2] + " And so to bed."), "en")
    hearings = load_listener(settings).hear_together([clips], None)
    found = [
        proof_chapter([hearing], script, settings, duration_s=block.end_s).defects
        for hearing, (block, script) in zip(hearings, clips, strict=True)
    ]
    assert [[defect.expected for defect in defects] for defects in found] == [[], [], ["And so to bed"], []]
    assert all(
        0 <= h.words[0].start_s < 1.5 < h.words[-1].end_s <= c[0].end_s for h, c in zip(hearings, clips, strict=True)
    )


@pytest.mark.parametrize("level", [0, 0.02], ids=["silence", "hiss"])
def test_nothing_is_heard_where_nothing_was_said(settings, level):
    samples = np.random.default_rng(0).normal(0, level, 3 * RATE).astype(np.float32)
    block = Block(index=0, audio_s=3, end_s=3, prep_s=0, start=0, samples=samples, turns=(Turn(0, len(samples)),))
    listener = load_listener(settings)
    assert listener.hear(block, None, None) == listener.hear(replace(block, turns=()), None, None) == Hearing()


@pytest.mark.parametrize(
    "changes",
    [{"alignment_heads": [[10, 12], [3, 19]]}, {"alignment_heads": None, "suppress_ids": None}],
    ids=["its teacher's heads", "no lists"],
)
def test_a_build_with_an_odd_configuration_is_heard_all_the_same(settings, sentences, tmp_path, changes):
    converted = files.whisper_folder(settings.recogniser.model, settings.model_cache)
    for name in ("model.bin", "tokenizer.json", "vocabulary.json"):
        (tmp_path / name).symlink_to(converted / name)
    (tmp_path / "config.json").write_text(json.dumps(json.loads((converted / "config.json").read_bytes()) | changes))
    samples, text = sentences[CLEAR][0], SENTENCES[CLEAR][0]
    hearing = own_listener(settings, model=str(tmp_path)).hear(blocks_of(samples)[0], None, None)
    assert_is_the_reading(hearing, samples, text)


@pytest.mark.parametrize(
    ("language", "models", "cause"),
    [("en", {"model": "/no/such/model"}, "there is no folder /no/such/model"), ("xx", {}, "know the language 'xx'")],
)
def test_a_model_that_cannot_be_used_is_a_one_line_error(settings, language, models, cause):
    with pytest.raises(ModelError, match=cause) as raised:
        own_listener(settings, language, **models).load()
    assert "\n" not in str(raised.value)


def test_each_engine_has_hearings_of_its_own_and_the_default_ones_depend_on_the_weights_alone():
    keys = {name: listening_key(Settings(recogniser={"engine": name})) for name in engine_names()}
    assert len(set(keys.values())) == len(keys) > 1
    models = "openai/whisper-base", "facebook/wav2vec2-base-960h"
    assert keys[Settings().recogniser.engine] == key_of(*(f"{model}@{PINNED[model]}" for model in models), VERSION)


def test_faster_whispers_short_names_stand_for_its_builds_on_the_hub(monkeypatch):
    monkeypatch.setattr(files, "find_source", lambda model, **_: model)
    assert files.whisper_source("Large-v3") == "Systran/faster-whisper-large-v3"


def test_a_batch_hears_each_window_once_and_as_if_it_were_alone(sentences, monkeypatch):
    settings, blocks = Settings(recogniser={"engine": "faster-whisper"}), [blocks_of(one)[0] for one in sentences[:3]]
    alone = [load_listener(settings).hear(block, None, None) for block in blocks]

    sizes, transcribe = [], BatchedWhisper.transcribe
    monkeypatch.setattr(
        BatchedWhisper, "transcribe", lambda self, some: sizes.append(len(some)) or transcribe(self, some)
    )
    monkeypatch.setitem(faster_whisper.BATCH_WINDOWS, "cpu", 2)
    listener = own_listener(settings)
    together = listener.hear_together([[(block, None)] for block in blocks], None)
    assert sizes == [2, 1]
    assert [[word[:3] for word in one.words] for one in together] == [[word[:3] for word in one.words] for one in alone]
