"""The tests run on `discrete`, where a missing copy shows, unless OFFLOAD_DEVICE says otherwise."""

import os

import pytest

os.environ.setdefault("OFFLOAD_DEVICE", "discrete")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OFFLOAD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def basics():
    from support import BASICS

    import mlir_offload

    return mlir_offload.compile(BASICS)
