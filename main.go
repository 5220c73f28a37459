// Command function-versioned is a Crossplane composition function that carries
// every version of its logic, and chooses one for each composite resource.
package main

import "github.com/function-versioned/function-versioned/cli"

func main() { cli.Main(newFunction) }
