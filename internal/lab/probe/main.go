// Probe runs one operation on the back end, to show that a set of link flags makes a working cell.
package main

import (
	"log"

	"github.com/recnb/recnb/internal/backend"
)

func main() {
	if _, err := backend.Check(); err != nil {
		log.Fatal(err)
	}
}
