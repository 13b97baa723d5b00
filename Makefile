GOLANGCI_LINT ?= golangci-lint

.PHONY: build demo test lint bench chaos screenshots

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

chaos:
	go test ./runner -run TestRandomFaults -v -timeout 60m -schedules 50

bench:
	go run ./bench
