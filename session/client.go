package session

import (
	"io"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// Client takes a session's output. Its methods keep none of their arguments, and may block.
type Client interface {
	Describe(*Result)
	Rows(*Result, *types.Style, *types.Batch) error
	Complete(Tag)
	Notice(severity string, notice *pgerr.Error)
	SettingChanged(name, value string)

	// CopyIn asks for the data of COPY FROM STDIN.
	CopyIn(columns int, format Format) io.ReadCloser
	CopyOut(columns int, format Format)
	CopyLine([]byte) error
	CopyDone()
}

// Result describes what a statement returns. A query may have rows but no columns.
type Result struct {
	HasRows bool
	Columns []query.ResultColumn
	Formats Formats
}

// Tag says what a statement did. An empty statement has no Command.
type Tag struct {
	Command string
	Counted bool
	Rows    int64
}

// Format is the form in which a value travels.
type Format uint16

// The formats.
const (
	Text Format = iota
	Binary
)

// Formats has a format for each value, or one for them all, or none if they are all Text.
type Formats []Format

// Of returns the format of the value at index i.
func (f Formats) Of(i int) Format {
	switch len(f) {
	case 0:
		return Text
	case 1:
		return f[0]
	}
	return f[i]
}

func (f Formats) check() error {
	for _, format := range f {
		if format > Binary {
			return pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", int16(format))
		}
	}
	return nil
}
