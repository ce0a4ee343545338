// Typecheck checks that steadybench would compile for other systems, in seconds where compiling its
// dependencies takes minutes.
//
//	go run ./packaging/typecheck windows/amd64 darwin/arm64
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	for _, platform := range os.Args[1:] {
		system, architecture, _ := strings.Cut(platform, "/")
		if err := check(system, architecture); err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
	}
}

// listed is a package as go list describes it, with the packages that are checked already.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string

	checked map[string]*types.Package
}

func (l listed) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	return l.checked[cmp.Or(l.ImportMap[path], path)], nil
}

func check(system, architecture string) error {
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap", "steadybench/cmd/steadybench")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0"), os.Stderr
	output, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	positions, checked := token.NewFileSet(), map[string]*types.Package{}
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); { // each follows its imports
		pkg := listed{checked: checked}
		if err := packages.Decode(&pkg); err != nil {
			return err
		}
		files := make([]*ast.File, len(pkg.GoFiles))
		for i, name := range pkg.GoFiles {
			if files[i], err = parser.ParseFile(positions, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution); err != nil {
				return err
			}
		}
		ours := strings.HasPrefix(pkg.ImportPath, "steadybench/")
		config := types.Config{Importer: pkg, Sizes: types.SizesFor("gc", architecture), IgnoreFuncBodies: !ours}
		if checked[pkg.ImportPath], err = config.Check(pkg.ImportPath, positions, files, nil); err != nil {
			return err
		}
	}
	return nil
}
