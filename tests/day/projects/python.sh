#!/bin/bash
set_up_hooks() { pre-commit install; }
install() {
  python3 -m venv .venv
  .venv/bin/pip install -q -r requirements.txt -e .
  .venv/bin/pip list
  pre-commit install
}
build() { .venv/bin/pip wheel -q --no-deps -w dist .; }
check() { .venv/bin/pytest -q; }
serve() { fetch_from .venv/bin/python -m shop.server; }
format() { .venv/bin/black -q .; }
edit() { echo "REVISION   =   'second'" >>"src/shop/item$1.py"; }
