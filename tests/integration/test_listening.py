"""The default recogniser and the real second opinion, on the example book's narration."""

import subprocess

import numpy as np
import pytest
from faster_whisper import decode_audio

from prooflisten.audio.block import RATE
from prooflisten.errors import ModelError
from prooflisten.findings import Kind
from prooflisten.manuscript.document import Manuscript
from prooflisten.proofing.listener import Hearing, Listener, Script, load_listener
from prooflisten.recognition.whisper.decoder import Decoder
from prooflisten.settings import Settings
from tests.support.narration import CLEAR, SENTENCES, TEXT, bare, blocks_of, defects_of, first_sentences
from tests.support.servers import program


@pytest.fixture
def sentences():
    return first_sentences()


def test_the_manuscript_saves_decoder_passes_and_changes_no_word(sentences, monkeypatch):
    (block,) = blocks_of(np.concatenate(sentences[CLEAR]))
    passes, run = [], Decoder.run
    monkeypatch.setattr(Decoder, "run", lambda *arguments: passes.append(1) or run(*arguments))
    listener = load_listener(Settings())
    free = listener.hear(block, None, None)
    free_passes = len(passes)
    led = listener.hear(block, Script(Manuscript(" ".join(SENTENCES[CLEAR])), "en"), None)
    assert bare(word.text for word in led.words) == bare(word.text for word in free.words) != []
    assert len(passes) - free_passes < free_passes / 2


def test_blocks_heard_together_on_many_threads_are_heard_as_they_are_one_by_one(sentences):
    blocks, settings = blocks_of(np.concatenate(sentences[:3]), seconds=8), Settings()
    script = Script(Manuscript(TEXT.replace(SENTENCES[0].split()[3], "elephant")), "en")
    one = Listener(settings.recogniser, "en", settings.model_cache, "cpu", 1, 1)
    many = Listener(settings.recogniser, "en", settings.model_cache, "cpu", 8, 4)
    plain = []
    for block in blocks:
        plain.append(one.hear(block, script, plain[-1] if plain else None))
    assert len(blocks) > 1
    assert plain[0].letters
    assert many.windows_at_once == 8
    assert many.hear_together([[(block, script)] for block in blocks], None) == plain
    assert many.hear_together([[(block, script)] for block in blocks[1:]], plain[0]) == plain[1:]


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


def test_a_second_opinion_that_cannot_be_used_is_a_one_line_error():
    settings = Settings(recogniser={"second_opinion": "/no/such/model"})
    with pytest.raises(ModelError, match=r'^cannot load the second opinion .* set it to "none"$'):
        load_listener(settings).load(second_opinion=True)


def test_nothing_is_picked_out_to_spell_where_there_is_no_second_opinion(sentences, monkeypatch):
    monkeypatch.delattr("prooflisten.proofing.listener.still_in_doubt")
    text = SENTENCES[0].replace(SENTENCES[0].split()[3], "elephant")
    found = defects_of(sentences[0], text, recogniser={"second_opinion": "none"})
    assert "elephant" in [defect.expected for defect in found]


def test_another_language_is_proofed_by_whisper_alone(tmp_path):
    said = "Buongiorno a tutti. La casa di mia madre ha 3 finestre. Domani andiamo al mare con la famiglia."
    subprocess.run([program("espeak-ng"), "-v", "it", "-s", "150", "-w", tmp_path / "it.wav", said], check=True)
    skipped = "quando il sole tramonta dietro le colline"  # between words that Whisper is sure of in this voice
    text = said.replace("mia madre", "questa donna").replace("al mare", f"al mare {skipped}")
    found = defects_of(decode_audio(str(tmp_path / "it.wav")), text, language="it")
    assert [defect.kind for defect in found] == [Kind.SUBSTITUTION, Kind.OMISSION]
    assert found[0].heard.endswith("mia madre")
    assert found[1].expected == skipped


def test_a_name_is_kept_with_its_sound_and_a_block_of_names_with_only_so_many(sentences, monkeypatch):
    (block,) = blocks_of(np.concatenate(sentences[CLEAR]))
    words = " ".join(SENTENCES[CLEAR]).split()
    longest = sorted(range(len(words)), key=lambda at: len(words[at]))[-3:]
    # Spelt as no dictionary has them, they are unusual terms.
    text = " ".join(word[:2] + "hh" + word[2:] if at in longest else word for at, word in enumerate(words))
    monkeypatch.setattr("prooflisten.proofing.names.listening.MOST_SOUNDS", 2)
    heard = load_listener(Settings()).hear(block, Script(Manuscript(text), "en"), None)
    terms = [name for name in heard.names if "hh" in name.written]
    assert bare(name.heard for name in terms) == bare(words[at] for at in sorted(longest))
    assert all(text.startswith(name.written, name.text_start) for name in terms)
    assert sum(bool(name.sound) for name in heard.names) == 2
    assert Hearing.from_json(heard.to_json()) == heard
