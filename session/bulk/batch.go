package bulk

import (
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// rowFormat says how a line becomes a row. It does not change, so goroutines share it.
type rowFormat struct {
	Options
	style               *types.Style
	table               string
	columns             []catalog.Column // one for each field
	notNull, quotedNull []bool           // FORCE_NOT_NULL and FORCE_NULL, for each field
	defaulted           []bool           // for each field, whether its column has a default
	needsSession        bool             // to check a domain
}

func newRowFormat(opts Options, style *types.Style, table *catalog.Relation, columns []int) (f *rowFormat, err error) {
	f = &rowFormat{Options: opts, style: style, table: table.Name}
	var copied []string
	for _, column := range columns {
		f.columns, copied = append(f.columns, table.Columns[column]), append(copied, table.Columns[column].Name)
		f.needsSession = f.needsSession || hasDomain(table.Columns[column].Type)
	}
	if f.notNull, err = forced("FORCE_NOT_NULL", opts.forceNotNull, copied, table); err != nil {
		return nil, err
	}
	f.quotedNull, err = forced("FORCE_NULL", opts.forceNull, copied, table)
	return f, err
}

func hasDomain(t *types.Type) bool {
	return t != nil && (t.Form == types.Domain || hasDomain(t.Elem) || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return hasDomain(f.Type) }))
}

// checkHeader is HEADER MATCH.
func (f *rowFormat) checkHeader(header line) error {
	const mostFields = 1 << 16
	fields, err := f.split(nil, header.text, mostFields, new(types.Arena))
	if err != nil {
		return err
	}
	if len(fields) != len(f.columns) {
		return pgerr.New(pgerr.BadCopyFileFormat, "wrong number of fields in header line: got %d, expected %d", len(fields), len(f.columns))
	}
	for i, got := range fields {
		const mismatch = "column name mismatch in header line field %d: "
		if want := f.columns[i].Name; got.null {
			return pgerr.New(pgerr.BadCopyFileFormat, mismatch+`got null value ("%s"), expected "%s"`, i+1, f.null, want)
		} else if got.text != want {
			return pgerr.New(pgerr.BadCopyFileFormat, mismatch+`got "%s", expected "%s"`, i+1, got.text, want)
		}
	}
	return nil
}

// errorAt adds a CONTEXT line to a copy of err, which may be the shared cause of a cancellation.
func (f *rowFormat) errorAt(err error, number int64, rest string) error {
	e := *pgerr.From(err)
	return e.WithContext("COPY %s, line %d%s", f.table, number, rest)
}

func (f *rowFormat) unlessEnd(err error, number int64) error {
	if isEnd(err) {
		return err
	}
	return f.errorAt(err, number, "")
}

func (f *rowFormat) errorIn(err error, l line) error {
	return f.errorAt(err, l.number, f.excerpt(l.text))
}

func (f *rowFormat) excerpt(s string) string {
	if f.Binary {
		return ""
	}
	size := 100
	if len(s) <= size {
		return `: "` + s + `"`
	}
	for size > 0 && !utf8.RuneStart(s[size]) {
		size--
	}
	return `: "` + s[:size] + `..."`
}

// batch is some lines on their way to being rows.
type batch struct {
	*rowFormat
	parsing sync.WaitGroup
	lines   []line // parse drops those from the first faulty one on
	err     error  // what comes after the lines
	vectors []*types.Vector

	// The fields, column after column.
	texts   []string
	nulls   []bool
	markers []bool // of DEFAULT, if that is given; they count among the nulls
	stride  int

	ends   []int32
	fields []field
	arena  types.Arena
}

// parse fills the vectors.
func (b *batch) parse() {
	defer func() {
		if cause := recover(); cause != nil {
			b.lines, b.err = nil, pgerr.FromPanic(cause)
		}
	}()
	b.stride = len(b.lines) + 4 // A power of two would put a row's fields in one set of the CPU's cache.
	size := b.stride * len(b.columns)
	b.texts, b.nulls = slices.Grow(b.texts[:0], size)[:size], slices.Grow(b.nulls[:0], size)[:size]
	if b.hasMarker {
		b.markers = slices.Grow(b.markers[:0], size)[:size]
	}
	good, partial := b.splitLines()
	for i := range b.columns {
		rows := good
		if i < partial {
			rows++
		}
		for rows > 0 {
			bad, err := b.parseColumn(i, rows)
			if err == nil {
				break
			}
			b.err, rows, good, partial = err, bad, bad, 0
		}
	}
	b.lines = b.lines[:good]
}

// parseColumn fills the vector of a field from the first rows, or says which of them is at fault.
func (b *batch) parseColumn(i, rows int) (bad int, err error) {
	column, start, read := &b.columns[i], i*b.stride, types.ParseColumn
	texts, nulls := b.texts[start:][:rows], b.nulls[start:][:rows]
	if b.Binary {
		read = b.receiveColumn
	}
	if bad, err = read(b.style, column.Type, column.Typmod, texts, nulls, b.vectors[i]); err != nil {
		return bad, b.errorAt(err, b.lines[bad].number, ", column "+column.Name+b.excerpt(texts[bad]))
	}
	for row := 0; column.Type.Form == types.Domain && row < rows; row++ {
		if !nulls[row] || b.hasMarker && b.markers[start+row] {
			continue
		}
		if err := types.CheckNull(b.style, column.Type); err != nil && b.Binary {
			return row, b.errorAt(err, b.lines[row].number, ", column "+column.Name)
		} else if err != nil {
			return row, b.errorAt(err, b.lines[row].number, ", column "+column.Name+": null input")
		}
	}
	return 0, nil
}

// splitLines returns the number of good lines. If the next has too few fields, it returns their
// number too, for a fault in one of them is reported first.
func (b *batch) splitLines() (good, partial int) {
	for row, l := range b.lines {
		count, err := b.splitLine(row, l)
		switch {
		case err != nil:
		case count == len(b.columns), len(b.columns) == 0 && l.text == "":
			continue
		case count > len(b.columns):
			err = pgerr.New(pgerr.BadCopyFileFormat, "extra data after last expected column")
		default:
			partial, err = count, pgerr.New(pgerr.BadCopyFileFormat, "missing data for column \"%s\"", b.columns[count].Name)
		}
		b.err = b.errorIn(err, l)
		return row, partial
	}
	return len(b.lines), 0
}

// splitLine stores the fields of a line, unless it has too many.
func (b *batch) splitLine(row int, l line) (count int, err error) {
	if b.Binary {
		b.splitTuple(row, l.text)
		return len(b.columns), nil
	}
	at := row
	if l.plain && !b.hasMarker {
		if b.ends = splitPlain(b.ends[:0], l.text, b.delimiter, len(b.columns)); len(b.ends) > len(b.columns) {
			return len(b.ends), nil
		}
		start, texts, nulls, null, stride := int32(0), b.texts, b.nulls, b.null, b.stride
		for i, end := range b.ends {
			text := l.text[start:end]
			texts[at], nulls[at] = text, text == null && !b.notNull[i]
			start, at = end+1, at+stride
		}
		return len(b.ends), nil
	}
	if b.fields, err = b.split(b.fields[:0], l.text, len(b.columns), &b.arena); err != nil || len(b.fields) > len(b.columns) {
		return len(b.fields), err
	}
	for i, f := range b.fields {
		b.texts[at], b.nulls[at] = f.text, f.null && !b.notNull[i] || !f.null && b.quotedNull[i] && f.text == b.null
		if b.hasMarker {
			if b.markers[at] = b.isMarker(f); b.markers[at] && !b.defaulted[i] {
				return 0, errFormat("unexpected default marker in COPY data").WithDetail(`Column "%s" has no default value.`, b.columns[i].Name)
			}
			b.nulls[at] = b.nulls[at] || b.markers[at]
		}
		at += b.stride
	}
	return len(b.fields), nil
}
