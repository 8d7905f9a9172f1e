from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """Real corpora that may not be redistributed, when they lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not here")
    return folder
