package bulk

import (
	"io"
	"strings"
	"unsafe"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

// Reads grow from the first size to the second, and beyond it only for a longer line.
const minReadSize, maxReadSize = 4 << 10, 512 << 10

// A window is the part of the input that is in hand.
type window struct {
	input    io.Reader
	rest     string // read, but not yet used
	readSize int
	readErr  error // why there is nothing after rest
}

// extend reads more. It at least doubles rest, so that scanning a long line again stays linear.
func (w *window) extend() error {
	if len(w.rest) > types.MaxValueSize {
		return pgerr.New(pgerr.ProgramLimitExceeded, "line is longer than %d bytes", types.MaxValueSize)
	}
	w.readSize = min(max(4*w.readSize, minReadSize), maxReadSize)
	buffer := make([]byte, min(max(w.readSize, 2*len(w.rest)), types.MaxValueSize+1))
	size := copy(buffer, w.rest)
	for size < len(buffer) && w.readErr == nil {
		var n int
		n, w.readErr = w.input.Read(buffer[size:])
		size += n
	}
	w.rest = unsafe.String(unsafe.SliceData(buffer), size)
	return nil
}

// require makes rest at least size bytes long. It returns io.EOF if the input ends first.
func (w *window) require(size int) error {
	for len(w.rest) < size {
		if w.readErr != nil {
			return w.readErr
		}
		if err := w.extend(); err != nil {
			return err
		}
	}
	return nil
}

// A converter reads text in another encoding as UTF-8. It gives the lines before a faulty one first.
type converter struct {
	window
	encoding  *charset.Charset
	converted strings.Reader
	singly    bool // the fault is near, so lines are taken one at a time
}

func (c *converter) Read(p []byte) (int, error) {
	for c.converted.Len() == 0 {
		if err := c.convert(); err != nil {
			return 0, err
		}
	}
	return c.converted.Read(p)
}

// convert takes some whole lines, since a line end is part of no other character.
func (c *converter) convert() error {
	const lineEnds = "\r\n"
	size := strings.IndexAny(c.rest, lineEnds) + 1
	switch {
	case size > 0 && !c.singly:
		size = strings.LastIndexAny(c.rest, lineEnds) + 1
	case size > 0:
	case c.readErr == nil:
		return c.extend()
	case c.rest == "" || !isEnd(c.readErr):
		return c.readErr
	default:
		size = len(c.rest)
	}
	text, err := c.encoding.Decode(c.rest[:size])
	if err == nil {
		c.rest = c.rest[size:]
		c.converted.Reset(text)
	} else if !c.singly {
		c.singly, err = true, nil
	}
	return err
}
