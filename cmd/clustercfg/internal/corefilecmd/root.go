package corefilecmd

import (
	"errors"
	"io/fs"
	"os"

	"github.com/clustercfg/clustercfg/source"
)

// A rootFS is a directory like [os.DirFS], but findings call its files by the
// paths that the user can open, not by their names below the root.
type rootFS string

func (r rootFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(os.DirFS(string(r)), name) }

func (r rootFS) Open(name string) (fs.File, error) {
	file, err := os.DirFS(string(r)).Open(name)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		src, err := source.Read(file)
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return readFile{file, src.Reader()}, nil
	}
	return file, nil
}

// A readFile is an open file whose text has been read.
type readFile struct {
	fs.File
	source.Carrier
}

func (f readFile) Read(p []byte) (int, error) { return f.Carrier.Read(p) }
