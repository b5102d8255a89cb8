"""The samples, migrated where they stand in the checkout, as their README says."""

import pytest
from tf1_programs import SAMPLES


@pytest.mark.parametrize("name", ["image_records", "text_buckets", "weather_loader"])
def test_a_sample_that_a_benchmark_imports_goes_native(command, name):
    done = command(str(SAMPLES / name), "--out", "migrated")
    assert done.status == 0
    assert "1 flow: 1 native" in done.out + done.err
