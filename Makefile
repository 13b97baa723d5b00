GOLANGCI_LINT ?= golangci-lint

.PHONY: build demo test lint bench screenshots

build:
	CGO_ENABLED=0 go build -o bin/dlxbench .

demo: build
	bin/dlxbench run requeue-vs-dlx

# One package at a time: each starts a broker, and they would compete for cores.
test:
	go test -p 1 -timeout 15m ./...

lint:
	$(GOLANGCI_LINT) run ./...

screenshots: build
	docs/screenshots.sh

bench:
	go run ./bench
