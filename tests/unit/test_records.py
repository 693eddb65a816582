"""A row is typed by hand, so mypy cannot see it drift from its query."""

import pytest

from prooflisten.store.queries import DEFECT_COLUMNS, MEASUREMENT_COLUMNS
from prooflisten.store.records import DefectRecord, MeasurementRecord


@pytest.mark.parametrize(
    ("record", "columns"), [(DefectRecord, DEFECT_COLUMNS), (MeasurementRecord, MEASUREMENT_COLUMNS)]
)
def test_a_record_has_just_the_columns_of_its_query(record, columns):
    assert record.__required_keys__ == {column.key for column in columns}
