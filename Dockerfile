# The function's runtime image, for those who need another base. The package
# command builds the Crossplane package, and needs no Docker.

ARG GO_VERSION=1.26

# Go cross-compiles, so this stage always runs on the builder's own platform.
FROM --platform=${BUILDPLATFORM} golang:${GO_VERSION} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=${TARGETOS} GOARCH=${TARGETARCH} go build -trimpath -ldflags='-s -w' -o /function .

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /function /function
# Kubernetes can only check runAsNonRoot against a number.
USER 65532:65532
EXPOSE 9443 8080
ENTRYPOINT ["/function"]
