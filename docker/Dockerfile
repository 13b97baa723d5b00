# From the top of the checkout: docker build -f docker/Dockerfile -t dlxbench .
FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=unknown
RUN sh scripts/stage.sh /out "$VERSION"

# Alpine has the root certificates that amqps needs, and the tar that kubectl cp needs.
FROM alpine:3.22
COPY --from=build /out/dlxbench /usr/local/bin/
COPY --from=build /out/LICENSE /usr/share/doc/dlxbench/
COPY --from=build /out/licenses /usr/share/doc/dlxbench/licenses
RUN install -d -o 65532 -g 65532 /work
# A run lists its queues in the cache folder, so that must be writable by any --user.
ENV XDG_CACHE_HOME=/tmp/cache
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["dlxbench"]
CMD ["--help"]
