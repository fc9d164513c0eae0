package bulk

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// Encoder writes the lines of COPY TO.
type Encoder struct {
	opts       Options
	style      *types.Style
	columns    []query.ResultColumn
	forceQuote []bool
	recoded    []bool    // the binary columns that are in the client's encoding
	special    [256]bool // the bytes that need an escape, or in CSV quotes
	scratch    []byte
}

// NewEncoder returns an encoder for rows with the given columns. The table is nil for a query.
func NewEncoder(opts Options, style *types.Style, table *catalog.Relation, columns []query.ResultColumn) (*Encoder, error) {
	copied := make([]string, len(columns))
	for i, column := range columns {
		copied[i] = column.Name
	}
	forceQuote, err := forced("FORCE_QUOTE", opts.forceQuote, copied, table)
	if err != nil {
		return nil, err
	}
	e := &Encoder{opts: opts, style: style, columns: columns, forceQuote: forceQuote}
	e.recoded = make([]bool, len(columns))
	for i, column := range columns {
		if e.recoded[i], err = opts.recodes(column.Typ); err != nil {
			return nil, err
		}
	}
	special := []byte(controls + `\`)
	if opts.csv {
		special = []byte{'\r', '\n', opts.quote}
	}
	for _, c := range append(special, opts.delimiter) {
		e.special[c] = true
	}
	return e, nil
}

// appendHeader appends the line of column names.
func (e *Encoder) appendHeader(dst []byte) []byte {
	for i, column := range e.columns {
		dst = e.appendDelimiter(dst, i)
		dst = e.protect(append(dst, column.Name...), len(dst), false)
	}
	return append(dst, '\n')
}

// appendRow appends the line of one row, whose values must not be packed.
func (e *Encoder) appendRow(dst []byte, columns []*types.Vector, row int32) []byte {
	for i, column := range e.columns {
		if dst = e.appendDelimiter(dst, i); columns[i].IsNull(row) {
			dst = append(dst, e.opts.null...)
			continue
		}
		dst = e.protect(types.AppendText(dst, e.style, column.Typ, columns[i], row), len(dst), e.opts.forceQuoteAll || e.forceQuote[i])
	}
	return append(dst, '\n')
}

func (e *Encoder) appendDelimiter(dst []byte, column int) []byte {
	if column == 0 {
		return dst
	}
	return append(dst, e.opts.delimiter)
}

// protect escapes or quotes the value in dst[start:], if it would not read back as it is.
func (e *Encoder) protect(dst []byte, start int, forceQuote bool) []byte {
	value := dst[start:]
	ambiguous := e.opts.csv && (string(value) == e.opts.null || len(e.columns) == 1 && string(value) == `\.`)
	if !forceQuote && !ambiguous && !slices.ContainsFunc(value, func(c byte) bool { return e.special[c] }) {
		return dst
	}
	e.scratch = append(e.scratch[:0], value...)
	if e.opts.csv {
		return e.appendQuoted(dst[:start], e.scratch)
	}
	return e.appendEscaped(dst[:start], e.scratch)
}

func (e *Encoder) appendQuoted(dst, value []byte) []byte {
	dst = append(dst, e.opts.quote)
	for _, c := range value {
		if c == e.opts.quote || c == e.opts.escape {
			dst = append(dst, e.opts.escape)
		}
		dst = append(dst, c)
	}
	return append(dst, e.opts.quote)
}

func (e *Encoder) appendEscaped(dst, value []byte) []byte {
	for _, c := range value {
		if e.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controls, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
