package partition

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// A Router finds among a table's own partitions the one for a row. It serves one goroutine.
type Router struct {
	Parent *catalog.Relation
	// Columns lists those that it reads.
	Columns []int

	keys     []expr.Expr
	programs []*expr.Program
	inputs   []*types.Vector
	values   []*types.Vector
	expanded []*types.Vector
	key      []byte
}

// NewRouter returns a router for rows that have the columns of over, which is in the parent's family.
func NewRouter(c *binder.Context, parent, over *catalog.Relation) (*Router, error) {
	keys, err := currentKeys(c, parent, over)
	if err != nil {
		return nil, err
	}
	r := &Router{Parent: parent, keys: keys, Columns: catalog.MapColumns(parent, over, parent.Partitioning.Columns)}
	var layout expr.Layout
	for _, column := range r.Columns {
		layout.Columns = append(layout.Columns, expr.ColumnID(column))
	}
	for _, key := range keys {
		r.programs = append(r.programs, expr.Compile(key, layout))
	}
	r.inputs, r.values, r.expanded = make([]*types.Vector, len(r.Columns)), make([]*types.Vector, len(keys)), types.NewVectors(len(keys))
	return r, nil
}

// currentKeys binds the keys of a table, unless its bounds cannot be compared with them.
func currentKeys(c *binder.Context, parent, over *catalog.Relation) ([]expr.Expr, error) {
	if slices.ContainsFunc(parent.Partitioning.Keys, func(k catalog.PartitionKey) bool { return k.Collator != k.Collator.Current() }) {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table "%s" was partitioned with another version of its collation`, parent.Name).
			WithHint("Copy its partitions to a new table.")
	}
	return binder.PartitionKeys(c, parent, over)
}

// Load computes the keys of the selected rows, given a vector for each of Columns in its place.
func (r *Router) Load(env *expr.Env, row []*types.Vector, sel types.Selection) error {
	for i, column := range r.Columns {
		r.inputs[i] = row[column]
	}
	for i, program := range r.programs {
		v, err := program.Eval(env, r.inputs, sel)
		if err != nil {
			return err
		}
		if r.values[i], err = expr.Expand(env, v, sel, r.expanded[i]); err != nil {
			return err
		}
	}
	return nil
}

// Find returns the partition for a loaded row, or the zero Slot.
func (r *Router) Find(set catalog.Partitions, row int32) (slot catalog.Slot) {
	switch r.Parent.Partitioning.Strategy {
	case catalog.ByHash:
		var hash builtin.PartitionHash
		for i, v := range r.values {
			hash.Add(r.keys[i].Type(), v.Get(row))
		}
		return set.Hashing(uint64(hash))
	case catalog.ByList:
		slot = set.Listing(r.keyOf(row))
	case catalog.ByRange:
		if !slices.ContainsFunc(r.values, func(v *types.Vector) bool { return v.IsNull(row) }) {
			slot = set.Spanning(r.keyOf(row))
		}
	}
	if slot.OID == 0 {
		return set.Default()
	}
	return slot
}

func (r *Router) keyOf(row int32) []byte {
	r.key = r.key[:0]
	for i, v := range r.values {
		r.key = types.AppendKey(r.key, r.keys[i].Type(), v, row, r.Parent.Partitioning.Keys[i].Order())
	}
	return r.key
}

// Describe writes the key of a loaded row as error details do.
func (r *Router) Describe(style *types.Style, row int32) string {
	const longestValue = 64
	var names, texts []string
	for i := range r.keys {
		name, text := keySQL(r.Parent, i), "null"
		if !r.values[i].IsNull(row) {
			text = string(types.AppendText(nil, style, r.keys[i].Type(), r.values[i], row))
		}
		if len(text) > longestValue {
			text = catalog.ClipName(text, longestValue) + "..."
		}
		names, texts = append(names, name), append(texts, text)
	}
	return "(" + strings.Join(names, ", ") + ") = (" + strings.Join(texts, ", ") + ")"
}
