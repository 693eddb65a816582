"""Renders a REAPER project from what the parser `rpp` reads of it. It shares no code with the product."""

import numpy as np
import rpp
import soundfile
import soxr


def read_project(path):
    return rpp.loads(path.read_text("utf-8"))


def sources_of(path):
    return {(path.parent / source.find("FILE")[1]).resolve() for source in read_project(path).iterfind(".//SOURCE")}


def render(path):
    project = read_project(path)
    channels, rate = map(int, project.find("RENDER_FMT")[2:])
    played = [_played(item, path.parent, rate, channels) for item in project.iterfind(".//ITEM")]
    mix = np.zeros((max(start + len(samples) for start, samples in played), channels))
    for start, samples in played:
        mix[start : start + len(samples)] += samples
    return mix, rate


def _played(item, folder, rate, channels):
    def field(name, at=1):
        return float(item.find(name)[at])

    assert (field("FADEIN"), field("FADEOUT"), field("PLAYRATE"), field("LOOP")) == (0, 0, 1, 0)  # linear fades
    samples, own_rate = soundfile.read(folder / item.find("SOURCE").find("FILE")[1], always_2d=True)
    if own_rate != rate:
        samples = soxr.resample(samples, own_rate, rate, "VHQ")
    left, right = samples[:, :1], samples[:, -1:]
    samples = {0: samples, 2: (left + right) / 2, 3: left, 4: right}[field("CHANMODE")]
    samples = samples[round(field("SOFFS") * rate) :][: round(field("LENGTH") * rate)]
    seconds = np.arange(len(samples))[:, None] / rate
    for fade_s, from_edge_s in ((field("FADEIN", 2), seconds), (field("FADEOUT", 2), field("LENGTH") - seconds)):
        samples = samples * np.minimum(1, from_edge_s / fade_s) if fade_s else samples
    pan = field("VOLPAN", 2)
    balance = [min(1, 1 - pan), min(1, 1 + pan)][:channels]
    return round(field("POSITION") * rate), samples * field("VOLPAN") * field("VOLPAN", 3) * balance
