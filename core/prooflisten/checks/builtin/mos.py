"""A chapter's speech quality, from that of its blocks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from prooflisten.audio.prepare import Prepared
from prooflisten.checks.declaring import check
from prooflisten.checks.evidence import BlockScores
from prooflisten.checks.metrics import Metric
from prooflisten.checks.profiles import Range
from prooflisten.findings import Defect, Measurement
from prooflisten.kinds import MISSING
from prooflisten.scoring.blocks import VERSION
from prooflisten.scoring.mos import MOS_MODEL
from prooflisten.settings import Mode, Options

MOS = Metric(
    name="mos_score",
    label="MOS",
    limit=lambda options: Range(min=options.min_test_mos if options.mode is Mode.TEST else options.min_mos),
)


@check(kinds=[MISSING], metrics=[MOS], version=1)
def mos(scores: BlockScores, prepared: Prepared, _: Options) -> Iterator[Defect | Measurement]:
    if scored := [(score["mos"], score["speech_s"]) for score in scores if score["mos"] is not None]:
        values, weights = zip(*scored, strict=True)
        mean = round(float(np.average(values, weights=weights)), 3)
        yield MOS.measured(mean, model=MOS_MODEL, settings={"version": VERSION})
        return
    yield MOS.not_applicable("no speech was found")
    if not prepared.silent:  # which has had its defect already
        problem = f"No speech was found in its {prepared.duration_s:.1f} s"
        yield replace(MISSING.defect(f"{problem}: check that it is the right file, and whole"), stage="quality")
