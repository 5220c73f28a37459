// Package input generates the CRD that describes this function's input.
package input

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.20.1 paths=./v1beta1 crd:crdVersions=v1 output:artifacts:config=../package/input
