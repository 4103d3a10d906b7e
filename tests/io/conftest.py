import warnings

import pytest

from skfrank import DataWarning
from skfrank.datasets import read_table


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file. Its notes must contain `notes`, one each, and no more."""

    def read(content, name="table.csv", *, notes=(), **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            X, y = read_table(path, **options)
        told = [str(warning.message) for warning in caught]
        assert len(told) == len(notes), told
        assert all(part in message for part, message in zip(notes, told, strict=True)), told
        assert all(warning.category is DataWarning for warning in caught)
        return X, y

    return read
