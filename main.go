// Command dlxbench is a load and chaos harness for RabbitMQ's failure paths.
package main

import (
	"os"

	"dlxbench/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args))
}
