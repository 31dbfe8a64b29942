package pathutil_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/pathutil"
)

func ExampleExpand() {
	path, _ := pathutil.Expand("~/.kube/config")
	fmt.Println(filepath.IsAbs(path), strings.HasSuffix(path, "/.kube/config"))

	_, err := pathutil.Expand("~.kube/config")
	fmt.Println(err)
	// Output:
	// true true
	// there is no user ".kube" (write "~/.kube" for a path in your home directory, or "./~.kube" for a file of that name)
}

func ExampleValidateExecutable() {
	err := pathutil.ValidateExecutable("/opt/no-such-runtime/bin/runc")
	fmt.Println(errors.Is(err, errtypes.NotFound), err)
	// Output: true "/opt/no-such-runtime/bin/runc" does not exist
}

// A program is installed in one place, and configured as being in another.
func ExampleEnsureLink() {
	installed, _ := os.Executable()
	bin, err := os.MkdirTemp("", "bin")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	configured := filepath.Join(bin, filepath.Base(installed))

	fmt.Println(pathutil.EnsureLink(installed, configured))
	fmt.Println(pathutil.EnsureLink(installed, configured))
	fmt.Println(pathutil.ValidateExecutable(configured))
	// Output:
	// true <nil>
	// false <nil>
	// <nil>
}
