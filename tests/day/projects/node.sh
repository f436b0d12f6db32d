#!/bin/bash
set_up_hooks() { npm run prepare; }
install() { npm install; }
build() { npm run build; }
check() { npm test; }
serve() { fetch_from node dist/server.js; }
format() { npm run format; }
edit() { echo 'exports.revision   =   "second"' >>"src/item$1.js"; }
