package bulk

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// line is the text of one row, without its line end.
type line struct {
	text   string
	number int64
	plain  bool // it has no quote or escape
}

// errShort says that a line goes on in input that has not been read yet.
var errShort = errors.New("incomplete line")

// lineReader cuts input into lines. The first line end decides which kind the others must be.
type lineReader struct {
	window
	opts  *Options
	valid int  // how much of rest is known to be text
	ended bool // by the end marker

	lineEnd string // "" until it is known
	number  int64  // of the line last cut, or at fault
	stops   [256]bool
}

func newLineReader(opts *Options, input io.Reader) *lineReader {
	if opts.encoding != nil {
		input = &converter{window: window{input: input}, encoding: opts.encoding}
	}
	r := &lineReader{opts: opts, window: window{input: input}}
	for _, c := range []byte{'\r', '\n', '\\', opts.quote, opts.escape} {
		r.stops[c] = true
	}
	return r
}

// next returns the next line, or io.EOF.
func (r *lineReader) next() (line, error) {
	r.number++
	for !r.ended {
		if l, ok := r.cutPlain(); ok {
			return l, nil
		}
		if l, err := r.cut(); !errors.Is(err, errShort) {
			return l, err
		}
		if r.readErr != nil {
			return line{}, r.readErr
		}
		if err := r.extend(); err != nil {
			return line{}, err
		}
		r.valid += validPrefix(r.rest[r.valid:])
	}
	if r.readErr == nil { // The client may go on sending after the marker, or still fail.
		if _, r.readErr = io.Copy(io.Discard, r.input); r.readErr == nil {
			r.readErr = io.EOF
		}
	}
	return line{}, r.readErr
}

// validPrefix is the length of the longest start of s that is UTF-8 and has no NUL.
func validPrefix(s string) int {
	s, _, _ = strings.Cut(s, "\x00")
	n := max(len(s)-utf8.UTFMax, 0) // The last character may be incomplete.
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	if !utf8.ValidString(s[:n]) {
		n = 0
	}
	for n < len(s) {
		c, size := utf8.DecodeRuneInString(s[n:])
		if c == utf8.RuneError && size == 1 {
			break
		}
		n += size
	}
	return n
}

// cutPlain is the short cut for a whole line with nothing special in it.
func (r *lineReader) cutPlain() (line, bool) {
	if !strings.HasSuffix(r.lineEnd, "\n") {
		return line{}, false
	}
	size := strings.IndexByte(r.rest[:r.valid], '\n') + 1
	text, ok := strings.CutSuffix(r.rest[:size], r.lineEnd)
	special := byte('\\')
	if r.opts.csv {
		special = r.opts.quote
	}
	if !ok || strings.IndexByte(text, '\r') >= 0 || strings.IndexByte(text, special) >= 0 || strings.HasPrefix(text, `\.`) {
		return line{}, false
	}
	r.skip(size)
	return line{text, r.number, true}, true
}

func (r *lineReader) skip(size int) { r.rest, r.valid = r.rest[size:], r.valid-size }

// cut returns the next line, or errShort and changes nothing.
func (r *lineReader) cut() (line, error) {
	s := r.rest[:r.valid]
	length, quotedLines := r.scan(s)
	lineEnd, marked, err := r.terminator(length)
	if errors.Is(err, errShort) {
		return line{}, err
	}
	if r.number += quotedLines; err != nil {
		return line{}, err
	}
	if r.ended = marked || lineEnd == ""; r.ended && length == 0 {
		return r.next()
	}
	r.lineEnd = lineEnd
	r.skip(length + len(lineEnd))
	return line{text: s[:length], number: r.number}, nil
}

// scan finds the first line end or end marker that is neither quoted nor escaped. Like PostgreSQL,
// it counts quoted line ends by the kind that earlier lines had.
func (r *lineReader) scan(s string) (length int, quotedLines int64) {
	counted, quoted := byte('\r'), false
	if r.lineEnd == "\n" {
		counted = '\n'
	}
	opts := r.opts
	if opts.csv && r.startsWithMarker(s) {
		return 0, 0
	}
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case !r.stops[c]:
		case !opts.csv && c == '\\':
			if i++; i < len(s) && s[i] == '.' {
				return i - 1, 0
			}
		case quoted && opts.escapesNext(s[i:]):
			i++
		case opts.csv && c == opts.quote:
			quoted = !quoted
		case quoted && c == counted:
			quotedLines++
		case !quoted && (c == '\r' || c == '\n'):
			return i, quotedLines
		}
	}
	return len(s), quotedLines
}

// startsWithMarker tells CSV's end marker from data that begins as it does.
func (r *lineReader) startsWithMarker(s string) bool {
	after, ok := strings.CutPrefix(s, `\.`)
	if ok && r.lineEnd == "\r\n" {
		after, ok = strings.CutPrefix(after, "\r")
	}
	return ok && after != "" && (after[0] == '\r' || after[0] == '\n')
}

// terminator judges what ends a line of the given length. The line end is "" at the end of input.
func (r *lineReader) terminator(length int) (lineEnd string, marked bool, err error) {
	// This much tells every terminator and every invalid character from the others.
	const lookahead = len("\\.\r\n")
	after := r.rest[length:]
	switch {
	case len(after) < lookahead && r.readErr == nil, after == "" && !errors.Is(r.readErr, io.EOF):
		return "", false, errShort
	case after == "":
		return "", false, nil
	case length == r.valid:
		return "", false, types.ValidateText(after)
	case after[0] == '\\':
		return "", true, r.checkMarker(after[len(`\.`):])
	}
	lineEnd = after[:1]
	if strings.HasPrefix(after, "\r\n") && (r.lineEnd == "" || r.lineEnd == "\r\n") {
		lineEnd = "\r\n"
	}
	if r.lineEnd != "" && lineEnd != r.lineEnd {
		return "", false, r.errStrayLineEnd(after[0])
	}
	return lineEnd, false, nil
}

func (r *lineReader) checkMarker(after string) error {
	switch {
	case after == "" || after[0] != '\r' && after[0] != '\n':
		return pgerr.New(pgerr.BadCopyFileFormat, "end-of-copy marker corrupt")
	case !strings.HasPrefix(after, r.lineEnd):
		return pgerr.New(pgerr.BadCopyFileFormat, "end-of-copy marker does not match previous newline style")
	}
	return nil
}

func (r *lineReader) errStrayLineEnd(c byte) error {
	name, escaped := "newline", `\n`
	if c == '\r' {
		name, escaped = "carriage return", `\r`
	}
	if r.opts.csv {
		return pgerr.New(pgerr.BadCopyFileFormat, "unquoted %s found in data", name).
			WithHint("Use quoted CSV field to represent %s.", name)
	}
	return pgerr.New(pgerr.BadCopyFileFormat, "literal %s found in data", name).
		WithHint("Use \"%s\" to represent %s.", escaped, name)
}
