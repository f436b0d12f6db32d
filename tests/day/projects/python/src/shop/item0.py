from dataclasses import asdict, dataclass, replace

from flask import Blueprint, request


@dataclass(frozen=True)
class Entry:
    name: str
    cents: int
    count: int


class Item0Stock:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}

    def add(self, entry: Entry) -> None:
        if not entry.name or entry.cents < 0 or entry.count < 1:
            raise ValueError("An entry needs a name, a price and a count.")
        if before := self.entries.get(entry.name):
            entry = replace(entry, count=entry.count + before.count)
        self.entries[entry.name] = entry

    def total(self) -> int:
        return sum(entry.cents * entry.count for entry in self.entries.values())


def routes() -> Blueprint:
    stock = Item0Stock()
    blueprint = Blueprint("item0", __name__)

    @blueprint.get("")
    def show() -> list[dict[str, object]]:
        return [asdict(entry) for _, entry in sorted(stock.entries.items())]

    @blueprint.post("")
    def add() -> dict[str, int]:
        stock.add(Entry(**request.get_json()))
        return {"total": stock.total()}

    return blueprint
