"""Faults of level, tone, pace, pauses and a file's ends, planted in the example's speech under made-up words."""

from dataclasses import replace
from functools import cache
from itertools import cycle, pairwise

import numpy as np
import pytest
import soxr

from prooflisten.audio.block import RATE
from prooflisten.audio.block_frames import frames_of
from prooflisten.audio.reader import read_mono
from prooflisten.checks.performance.dialogue import spoken_parts
from prooflisten.recognition.hearing import HeardWord, Hearing
from tests.support.judging import judged
from tests.support.readings import CHECKS, Reading, echoing, faster, filtered, gain, nothing, tilted
from tests.support.sounds import BOOK, hiss, prepared_with_blocks, speech


@cache
def steady():
    """Each turn is a clause of words that take 0.3 s each."""
    samples = speech("01")
    words, wording = [], cycle(["under", "every", "small", "river", "water", "moved", "along"])
    for number, turn in enumerate(turn for block in prepared_with_blocks(samples)[1] for turn in block.turns):
        loud = turn.start + np.flatnonzero(np.abs(samples[turn.start : turn.end]) > 0.01)
        edges = np.linspace(loud[0], loud[-1], 1 + max(1, round((loud[-1] - loud[0]) / RATE / 0.3))) / RATE
        words += [HeardWord(f" {next(wording)}", start_s, end_s, 0.9, 0.2) for start_s, end_s in pairwise(edges)]
        words[-1] = words[-1]._replace(text=words[-1].text + ",."[number % 2])
    return Reading(samples, Hearing(words=tuple(words)), "".join(word.text for word in words).strip())


def pause_after(at_s):
    pairs = pairwise(steady().hearing.words)
    return next((a.end_s + b.start_s) / 2 for a, b in pairs if a.end_s > at_s and not a.text[-1].isalpha())


def passage():
    return pause_after(9), pause_after(pause_after(9) + 6)


def rewritten(reading, start_s, end_s, change):
    """With the manuscript's words between those times changed."""
    before, within, after = (
        "".join(word.text for word in reading.hearing.words if first_s <= word.start_s < last_s).strip()
        for first_s, last_s in pairwise([0, start_s, end_s, np.inf])
    )
    return replace(reading, text=f"{before} {change(within)} {after}".strip())


def clip():
    return replace(steady().between(0, pause_after(2)), text=None)


@pytest.mark.parametrize("gain_db", [0, -25])
def test_a_steady_reading_has_no_defect_at_any_level(gain_db):
    assert steady().changed(0, steady().seconds, gain(gain_db)).defects() == ()


@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        (gain(-9), "level", "dB quieter"),
        (gain(9), "level", "dB louder"),
        (filtered("lowpass", 2000), "tone", "Muffled"),
        (tilted(18), "tone", "Brighter"),
        (echoing(0.8), "tone", "More echo"),
        (faster(1.7), "pace", "Races"),
        (faster(0.6), "pace", "Drags"),
    ],
)
def test_a_spoilt_passage_is_one_defect_at_its_place(change, kind, words):
    start_s, end_s = passage()
    spoilt = steady().changed(start_s, end_s, change)
    (defect,) = replace(spoilt, text=None).defects()
    assert (defect.kind, defect.severity, words in defect.message) == (kind, "WARNING", True)
    assert (defect.start_s, defect.end_s) == pytest.approx((start_s, end_s + spoilt.seconds - steady().seconds), abs=2)


def test_a_passage_without_its_bass_is_thinner():
    (defect,) = steady().changed(pause_after(18.5), pause_after(25), filtered("highpass", 280, order=12)).defects()
    assert defect.message.startswith("Thinner")


def test_a_passage_that_is_muffled_and_so_quieter_is_one_defect():
    spoilt = steady().changed(*passage(), filtered("lowpass", 2000)).changed(*passage(), gain(-9))
    assert [defect.kind for defect in spoilt.defects()] == ["tone"]


@pytest.mark.parametrize(("share", "to_db", "verb"), [(1, -14, "fades"), (0.5, -20, "fades"), (1, 12, "swells")])
def test_a_fade_is_one_defect(share, to_db, verb):
    seconds = steady().seconds
    (defect,) = steady().changed(seconds * (1 - share), seconds, gain(0, to_db)).defects()
    assert (defect.kind, verb in defect.message) == ("level", True)
    assert defect.context["level_db"] == pytest.approx(to_db, abs=4)


def test_a_step_in_the_level_is_no_fade_and_a_large_one_is_an_error():
    start_s = pause_after(0.55 * steady().seconds)
    (defect,) = steady().changed(start_s, steady().seconds, gain(-18)).defects()
    assert ("quieter than the rest" in defect.message, defect.severity) == (True, "ERROR")
    assert defect.start_s == pytest.approx(start_s, abs=1)


@pytest.mark.parametrize("change", [gain(8), faster(1.6)])
@pytest.mark.parametrize("as_written", ["“{}”".format, lambda words: ""], ids=["dialogue", "announcement"])
def test_dialogue_and_announcements_may_differ_from_the_narration(change, as_written):
    reading = rewritten(steady(), *passage(), as_written)
    assert reading.changed(*passage(), change).defects() == ()


def test_dialogue_that_is_far_too_quiet_is_still_a_defect():
    reading = rewritten(steady(), *passage(), "“{}”".format)
    assert [defect.kind for defect in reading.changed(*passage(), gain(-16)).defects()] == ["level"]


def test_a_voice_whose_treble_varies_from_phrase_to_phrase_has_one_tone():
    samples, rate = read_mono(BOOK.parent / "new-takes" / "03.mp3")
    assert Reading(soxr.resample(samples, rate, RATE), Hearing(), None).defects() == ()


def test_a_whisper_is_no_defect():
    def whispered(samples):
        return hiss(len(samples) / RATE, level_db=-12) * np.convolve(np.abs(samples), np.ones(400) / 400, "same")

    assert steady().changed(*passage(), whispered).defects() == ()


def test_a_short_clip_is_not_judged_against_itself():
    short = replace(steady().between(0, pause_after(5)), text=None)
    assert short.changed(pause_after(2), short.seconds, gain(-9)).defects() == ()


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ('He said, "Go on." So she went.', ['"Go on."']),
        ("The boys' dog wasn't in. 'It's gone,' she said.", ["'It's gone,'"]),
        ("Sie sagte: „Komm.“ Er kam. »Gut.«", ["„Komm.“", "»Gut.«"]),
        ("Il entra.\n\n— Bonjour, dit-il.\n\nElle sortit.", ["— Bonjour, dit-il."]),
        ("“It was long ago.\n\nNobody spoke. Who knew?", ["“It was long ago.", "Who knew?"]),
        ("彼は「はい」と言った。", ["「はい」"]),
    ],
)
def test_dialogue_is_known_by_each_languages_marks(text, spoken):
    assert [text[start:end] for start, end in spoken_parts(text, 0, len(text))] == spoken


def stalled(seconds, reading=None):
    """Before the third word after 10 s that no mark follows."""
    at_s = [b.start_s for a, b in pairwise(steady().hearing.words) if a.end_s > 10 and a.text[-1].isalpha()][2]
    return (reading or steady()).with_added(at_s, hiss(seconds)), at_s


@pytest.mark.parametrize("has_manuscript", [True, False])
@pytest.mark.parametrize(("seconds", "kinds"), [(0.7, []), (2.2, ["pause"]), (6, ["long_silence"])])
def test_a_stall_is_a_pause_until_it_is_a_long_silence(seconds, kinds, has_manuscript):
    reading, at_s = stalled(seconds, steady() if has_manuscript else replace(steady(), text=None))
    defects = [defect for defect in reading.defects(*CHECKS, "signal") if defect.kind in ("pause", "long_silence")]
    assert [defect.kind for defect in defects] == kinds
    assert all(defect.start_s == pytest.approx(at_s, abs=0.3) for defect in defects)


@pytest.mark.parametrize(
    ("following", "is_stall"),
    [
        ("— {}".format, False),
        ("\n\n{}".format, False),
        (lambda words: words[0].upper() + words[1:], False),
        (str, True),
    ],
    ids=["dash", "paragraph", "verse", "nothing"],
)
def test_a_pause_at_a_break_in_the_text_is_no_stall(following, is_stall):
    reading, at_s = stalled(2.2)
    assert len(rewritten(reading, at_s + 1, np.inf, following).defects("pause")) == is_stall


def test_a_stall_before_a_name_is_found_though_the_recogniser_gives_it_a_full_stop():
    reading, at_s = stalled(2.2)
    words = list(reading.hearing.words)
    at = next(at for at, word in enumerate(words) if word.start_s > at_s + 1)
    words[at] = words[at]._replace(text=" Marta")
    text = "".join(word.text for word in words)
    words[at - 1] = words[at - 1]._replace(text=words[at - 1].text + ".")
    (defect,) = Reading(reading.samples, Hearing(words=tuple(words)), text).defects("pause")
    assert defect.message.endswith('and "Marta"')


def loudest_s(reading, start_s, end_s):
    frames = reading.samples[round(start_s * RATE) :][: round((end_s - start_s) * 100) * 160].reshape(-1, 160)
    return start_s + frames.std(axis=1).argmax() / 100


@pytest.mark.parametrize("silence_s", [0, 0.5])
def test_a_file_that_stops_inside_its_last_word_is_cut_off(silence_s):
    last = clip().hearing.words[-1]
    end_s = loudest_s(clip(), last.start_s - 0.1, last.end_s)
    cut = (
        clip().changed(end_s, clip().seconds, lambda _: np.zeros(round(silence_s * RATE))).between(0, end_s + silence_s)
    )
    cut = replace(cut, hearing=Hearing(words=(*clip().hearing.words[:-1], last._replace(end_s=end_s))))
    (defect,) = cut.defects()
    assert (defect.kind, defect.message[:7], defect.end_s) == ("cut_off", "The end", pytest.approx(end_s, abs=0.03))


def test_a_file_that_starts_inside_its_first_word_is_cut_off():
    first = clip().hearing.words[0]
    (defect,) = clip().changed(0, loudest_s(clip(), first.start_s, first.end_s), nothing).defects()
    assert (defect.kind, defect.message, defect.start_s) == ("cut_off", 'The start of "under" is cut off', 0)


def test_a_clip_that_is_trimmed_close_to_its_words_is_whole():
    words = clip().hearing.words
    assert clip().between(words[0].start_s - 0.02, words[-1].end_s + 0.04).defects() == ()


def with_sound(sound, *, written=None, is_end=True):
    reading = replace(clip(), text="".join(word.text for word in clip().hearing.words))
    at_s = reading.seconds if is_end else 0
    reading = reading.with_added(at_s, np.r_[hiss(0.2), sound, hiss(0.2)])
    heard = [HeardWord(written, at_s + 0.2, at_s + 0.2 + len(sound) / RATE, 0.8, 0.2)] if written else []
    return replace(reading, hearing=Hearing(words=tuple(sorted([*reading.hearing.words, *heard], key=lambda w: w[1]))))


@pytest.mark.parametrize("is_end", [True, False])
@pytest.mark.parametrize("written", [None, " Ah!", " Hmm."])
def test_a_syllable_beyond_the_words_is_one_insertion(written, is_end):
    reading = with_sound(clip().syllable(0.3), written=written, is_end=is_end)
    (defect,) = [defect for defect in reading.defects(*CHECKS, "text") if defect.kind != "threshold"]
    assert (defect.kind, defect.start_s) == ("insertion", pytest.approx(clip().seconds * is_end + 0.2, abs=0.1))


def test_a_laugh_that_the_text_asks_for_is_no_stray_syllable():
    reading = with_sound(clip().syllable(0.3))
    assert replace(reading, text=f"{reading.text} [laughs]").defects() == ()


def test_a_syllable_after_a_misheard_name_is_found():
    reading = with_sound(clip().syllable(0.3))
    (defect,) = replace(reading, text=reading.text.rstrip(",.") + "us.").defects()
    assert defect.kind == "insertion"


def test_the_second_half_of_the_last_word_is_no_stray_syllable():
    *words, last = clip().hearing.words
    reading = clip().with_added(last.end_s, np.r_[hiss(0.1), clip().syllable(0.3)])
    rest = HeardWord(" for", last.end_s + 0.1, last.end_s + 0.4, 0.3, 0.2)
    text = "".join(word.text for word in (*words, last)).rstrip(",.") + "fore."
    assert Reading(reading.samples, Hearing(words=(*words, last, rest)), text).defects() == ()


def test_a_last_word_that_the_recogniser_missed_is_no_stray_syllable():
    reading = with_sound(clip().syllable(0.3))
    assert replace(reading, text=f"{reading.text} Go.").defects() == ()


def test_a_syllable_needs_no_manuscript():
    (defect,) = replace(with_sound(clip().syllable(0.3)), text=None).defects()
    assert defect.message == "A stray syllable after the last word"


def test_a_breath_a_released_consonant_a_title_and_music_are_no_stray_syllables():
    assert with_sound(hiss(0.4, level_db=-30)).defects() == ()
    assert with_sound(clip().syllable(0.07)).defects() == ()
    assert with_sound(clip().syllable(0.3), written=" Preface.", is_end=False).defects() == ()
    assert with_sound(np.tile(clip().syllable(0.3), 10)).defects() == ()


def test_frames_that_were_stored_without_a_timbre_still_show_a_stall():
    reading, _ = stalled(2.2)
    prepared, blocks = prepared_with_blocks(reading.samples)
    frames = [{key: frames_of(block)[key] for key in ("levels", "speech")} for block in blocks]
    (defect,) = judged(*CHECKS, prepared=prepared, frames=frames, hearings=[reading.hearing]).defects
    assert defect.kind == "pause"


@pytest.mark.parametrize("seconds", [0.005, 0.3, 20])
@pytest.mark.parametrize("words", [(), (HeardWord(" you", 0, 0, 0.1, 0),), (HeardWord(" ...", 0, 0.1, 0.1, 0),) * 2])
def test_a_file_without_speech_breaks_no_check(seconds, words):
    assert Reading(hiss(seconds), Hearing(words=words), "Some text.").defects() == ()
