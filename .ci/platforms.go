// Platforms type-checks the module and all that it imports for the platforms that no test runs on.
// Compiling for them would take about fifteen times as long.
package main

import (
	"log"
	"os"

	"golang.org/x/tools/go/packages"
)

func main() {
	for _, system := range []string{"linux", "darwin"} {
		env := append(os.Environ(), "GOOS="+system, "GOARCH=arm64", "CGO_ENABLED=0")
		loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Env: env}, "./...")
		if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			log.Fatalf("recnb does not build for %s/arm64: %v", system, err)
		}
	}
}
