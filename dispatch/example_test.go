package dispatch_test

import (
	"context"
	"fmt"
	"log"
	"time"

	function "github.com/crossplane/function-sdk-go"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/resource"
	"github.com/crossplane/function-sdk-go/response"

	"github.com/function-versioned/function-versioned/dispatch"
)

// Bucket stands for a function written for the SDK.
type Bucket struct{ Tier string }

func (f Bucket) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := response.To(req, response.DefaultTTL)
	rsp.Desired = &fnv1.State{Resources: map[string]*fnv1.Resource{
		"bucket": {Resource: resource.MustStructJSON(`{"apiVersion": "example.org/v1", "kind": "Bucket", "spec": {"tier": "` + f.Tier + `"}}`)},
	}}
	return rsp, nil
}

func Example() {
	d, err := dispatch.New([]dispatch.Version{
		{Name: "2026.12", Function: Bucket{Tier: "standard"}},
		{Name: "2027.1", Function: Bucket{Tier: "archive"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	rsp, err := d.RunFunction(context.Background(), &fnv1.RunFunctionRequest{
		Input: resource.MustStructJSON(`{"apiVersion": "v1", "kind": "ConfigMap", "logicVersion": "2026.12"}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	bucket := rsp.GetDesired().GetResources()["bucket"].GetResource().AsMap()
	fmt.Println(bucket["spec"])
	fmt.Println(rsp.GetConditions()[0].GetMessage())
	// Output:
	// map[tier:standard]
	// 2026.12 is running, chosen by the input's logicVersion
}

// A fixed clock shows what a rollout does to one XR as time goes by.
func ExampleWithClock() {
	now := time.Date(2027, time.January, 16, 2, 30, 0, 0, time.UTC) // A Saturday.
	d, err := dispatch.New([]dispatch.Version{
		{Name: "v1", Function: Bucket{Tier: "standard"}},
		{Name: "v2", Function: Bucket{Tier: "archive"}},
	}, dispatch.WithClock(func() time.Time { return now }))
	if err != nil {
		log.Fatal(err)
	}
	req := &fnv1.RunFunctionRequest{
		Input: resource.MustStructJSON(`{
			"logicVersion": "v2",
			"rollout": {"from": "v1", "window": {"dayOfWeek": "sunday", "timeOfDay": "02:00", "duration": "2h"}}
		}`),
		Observed: &fnv1.State{Resources: map[string]*fnv1.Resource{
			"bucket": {Resource: resource.MustStructJSON(`{"apiVersion": "example.org/v1", "kind": "Bucket"}`)},
		}},
	}
	for range 2 {
		rsp, err := d.RunFunction(context.Background(), req)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", now.Weekday(), rsp.GetConditions()[0].GetMessage())
		now = now.AddDate(0, 0, 1)
	}
	// Output:
	// Saturday: v1 is running as edition v1@e3b0c44298fc; v2@e3b0c44298fc awaits the window from 2027-01-17T02:00:00Z to 2027-01-17T04:00:00Z
	// Sunday: v2 is running as edition v2@e3b0c44298fc, the target of the rollout
}

func ExampleWithDefault() {
	versions := []dispatch.Version{{Name: "v1", Function: Bucket{}}, {Name: "v2", Function: Bucket{}}}
	d, err := dispatch.New(versions, dispatch.WithDefault("v1"))
	if err != nil {
		log.Fatal(err)
	}
	rsp, err := d.RunFunction(context.Background(), &fnv1.RunFunctionRequest{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rsp.GetConditions()[0].GetMessage())
	// Output: v1 is running, the default, as neither the input nor the revision chooses a version
}

// A Dispatcher is a function like any other, so the SDK can serve it.
func Example_sdk() {
	d, err := dispatch.New([]dispatch.Version{{Name: "v1", Function: Bucket{Tier: "standard"}}})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(function.Serve(d, function.MTLSCertificates("/tls/server")))
}
