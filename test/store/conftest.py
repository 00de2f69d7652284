import pytest
from store.office import Office


@pytest.fixture
def open_office(tmp_path):
    offices = []

    def make(**options):
        offices.append(Office(tmp_path, **options))
        return offices[-1]

    yield make
    for office in offices:
        office.dispatch.close()


@pytest.fixture
def office(open_office):
    return open_office()
