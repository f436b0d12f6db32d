#!/bin/bash
set_up_hooks() { make hooks; }
install() { go mod tidy 2>&1 | sort; }
build() { make; }
check() { go vet ./... && go test ./...; }
serve() { fetch_from bin/shop; }
format() { gofmt -l -w .; }
edit() { echo 'const   Revision="second"' >>"item$1/item$1.go"; }
