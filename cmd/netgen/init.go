package main

import (
	"cmp"
	"errors"
	"fmt"
	gobuild "go/build"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/netgen-go/netgen/schema"
	"github.com/netgen-go/netgen/templates"
)

// initCommand is netgen init, which writes a new game.
type initCommand struct {
	Dir      string `arg:"" help:"The folder for it, which is made if need be. No file in it is replaced."`
	Module   string `placeholder:"PATH" help:"Its module path. The default is example.com and the folder's name."`
	Checkout string `placeholder:"DIR" help:"A checkout of netgen to depend on."`
	Rooms    bool   `help:"Make a game whose server runs many matches, with quick play and private codes."`
}

// Help adds to what kong prints for netgen init --help.
func (*initCommand) Help() string {
	return "Without --checkout, the game depends on the version or the checkout that this program was built from."
}

// Run writes every file of the game, or none if anything fails.
func (c *initCommand) Run(e *env) error {
	dir := e.resolve(c.Dir)
	project, err := c.project(e, dir)
	if err != nil {
		return err
	}
	files, err := templates.Game(project)
	if err != nil {
		return err
	}

	// Besides the files from the templates, the go command writes go.sum and the generator writes net_gen.go.
	names := append(slices.Sorted(maps.Keys(files)), "go.sum", "internal/game/"+schema.GeneratedFile)
	err = cmp.Or(
		checkNamesAreFree(dir, names),
		checkPackageName(dir, "main"),
		checkPackageName(filepath.Join(dir, "internal", "game"), "game"),
	)
	if err != nil {
		return err
	}

	// The game is prepared in a temporary folder, so that a failure leaves nothing behind in the user's folder,
	// and so that the user's other files cannot affect go mod tidy or the generator.
	stage, err := os.MkdirTemp("", "netgen-init-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stage) }() // A leftover in the system's temporary folder does no harm.
	if err := stageGame(e, stage, files, project); err != nil {
		return err
	}
	if err := copyAllOrNone(stage, dir, names); err != nil {
		return err
	}

	source := cmp.Or(project.Checkout, project.Version)
	fmt.Fprintf(e.stdout, "Made %s in %s, on netgen %s. In that folder:\n\n", project.Module, c.Dir, source)
	fmt.Fprint(e.stdout, "\tgo run .\n\tgo test ./...\n")
	if workspace := workspaceOf(e, dir); workspace != "" {
		fmt.Fprintf(e.stdout, "\nIt is inside the workspace %s, so first run there: go work use .\n", workspace)
	}
	return nil
}

// workspaceOf returns the path of the go.work file that governs a folder, or "" if there is none.
func workspaceOf(e *env, dir string) string {
	command := exec.CommandContext(e.ctx, "go", "env", "GOWORK")
	command.Dir = dir
	output, _ := command.Output() // The answer is only for a hint, so a failure is not worth reporting.
	if workspace := strings.TrimSpace(string(output)); workspace != "off" {
		return workspace
	}
	return ""
}

// resolve makes a path from the command line absolute.
func (e *env) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(e.dir, path)
}

// project returns the settings for the templates: the game's module path, and the version or the checkout of
// netgen that the game depends on.
func (c *initCommand) project(e *env, dir string) (templates.Project, error) {
	project := templates.Project{Module: cmp.Or(c.Module, defaultModulePath(dir)), Rooms: c.Rooms}
	if err := module.CheckImportPath(project.Module); err != nil {
		return project, fmt.Errorf("--module: %w", err)
	}
	if c.Checkout != "" {
		project.Version = unversioned
		project.Checkout = e.resolve(c.Checkout)
		return project, checkCheckout(project.Checkout)
	}
	var err error
	project.Version, project.Checkout, err = origin()
	return project, err
}

// defaultModulePath names a module after its folder, unless the go command would not accept that name.
func defaultModulePath(dir string) string {
	name := strings.ToLower(filepath.Base(dir))
	name = regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(name, "-")
	name = strings.Trim(name, "-")

	path := "example.com/" + name
	isReserved := name == "vendor" || name == "internal"
	if isReserved || module.CheckPath(path) != nil {
		return "example.com/game"
	}
	return path
}

// checkNamesAreFree returns an error if a folder already has any of the named files.
func checkNamesAreFree(dir string, names []string) error {
	var taken []string
	for _, name := range names {
		_, err := os.Lstat(filepath.Join(dir, name))
		if err == nil {
			taken = append(taken, name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(taken) > 0 {
		return fmt.Errorf("%s already has %s; nothing was written", dir, strings.Join(taken, ", "))
	}
	return nil
}

// checkPackageName returns an error if a folder has Go files of a package other than want,
// because those files could not be built together with the game's.
func checkPackageName(dir, want string) error {
	// The error can be ignored: ImportDir returns the package's name whenever the folder has a Go file.
	pkg, _ := gobuild.ImportDir(dir, 0)
	if pkg.Name == "" || pkg.Name == want {
		return nil
	}
	return fmt.Errorf("%s already has package %s, and the game needs package %s there; nothing was written",
		dir, pkg.Name, want)
}

// stageGame writes the game's files to the temporary folder named by stage. It then runs go mod tidy, the
// formatter and the generator in that folder.
func stageGame(e *env, stage string, files map[string][]byte, project templates.Project) error {
	for name, text := range files {
		path := filepath.Join(stage, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return err
		}
	}

	for _, args := range [][]string{{"mod", "tidy"}, {"fmt", "./..."}, {"generate", "./..."}} {
		command := exec.CommandContext(e.ctx, "go", args...)
		command.Dir = stage
		command.Env = append(os.Environ(), "GOWORK=off")
		output, err := command.CombinedOutput()
		if err == nil {
			continue
		}
		details := strings.TrimSpace(string(output))
		if project.Checkout == "" && args[0] == "mod" {
			details += "\nIf netgen " + project.Version + " cannot be downloaded, " +
				"set GOPRIVATE and git's insteadOf as for installing it, or pass --checkout."
		}
		return fmt.Errorf("go %s: %w; nothing was written\n%s", strings.Join(args, " "), err, details)
	}
	return nil
}

// copyAllOrNone copies the named files from one folder to another. If a copy fails, it removes the files that it made.
func copyAllOrNone(from, to string, names []string) error {
	var created []string
	for _, name := range names {
		target := filepath.Join(to, name)
		wasCreated, err := copyToNewFile(filepath.Join(from, name), target)
		if wasCreated {
			created = append(created, target)
		}
		if err != nil {
			for _, path := range slices.Backward(created) {
				err = errors.Join(err, os.Remove(path))
			}
			return err
		}
	}
	return nil
}

// copyToNewFile copies a file, and fails if the target has appeared since checkNamesAreFree looked for it.
// It reports whether it created the target, which can be true even when writing to the target failed.
func copyToNewFile(source, target string) (created bool, err error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return false, err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return false, err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return false, err
	}
	_, err = file.Write(text)
	return true, errors.Join(err, file.Close())
}
