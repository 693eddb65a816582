"""Written by benchmarks/calibrate.py, from 813 planted faults and 705 of the recogniser's own in 3.2 h."""

BOTH_MODELS = {
    "bias": -9.5,
    "log_ratio": 1.59,
    "probability": 2.06,
    "doubt": -0.82,
    "distance": 0.49,
    "share": 1.32,
    "name": -1.96,
    "heard_unfamiliar": -0.81,
    "ending": 1.97,
    "omission": -0.43,
    "insertion": 1.45,
    "expected_misfit": 1.61,
    "refuted": -0.65,
}
RECOGNISER_ALONE = {
    "bias": -8.15,
    "log_ratio": 2.3,
    "probability": 2.75,
    "doubt": -4.37,
    "distance": 1.61,
    "share": 1.99,
    "name": -2.1,
    "heard_unfamiliar": -0.78,
    "ending": 1.65,
    "omission": -0.48,
    "insertion": 0.64,
}
