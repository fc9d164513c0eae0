package access

import (
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func keyColumns(index *catalog.Relation) []int {
	columns := make([]int, len(index.Index.Keys))
	for i, key := range index.Index.Keys {
		columns[i] = key.Column
	}
	return columns
}

// appendKey appends the key of one row. The values are listed by the table's columns, and not packed.
func appendKey(dst []byte, table, index *catalog.Relation, values []*types.Vector, row int32) (key []byte, hasNull bool) {
	start := len(dst)
	for _, k := range index.Index.Keys {
		dst = types.AppendKey(dst, table.Columns[k.Column].Type, values[k.Column], row, k.Order)
		hasNull = hasNull || values[k.Column].IsNull(row)
	}
	if index.Index.Hashed {
		dst = storage.HashKey(dst, start)
	}
	return dst, hasNull
}

// omits reports whether a row has no entry. No search of a hash index could find a NULL.
func omits(index *catalog.Relation, hasNull bool) bool { return hasNull && index.Index.Hashed }

// formatValues lists columns of one row as error details do, each cut to at most limit bytes.
func formatValues(c *Context, table *catalog.Relation, columns []int, values []*types.Vector, row int32, limit int) (string, error) {
	var texts []string
	for _, column := range columns {
		if table.Columns[column].Dropped {
			continue
		}
		v, err := expr.Expand(c.Env, values[column], types.Only(row), new(types.Vector))
		if err != nil {
			return "", err
		}
		text := []byte("null")
		if !v.IsNull(row) {
			text = types.AppendText(nil, c.Env.Style, table.Columns[column].Type, v, row)
		}
		if size := limit; len(text) > size {
			for !utf8.RuneStart(text[size]) {
				size--
			}
			text = append(text[:size], "..."...)
		}
		texts = append(texts, string(text))
	}
	return strings.Join(texts, ", "), nil
}

// errDuplicateKey is a unique violation. The message takes the index's name, and the detail the key.
func errDuplicateKey(c *Context, schema string, table, index *catalog.Relation, values []*types.Vector, row int32, message, detail string) error {
	columns := keyColumns(index)
	texts, err := formatValues(c, table, columns, values, row, types.MaxValueSize)
	if err != nil {
		return err
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = expr.QuoteIdentifier(table.Columns[column].Name)
	}
	e := pgerr.New(pgerr.UniqueViolation, message, index.Name).WithDetail(detail, "("+strings.Join(names, ", ")+")=("+texts+")")
	e.Schema, e.Table, e.Constraint = schema, table.Name, index.Name
	return e
}

const duplicateMessage, duplicateDetail = `duplicate key value violates unique constraint "%s"`, "Key %s already exists."

func (w *Writer) errDuplicate(c *Context, index *catalog.Relation, row int32) error {
	return errDuplicateKey(c, w.dest.SchemaName, w.dest.Relation, index, w.keyRow, row, duplicateMessage, duplicateDetail)
}

func errKeyTooLong(schema string, table, index *catalog.Relation, size int) error {
	e := pgerr.New(pgerr.ProgramLimitExceeded, `index row size %d exceeds maximum %d for index "%s"`, size, storage.MaxKeySize, index.Name).
		WithHint("Index a hash of the value, or a part of it, kept in another column.")
	e.Schema, e.Table, e.Constraint = schema, table.Name, index.Name
	return e
}
