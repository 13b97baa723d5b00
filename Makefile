GOLANGCI_LINT ?= golangci-lint

.PHONY: build dist demo demo-service test test-fast test-race test-url lint bench bench-proxy chaos soak screenshots

build:
	CGO_ENABLED=0 go build -o bin/dlxbench .

dist:
	scripts/dist.sh

demo: build
	bin/dlxbench run requeue-vs-dlx

# The first service has a fault, so its audit must exit with 1.
DEMO_AUDIT = bin/dlxbench audit --queue orders --template examples/order.json -- bin/example-service
demo-service: build
	CGO_ENABLED=0 go build -o bin/example-service ./examples/go
	FAULT=ack-before-republish $(DEMO_AUDIT); test $$? = 1
	$(DEMO_AUDIT)

# Most tests wait for a broker, so many go at once.
test:
	go test -p 3 -parallel 8 -timeout 15m ./...

# Only the tests that need no broker.
test-fast:
	go test -short ./...

# The tests that need no control of their broker, on the one at URL.
test-url:
	@test -n "$$URL" || { echo "give the broker: make test-url URL=amqp://USER:PASSWORD@HOST/VHOST" >&2; exit 2; }
	DLXBENCH_TEST_URL="$$URL" go test -count=1 -p 1 -parallel 8 -timeout 15m ./runner ./internal/capacity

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

# OMQ adds the peer: the path of the omq binary.
bench: bench-proxy
	go run ./bench

# TOXIPROXY adds the peer: the path of toxiproxy-server.
bench-proxy:
	go test ./runner/internal/proxy -run '^$$' -bench Hop -benchtime 1x -timeout 20m
