import pytest

from simkit.engine.sampling.devices import gpu
from simkit.errors import InputError


@pytest.fixture(scope="session", autouse=True)
def cuda():
    """The package `simkit.engine.cuda`, which these tests cannot import at the top."""
    try:
        gpu()
    except InputError as error:
        pytest.skip(str(error))
    import simkit.engine.cuda

    return simkit.engine.cuda
