// Package npm installs the JavaScript packages that the benchmarks compare netgen with.
package npm

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Install installs packages into a folder of the given name in the user's cache, and returns the folder's path.
// A folder that is already complete is reused, so the name must change whenever the packages do.
func Install(ctx context.Context, name string, packages ...string) (dir string, err error) {
	if _, err := exec.LookPath("node"); err != nil {
		return "", fmt.Errorf("it needs Node: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(cache, "netgen-bench", name)
	if _, err := os.Stat(filepath.Join(dir, "package-lock.json")); err == nil {
		return dir, nil
	}
	args := append([]string{"install", "--ignore-scripts", "--save-exact", "--prefix", dir}, packages...)
	if out, err := exec.CommandContext(ctx, "npm", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm install: %w\n%s", err, out)
	}
	return dir, nil
}
