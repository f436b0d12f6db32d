const fs = require('fs');

const lines = fs.readFileSync('.env', 'utf8').split('\n').filter(line => line.includes('='));
const env = Object.fromEntries(lines.map(line => line.split(/=(.*)/, 2)));

module.exports = { level: env.LOG_LEVEL, database: new URL(env.DATABASE_URL).protocol, hasKey: Boolean(env.API_KEY) };
