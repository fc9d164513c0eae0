package main

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/width"

	"github.com/pgcalf/pgcalf/types"
)

// A table is a result in the aligned layout of psql.
type table struct {
	rows    [][]string // the first has the names
	widths  []int
	numeric []bool
}

// readTable returns nil for a statement that gives no rows.
func readTable(result *pgconn.ResultReader) *table {
	fields := result.FieldDescriptions()
	if fields == nil {
		return nil
	}
	t := &table{widths: make([]int, len(fields))}
	var names [][]byte
	for _, field := range fields {
		builtin := types.ByOID(types.OID(field.DataTypeOID))
		names = append(names, []byte(field.Name))
		t.numeric = append(t.numeric, builtin != nil && builtin.Category == types.CategoryNumeric && !strings.HasPrefix(builtin.Name, "reg"))
	}
	for t.add(names); result.NextRow(); {
		t.add(result.Values())
	}
	return t
}

func (t *table) add(values [][]byte) {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = printable(string(value))
		for line := range strings.SplitSeq(row[i], "\n") {
			t.widths[i] = max(t.widths[i], displayWidth(line))
		}
	}
	t.rows = append(t.rows, row)
}

// printable spells out the control characters but for newlines, so that a value cannot drive the terminal.
func printable(value string) string {
	var b strings.Builder
	for _, r := range value {
		if r == '\n' || !unicode.IsControl(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

func displayWidth(line string) (cells int) {
	for _, r := range line {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}

// print leaves its errors in out.
func (t *table) print(out *bufio.Writer) {
	t.printRow(out, t.rows[0], func(_, spare int) int { return spare / 2 })
	rule := make([]string, len(t.widths))
	for i, cells := range t.widths {
		rule[i] = strings.Repeat("-", cells+2)
	}
	_, _ = fmt.Fprintln(out, strings.Join(rule, "+"))
	for _, row := range t.rows[1:] {
		t.printRow(out, row, func(column, spare int) int {
			if t.numeric[column] {
				return spare
			}
			return 0
		})
	}
	if len(t.rows) == 2 {
		_, _ = out.WriteString("(1 row)\n\n")
	} else {
		_, _ = fmt.Fprintf(out, "(%d rows)\n\n", len(t.rows)-1)
	}
}

// printRow marks with + the values that go on in the next line.
func (t *table) printRow(out *bufio.Writer, row []string, indent func(column, spare int) int) {
	rest, cells := slices.Clone(row), make([]string, len(row))
	for more := len(row) > 0; more; {
		more = false
		for i := range rest {
			line, after, continued := strings.Cut(rest[i], "\n")
			spare, mark := t.widths[i]-displayWidth(line), " "
			if rest[i] = after; continued {
				more, mark = true, "+"
			}
			before := indent(i, spare)
			cells[i] = strings.Repeat(" ", 1+before) + line + strings.Repeat(" ", spare-before) + mark
		}
		_, _ = fmt.Fprintln(out, strings.TrimRight(strings.Join(cells, "|"), " "))
	}
}
