import itertools
import re
from pathlib import Path

import pytest
from export.samples import READY

from ladi_ros.errors import LadiError
from ladi_ros.store.record import STATES, Kind, Record
from ladi_ros.store.transitions import TRANSITIONS, after


def steps():
    for state, kind in itertools.product(("", *STATES), Kind):
        try:
            yield state, kind, after(Record("c", state=state), kind, READY).state
        except LadiError:
            continue


def test_every_state_is_reached_and_only_an_inspection_or_the_operator_puts_a_hide_on_its_way():
    assert {to for *_, to in steps()} == set(STATES)
    moves = [(state, kind, to) for state, kind, to in steps() if state != to]
    assert {kind for _, kind, to in moves if to == "pending"} == {"ready", "released", "redelivery", "not_sent"}
    assert {state for state, _, to in moves if to == "sending"} == {"pending"}
    assert not {state for state, *_ in moves} & {"rejected", "failed"}


def test_the_database_refuses_what_the_table_lacks_and_keeps_nothing_of_a_failed_transaction(store):
    record, heard = store.inspect("A"), []
    store.database.on_change = heard.append
    with pytest.raises(LadiError, match="only one that is pending can be sent"), store.database.transaction():
        store.database.apply(store.database.apply(record, Kind.OUTDATED, ""), Kind.SENDING, "")
    assert store.now(record) == record and not heard


def test_the_manual_has_the_same_table():
    text = (Path(__file__).parents[2] / "docs/store.md").read_text(encoding="utf-8")
    rows = {kind: cells for kind, *cells in re.findall(r"^\| `(\w+)` \|([^|]*)\|([^|]*)\|[^|]*\|$", text, re.MULTILINE)}
    for kind, transition in TRANSITIONS.items():
        before, to = ({*re.findall(r"\w+", cell)} for cell in rows[kind])
        assert before == ({"any"} if transition.before == STATES else {*transition.before} - {""})
        assert to == {transition.after or "unchanged"}
