GOLANGCI_LINT ?= golangci-lint

.PHONY: build dist demo test test-fast test-race lint bench chaos soak screenshots

build:
	CGO_ENABLED=0 go build -o bin/dlxbench .

dist:
	scripts/dist.sh

demo: build
	bin/dlxbench run requeue-vs-dlx

# Most tests wait for a broker, so many go at once.
test:
	go test -p 3 -parallel 8 -timeout 15m ./...

# Only the tests that need no broker.
test-fast:
	go test -short ./...

test-race:
	go test -race -parallel 8 -timeout 15m ./runner/...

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
