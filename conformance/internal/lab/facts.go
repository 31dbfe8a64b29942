package lab

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/clustercfg/clustercfg/internal/factfile"
)

// FactsDir is the folder with the facts of package components, from the root of the repository.
const FactsDir = "components/internal/kubefacts"

// Facts returns the facts in "releases" or "etcd", oldest first, for a test that runs two
// folders below the root.
func Facts(folder string) []*factfile.Release {
	all, err := factfile.Read(os.DirFS(filepath.Join("..", "..", FactsDir, folder)), "*.txt")
	if err != nil || len(all) == 0 {
		panic(fmt.Sprint("there are no facts in ", folder, ": ", err))
	}
	return all
}
