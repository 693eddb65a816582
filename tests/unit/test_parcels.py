"""Which files share their steps."""

from collections import Counter

import pytest

from prooflisten_workers.submission.batch import parcels_of


@pytest.mark.parametrize(
    ("sizes", "files_in_each"),
    [
        ([10_000] * 8, [1] * 8),
        ([10_000] * 100, [40, 40, 20]),
        ([700_000] * 11, [2, 2, 2, 2, 2, 1]),
        ([1_000_000] * 240, [12] * 20),
        ([10_000] * 5 + [50_000_000] + [10_000] * 5, [5, 1, 5]),
    ],
    ids=["few files", "clips", "small chapters", "many long clips", "a chapter among clips"],
)
def test_clips_share_a_parcel_but_a_small_book_is_not_one(sizes, files_in_each):
    assert list(Counter(parcels_of(sizes)).values()) == files_in_each
