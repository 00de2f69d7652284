import pytest
from store.fixture import StoreFixture


@pytest.fixture
def open_store(tmp_path):
    stores = []

    def make(**options):
        stores.append(StoreFixture(tmp_path, **options))
        return stores[-1]

    yield make
    for store in stores:
        store.dispatch.close()


@pytest.fixture
def store(open_store):
    return open_store()
