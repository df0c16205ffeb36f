// Command all runs the generators named as arguments, or every one. For each it
// writes the assembly, its declarations, and placeholders for other processors.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

var (
	declaration = regexp.MustCompile(`(?m)^func .*$`)
	constraint  = regexp.MustCompile(`(?m)^//go:build .*$`)
	pragma      = regexp.MustCompile(`(?m)^//go:noescape\n`)
)

func main() {
	families := os.Args[1:]
	if len(families) == 0 {
		mains, _ := filepath.Glob("*/main.go")
		for _, file := range mains {
			if family := filepath.Dir(file); family != "all" {
				families = append(families, family)
			}
		}
	}
	for _, family := range families {
		if err := generate(family); err != nil {
			log.Fatalf("%s: %v", family, err)
		}
	}
}

func generate(family string) error {
	stem := "../" + family
	avo := exec.Command("go", "run", "./"+family, "-pkg", "simd", "-out", stem+"_amd64.s", "-stubs", stem+"_amd64.go")
	if output, err := avo.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	stubs, err := os.ReadFile(stem + "_amd64.go")
	if err != nil {
		return err
	}
	if !bytes.Contains(stubs, []byte("//go:build !purego")) {
		return fmt.Errorf(`the generator must call ConstraintExpr("!purego")`)
	}
	other := constraint.ReplaceAll(stubs, []byte("//go:build !amd64 || purego"))
	other = declaration.ReplaceAll(pragma.ReplaceAll(other, nil), []byte("$0 {\n\tpanic(\"simd: no assembly\")\n}"))
	if other, err = format.Source(other); err != nil {
		return err
	}
	return os.WriteFile(stem+"_other.go", other, 0o644)
}
