package bulk

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/pgcalf/pgcalf/pgerr"
)

const useClientHint = `COPY %s instructs the PostgreSQL server process to %s a file. You may want a client-side facility such as psql's \copy.`

// OpenFile opens the file of a COPY FROM.
func OpenFile(name string) (io.ReadCloser, error) {
	if !filepath.IsAbs(name) {
		return nil, pgerr.Unsupported("COPY FROM a relative path").WithHint(useClientHint, "FROM", "read")
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is a directory`, name)
	}
	file, err := openFile(name, os.O_RDONLY, "reading", "FROM", "read")
	return inputFile{file}, err
}

type inputFile struct{ *os.File }

func (f inputFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	if err != nil && !isEnd(err) {
		err = fileError(err, "could not read from COPY file")
	}
	return n, err
}

// OutputFile is the file of a COPY TO.
type OutputFile struct {
	file   *os.File
	buffer *bufio.Writer
}

// WriteLine adds to the file.
func (f OutputFile) WriteLine(line []byte) error {
	_, err := f.buffer.Write(line)
	return writeError(err)
}

// Close writes what is left.
func (f OutputFile) Close() error { return writeError(cmp.Or(f.buffer.Flush(), f.file.Close())) }

func writeError(err error) error {
	if err != nil {
		return fileError(err, "could not write to COPY file")
	}
	return nil
}

// CreateFile opens and empties the file of a COPY TO.
func CreateFile(name string) (OutputFile, error) {
	if !filepath.IsAbs(name) {
		return OutputFile{}, pgerr.New(pgerr.InvalidName, "relative path not allowed for COPY to file")
	}
	file, err := openFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, "writing", "TO", "write")
	return OutputFile{file, bufio.NewWriterSize(file, 64<<10)}, err
}

// openFile refuses a pipe or a device, since nothing could cancel a wait for it.
func openFile(name string, flags int, purpose, direction, verb string) (*os.File, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() && !info.IsDir() && name != os.DevNull {
		return nil, pgerr.Unsupported("COPY %s a pipe or a device", direction)
	}
	file, err := os.OpenFile(name, flags, 0o644)
	if err == nil {
		return file, nil
	}
	e := fileError(err, `could not open file "`+name+`" for `+purpose)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		e = e.WithHint(useClientHint, direction, verb)
	}
	return nil, e
}

// fileError words an error of the operating system as PostgreSQL does.
func fileError(err error, what string) *pgerr.Error {
	code := pgerr.IOError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = pgerr.UndefinedFile
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		code = pgerr.InsufficientPrivilege
	case errors.Is(err, syscall.EISDIR), errors.Is(err, syscall.ENOTDIR):
		code = pgerr.WrongObjectType
	case errors.Is(err, syscall.ENOSPC):
		code = pgerr.DiskFull
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	reason := err.Error()
	return pgerr.New(code, "%s: %s%s", what, strings.ToUpper(reason[:1]), reason[1:])
}
