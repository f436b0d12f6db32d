repos:
  - repo: local
    hooks:
      - {id: black, name: black, entry: .venv/bin/black -q --check, language: system, types: [python]}
