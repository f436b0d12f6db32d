// As husky does at each `npm install`: points git at a folder of small hooks, which call the tracked ones.
const { execFileSync } = require('child_process');
const fs = require('fs');

execFileSync('git', ['config', 'core.hooksPath', '.husky/_']);
fs.mkdirSync('.husky/_', { recursive: true });
fs.writeFileSync('.husky/_/.gitignore', '*');
fs.writeFileSync('.husky/_/pre-commit', '#!/bin/sh\nexec sh -e .husky/pre-commit\n', { mode: 0o755 });
