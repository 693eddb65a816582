import soundfile

import prooflisten
from prooflisten.findings import Kind
from prooflisten.store.tables import DefectRow
from tests.support import spoil
from tests.support.batches import check_batch, connect, rows
from tests.support.sounds import speech

FIRST = "The ferry left the island at seven each morning, and Clara was always the first on board."
SECOND = "She carried a basket of apples for the market and a letter for her brother."


def test_a_dropout_has_its_sentence_in_a_batch_and_in_the_python_api(tmp_path, monkeypatch):
    monkeypatch.setenv("PROOFLISTEN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PROOFLISTEN_SPEAKER__MODEL", "ge2e")
    samples, text = speech(seconds=11.5), f"{FIRST} {SECOND}"
    spoil.drop(samples, 16_000, spoil.loudest_moment(samples, 16_000, 8, 10))
    soundfile.write(audio := tmp_path / "01.wav", samples, 16_000)
    audio.with_suffix(".txt").write_text(text)
    worker = connect(tmp_path, mode="audit", speaker={"model": "ge2e"})
    check_batch(worker, audio)
    for defects in (rows(worker, DefectRow), prooflisten.check(audio, text).defects):
        assert [defect.context.get("sentence") for defect in defects if defect.kind == Kind.DROPOUT] == [SECOND]
