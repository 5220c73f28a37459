// Release stands for the next release of function-patch-and-transform: a program on the Go SDK, with its template's flags, that
// formats numbers correctly. Like any such program, it tries to serve metrics on port 8080.
package main

import (
	"context"
	"flag"
	"log"
	"time"

	sdk "github.com/crossplane/function-sdk-go"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

type function struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
}

func (function) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return v2.New(time.Hour).Function.RunFunction(ctx, req)
}

func main() {
	network, address, insecure := flag.String("network", "tcp", ""), flag.String("address", ":9443", ""), flag.Bool("insecure", false, "")
	flag.Parse()
	log.Fatal(sdk.Serve(function{}, sdk.Listen(*network, *address), sdk.Insecure(*insecure)))
}
