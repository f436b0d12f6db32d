const express = require('express');

/** @typedef {{name: string, cents: number, count: number}} Entry */

class Item0Stock {
  constructor() {
    /** @type {Map<string, Entry>} */
    this.entries = new Map();
  }

  /** @param {Entry} entry */
  add({ name, cents, count }) {
    if (!name || cents < 0 || count < 1) {
      throw new RangeError('An entry needs a name, a price and a count.');
    }
    const before = this.entries.get(name);
    this.entries.set(name, { name, cents, count: count + (before ? before.count : 0) });
  }

  list() {
    return [...this.entries.values()].sort((a, b) => a.name.localeCompare(b.name));
  }

  total() {
    return this.list().reduce((sum, entry) => sum + entry.cents * entry.count, 0);
  }
}

exports.Item0Stock = Item0Stock;
exports.routes = () => {
  const stock = new Item0Stock();
  return express.Router()
    .get('/', (request, response) => response.json(stock.list()))
    .post('/', (request, response) => {
      stock.add(request.body);
      response.json({ total: stock.total() });
    });
};
