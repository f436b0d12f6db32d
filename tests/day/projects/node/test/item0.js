const assert = require('assert');
const settings = require('../src/settings');
const { Item0Stock } = require('../src/item0');

describe('Item0Stock', () => {
  it('adds up entries of one name', () => {
    const stock = new Item0Stock();
    stock.add({ name: 'Lamp', cents: 100, count: 1 });
    stock.add({ name: 'Lamp', cents: 100, count: 2 });
    assert.strictEqual(stock.total(), 300);
  });

  it('refuses an entry without a name', () => {
    assert.throws(() => new Item0Stock().add({ name: '', cents: 1, count: 1 }), RangeError);
  });

  it('has a key', () => assert.ok(settings.hasKey));
});
