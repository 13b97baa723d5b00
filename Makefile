GOLANGCI_LINT ?= golangci-lint

.PHONY: build dist demo test lint bench chaos soak screenshots

build:
	CGO_ENABLED=0 go build -o bin/dlxbench .

dist:
	scripts/dist.sh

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

soak:
	go test ./runner -run TestSoak -v -timeout 40m -soak 20m

# OMQ and PERFTEST add the peers: the paths of the omq binary and the PerfTest jar.
bench:
	go run ./bench
