package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/netgen-go/netgen/schema"
)

// unversioned is the placeholder version that go.mod requires for a module which is replaced by a local folder.
const unversioned = "v0.0.0"

// origin returns the version of netgen that this program was built from. If the program was built from a local
// checkout, origin returns a placeholder version and the checkout's folder.
func origin() (version, checkout string, err error) {
	var built debug.Module
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main
	}
	// Only a module that was downloaded has a checksum.
	if built.Sum != "" && built.Replace == nil {
		return built.Version, "", nil
	}
	// The source's path is missing after -trimpath, but the program may still be inside the checkout.
	_, source, _, _ := runtime.Caller(0)
	program, _ := os.Executable()
	for _, file := range []string{source, program} {
		for dir := filepath.Dir(file); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if checkCheckout(dir) == nil {
				return unversioned, dir, nil
			}
		}
	}
	if semver.IsValid(built.Version) && !strings.HasSuffix(built.Version, "+dirty") {
		return built.Version, "", nil
	}
	return "", "", errors.New(
		"this netgen was built from a checkout that it cannot find; say where that is with --checkout")
}

func checkCheckout(dir string) error {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil || modfile.ModulePath(text) != schema.Module {
		return fmt.Errorf("%s is not a checkout of netgen", dir)
	}
	return nil
}
