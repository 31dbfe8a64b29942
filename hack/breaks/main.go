// Breaks reads the incompatible changes that apidiff prints, and fails for each of a
// documented name that the changelog does not mention.
//
//	breaks RELEASED-TREE CHANGELOG < CHANGES
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: breaks RELEASED-TREE CHANGELOG < CHANGES")
	}
	pages, err := filepath.Glob(filepath.Join(os.Args[1], "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		log.Fatal("the released tree has no docs")
	}
	changes, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	missing := unannounced(string(changes), read(append(pages, filepath.Join(os.Args[1], "README.md"))...), read(os.Args[2]))
	for _, change := range missing {
		fmt.Println("not in the changelog:", change)
	}
	fmt.Printf("%d incompatible changes, %d of them of documented names that the changelog lacks\n", len(changeLine.FindAllString(string(changes), -1)), len(missing))
	if len(missing) > 0 {
		os.Exit(1)
	}
}

func read(paths ...string) string {
	var all strings.Builder
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		all.Write(data)
	}
	return all.String()
}

var (
	// A change is such as "- ./kubeconfig.(*Config).Check: changed from A to B".
	changeLine = regexp.MustCompile(`(?m)^- (?:package )?\S*?(\w+)(?:, method set of \S+)?: (?:changed from (.*) to (.*)|.*)$`)
	code       = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	word       = regexp.MustCompile(`\w+`)
	typeName   = regexp.MustCompile(`(?:\w+\.)?([A-Z]\w*)`)
)

// namesIn returns the words that a page writes as code.
func namesIn(page string) map[string]bool {
	names := map[string]bool{}
	for _, name := range word.FindAllString(strings.Join(code.FindAllString(page, -1), " "), -1) {
		names[name] = true
	}
	return names
}

// unannounced returns the changes of names in the docs that the changelog lacks. A
// change that only follows a type into another package is announced with that type.
func unannounced(changes, docs, changelog string) []string {
	documented, announced := namesIn(docs), namesIn(changelog)
	var missing []string
	for _, m := range changeLine.FindAllStringSubmatch(changes, -1) {
		moved := movedTypes(m[2], m[3])
		followsType := len(moved) > 0 && !slices.ContainsFunc(moved, func(name string) bool { return !announced[name] })
		if m[2] != "" && m[2] == m[3] { // One of its types has become an alias, and apidiff does not say which.
			followsType = slices.ContainsFunc(word.FindAllString(m[2], -1), func(name string) bool { return typeName.MatchString(name) && announced[name] })
		}
		if documented[m[1]] && !announced[m[1]] && !followsType {
			missing = append(missing, strings.TrimPrefix(m[0], "- "))
		}
	}
	return missing
}

var importPath = regexp.MustCompile(`[\w.-]+/`)

// movedTypes returns the types in which two signatures differ, if they differ only in
// the packages of those.
func movedTypes(from, to string) []string {
	from, to = importPath.ReplaceAllString(from, ""), importPath.ReplaceAllString(to, "")
	if typeName.ReplaceAllString(from, "$1") != typeName.ReplaceAllString(to, "$1") {
		return nil
	}
	var moved []string
	after := typeName.FindAllString(to, -1)
	for i, m := range typeName.FindAllStringSubmatch(from, -1) {
		if m[0] != after[i] {
			moved = append(moved, m[1])
		}
	}
	return moved
}
