package access

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access/exclusion"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/gin"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A keyer makes the entries that one index has for a batch of rows. It serves one goroutine.
type keyer struct {
	table      *query.Table
	index      *catalog.Relation
	definition *query.IndexDefinition
	inputs     []int // the table's columns that it reads
	exact      []int // of those, the ones in which values that are equal in SQL may differ for it
	leaderOnly bool
	scheme     *exclusion.Scheme // of an exclusion constraint

	parts     []keyPart
	predicate *expr.Program // or nil
	read      []int         // the columns of the programs' input
	input     []*types.Vector

	row     []*types.Vector // the batch, by the table's columns
	covered types.Selection // the rows that meet the predicate
	// singly is set if some row of the batch makes an expression fail. Each is then computed at its turn.
	singly bool
	key    []byte
	items  gin.Keys
	values []*types.Vector
}

type keyPart struct {
	t       *types.Type
	program *expr.Program // nil for a column
	class   gin.Class     // of an inverted index
	values  *types.Vector
}

func newKeyer(table *query.Table, index *catalog.Relation) *keyer {
	k := &keyer{table: table, index: index, definition: table.Definition(index)}
	if k.definition.Err != nil {
		return k
	}
	var layout expr.Layout
	compile := func(e expr.Expr) *expr.Program {
		expr.Walk(e, func(e expr.Expr) bool {
			if column, ok := e.(*expr.Column); ok && !slices.Contains(layout.Columns, column.ID) {
				layout.Columns, k.read = append(layout.Columns, column.ID), append(k.read, slices.Index(table.Columns, column.ID))
			}
			k.leaderOnly = k.leaderOnly || expr.NeedsLeader(e)
			return true
		})
		k.leaderOnly = k.leaderOnly || expr.CallsRoutine(e)
		return expr.Compile(e, layout)
	}
	for i, key := range index.Index.Keys {
		part := keyPart{t: k.definition.Keys[i].Type()}
		if key.Computed() {
			part.program = compile(k.definition.Keys[i])
		}
		if index.Index.Inverted() {
			part.class = gin.ClassOf(key, part.t)
		}
		k.parts = append(k.parts, part)
	}
	if k.definition.Predicate != nil {
		k.predicate = compile(k.definition.Predicate)
	}
	k.input = make([]*types.Vector, len(k.read))
	k.inputs, k.exact = include(index.Index.Inputs(), k.read...), slices.Concat(k.read, index.Index.Include)
	if index.Index.Excludes() {
		var keys []*types.Type
		for _, part := range k.parts {
			keys = append(keys, part.t)
		}
		k.scheme, k.exact = exclusion.New(index.Index, keys), k.inputs
	}
	return k
}

// take makes the selected rows the batch. They are listed by the table's columns, and not packed.
func (k *keyer) take(env *expr.Env, row []*types.Vector, sel types.Selection) {
	k.row = row
	k.singly = k.compute(env, sel) != nil
}

func (k *keyer) compute(env *expr.Env, sel types.Selection) (err error) {
	if k.definition.Err != nil {
		return k.definition.Err
	}
	for i, column := range k.read {
		k.input[i] = k.row[column]
	}
	if k.predicate != nil {
		if sel, err = k.predicate.Filter(env, k.input, sel); err != nil {
			return err
		}
		k.covered = sel
	}
	for i := range k.parts {
		if part := &k.parts[i]; part.program == nil {
			part.values = k.row[k.index.Index.Keys[i].Column]
		} else if part.values, err = part.program.Eval(env, k.input, sel); err != nil {
			return err
		}
	}
	return nil
}

// covers reports whether the index has a row of the batch. It comes before any other use of the row.
func (k *keyer) covers(env *expr.Env, row int32) (bool, error) {
	if k.singly {
		if err := k.compute(env, types.Only(row)); err != nil {
			return false, err
		}
	}
	if k.predicate == nil {
		return true, nil
	}
	_, found := slices.BinarySearch(k.covered, row)
	return found, nil
}

// entry returns that of a row in a B-tree or a hash table, and whether no other row may have its key.
// It has no key if the row has no entry, and is valid until the next call.
func (k *keyer) entry(row int32, id storage.RowID) (_ storage.Entry, unique bool) {
	index, key, hasNull := k.index.Index, k.key[:0], false
	if k.scheme != nil && index.Hollow() {
		k.values = k.values[:0]
		for i := range k.parts {
			k.values = append(k.values, k.parts[i].values)
		}
		k.key = k.scheme.AppendKey(key, k.values, row)
		return storage.Entry{Key: k.key, Row: id}, false
	}
	for i := range k.parts {
		part := &k.parts[i]
		key = types.AppendKey(key, part.t, part.values, row, index.Keys[i].Order)
		hasNull = hasNull || part.values.IsNull(row)
	}
	if index.Hashed {
		if key = storage.HashKey(key, 0); hasNull { // which no search could find
			return storage.Entry{}, false
		}
	}
	size := len(key)
	for _, column := range index.Include {
		key = types.AppendVerbatim(key, k.row[column], row)
	}
	k.key = key
	return storage.Entry{Key: key, Payload: len(key) - size, Row: id}, (index.Unique || k.scheme != nil) && (!hasNull || index.NullsNotDistinct)
}

// eachEntry gives visit the entries of a row of the batch, which is stored at id.
func (k *keyer) eachEntry(env *expr.Env, row int32, id storage.RowID, visit func(e storage.Entry, unique bool) error) error {
	if covered, err := k.covers(env, row); !covered {
		return err
	}
	if k.index.Index.Inverted() {
		return k.eachItem(env, row, id, visit)
	}
	switch e, unique := k.entry(row, id); {
	case e.Key == nil:
		return nil
	case len(e.Key) > storage.MaxKeySize:
		return k.errKeyTooLong(len(e.Key))
	default:
		return visit(e, unique)
	}
}

func (k *keyer) eachItem(env *expr.Env, row int32, id storage.RowID, visit func(storage.Entry, bool) error) error {
	for i, part := range k.parts {
		if part.values.IsNull(row) {
			continue
		}
		for n, key := range k.items.Of(part.class, i, part.values.Get(row).Str) {
			err := visit(storage.Entry{Key: key, Row: id}, false)
			if err == nil && n%types.BatchSize == types.BatchSize-1 {
				err = env.Interrupted()
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// split returns the entry that has a stored key.
func (k *keyer) split(key []byte, id storage.RowID) storage.Entry {
	if len(k.index.Index.Include) == 0 || k.index.Index.Hollow() {
		return storage.Entry{Key: key, Row: id}
	}
	payload := key
	for i, part := range k.parts {
		payload = types.SkipKey(payload, part.t, k.index.Index.Keys[i].Order)
	}
	return storage.Entry{Key: key, Payload: len(payload), Row: id}
}
