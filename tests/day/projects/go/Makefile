.PHONY: all hooks

all:
	go build -o bin/shop .

hooks:
	install hooks/pre-commit .git/hooks/
