// Package tests holds the checks of the project as a whole.
package tests

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/pgcalf/pgcalf"

// layers lists the top-level directories from the top down. "." is the root package.
var layers = []string{
	"tests", "cmd", "pgcalftest", ".", "server", "replication", "session", "executor", "planner",
	"parser", "expr", "catalog", "toast", "storage", "settings", "types", "internal", "pgerr",
}

func layerOf(dir string) int {
	top, _, _ := strings.Cut(dir, "/")
	return slices.Index(layers, top)
}

func TestPackagesImportOnlyThoseBelow(t *testing.T) {
	err := fs.WalkDir(os.DirFS(".."), ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case entry.Name() == "testdata" || dir != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		if pkg, _ := build.ImportDir(path.Join("..", dir), 0); len(pkg.GoFiles) > 0 {
			checkImports(t, dir, pkg.Imports)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func checkImports(t *testing.T, dir string, imports []string) {
	if layerOf(dir) < 0 {
		t.Errorf("%s is in no layer", dir)
	}
	for _, imported := range imports {
		if rest, ours := strings.CutPrefix(imported, module); ours && layerOf(path.Join(".", rest)) < layerOf(dir) {
			t.Errorf("%s imports %s, which is above it", dir, imported)
		}
	}
}
