const express = require('express');
const settings = require('./settings');

const app = express().use(express.json());
app.get('/settings', (request, response) => response.json(settings));
app.use('/item0', require('./item0').routes());

const server = app.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
