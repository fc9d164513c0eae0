package access

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// keyColumns lists the keys of a plain index.
func keyColumns(index *catalog.Relation) []int {
	columns := make([]int, len(index.Index.Keys))
	for i, key := range index.Index.Keys {
		columns[i] = key.Column
	}
	return columns
}

// errDuplicate is the unique violation of a row of the batch. The message takes the index's name, and the detail the key.
func (k *keyer) errDuplicate(env *expr.Env, row int32, message, detail string) error {
	return k.errUnique(k.describeKey(env, row), message, detail)
}

func (k *keyer) errUnique(key, message, detail string) error {
	e := pgerr.New(pgerr.UniqueViolation, message, k.index.Name)
	if key != "" {
		e = e.WithDetail(detail, key)
	}
	return k.blame(e)
}

// describeKey spells the key of a row of the batch. It is empty if the user may not see that.
func (k *keyer) describeKey(env *expr.Env, row int32) string {
	if read := keyColumns(k.index); !env.MayShow(k.table.Relation) && (slices.Contains(read, -1) || !env.MayShow(k.table.Relation, read...)) {
		return ""
	}
	printer := expr.Printer{Style: env.Style, Pretty: true, Column: func(id expr.ColumnID) string {
		return types.QuoteIdentifier(k.table.Relation.Columns[slices.Index(k.table.Columns, id)].Name)
	}}
	var names, texts []string
	for i, part := range k.parts {
		name, text := printer.Print(k.definition.Keys[i]), "null"
		if !expr.LooksLikeCall(k.definition.Keys[i]) && part.program != nil {
			name = "(" + name + ")"
		}
		if !part.values.IsNull(row) {
			text = string(types.AppendText(nil, env.Style, part.t, part.values, row))
		}
		names, texts = append(names, name), append(texts, text)
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(texts, ", ") + ")"
}

func (k *keyer) blame(e *pgerr.Error) error {
	e.Schema, e.Table, e.Constraint = k.table.Schema, k.table.Relation.Name, k.index.Name
	return e
}

const duplicateMessage, duplicateDetail = `duplicate key value violates unique constraint "%s"`, "Key %s already exists."

func (k *keyer) errKeyTooLong(size int) error {
	return k.blame(pgerr.New(pgerr.ProgramLimitExceeded, `index row size %d exceeds maximum %d for index "%s"`, size, storage.MaxKeySize, k.index.Name).
		WithHint("Consider a function index of an MD5 hash of the value."))
}
