import pytest

from shop import SETTINGS
from shop.item0 import Entry, Item0Stock


def test_adds_up_entries_of_one_name(tmp_path):
    stock = Item0Stock()
    stock.add(Entry("Lamp", 100, 1))
    stock.add(Entry("Lamp", 100, 2))
    report = tmp_path / "total"
    report.write_text(str(stock.total()))
    assert report.read_text() == "300"


def test_refuses_an_entry_without_a_name():
    with pytest.raises(ValueError):
        Item0Stock().add(Entry("", 1, 1))


def test_has_a_key():
    assert SETTINGS["has_key"]
