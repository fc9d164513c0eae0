package sysviews

import (
	"math"
	"math/big"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// sizeFuncs measure values, relations and the database.
func sizeFuncs() expr.Family {
	size := func(id oid, proname string, measure func(*source, *catalog.Relation) int64) *expr.Func {
		return stable(id, proname, ofRelation(func(s *source, r *catalog.Relation, _ []types.Value) (types.Value, error) {
			return types.IntValue(measure(s, r)), nil
		}), types.Int8, types.Regclass).With(expr.Volatile)
	}
	pretty := func(id oid, t *types.Type) *expr.Func {
		return stable(id, "pg_size_pretty", func(s *source, args []types.Value) (types.Value, error) {
			return text(prettySize(string(t.IO.Format(s.env.Style, nil, args[0]))))
		}, types.Text, t).With(expr.Immutable)
	}
	return expr.Family{Funcs: []*expr.Func{
		size(2325, "pg_relation_size", (*source).relationSize),
		size(2997, "pg_table_size", (*source).tableSize),
		size(2998, "pg_indexes_size", (*source).indexesSize),
		size(2286, "pg_total_relation_size", (*source).totalSize),
		stable(2332, "pg_relation_size", ofRelation(forkSize), types.Int8, types.Regclass, types.Text).With(expr.Volatile),
		stable(2168, "pg_database_size", databaseSizeByName, types.Int8, types.Name).With(expr.Volatile),
		stable(2324, "pg_database_size", databaseSizeByOID, types.Int8, types.Oid).With(expr.Volatile),
		pretty(2288, types.Int8),
		pretty(3166, types.Numeric),
		asStored(1269, "pg_column_size", columnSize, types.Int4),
		asStored(2121, "pg_column_compression", columnCompression, types.Text),
	}}
}

// storedSize is 0 for what has no storage, or has just lost it to a DROP or TRUNCATE.
func (s *source) storedSize(id storage.RelID) int64 {
	database := s.env.Session.Database()
	if table := database.Table(id); table != nil {
		return table.Bytes()
	}
	if index := database.Index(id); index != nil {
		return index.Bytes()
	}
	if sequence := database.Sequence(id); sequence != nil {
		return sequence.Bytes()
	}
	return 0
}

// storageOf lets pg_class stand for the table that stores the whole catalog.
func storageOf(r *catalog.Relation) storage.RelID {
	if r.OID == catalog.ClassCatalog {
		return storage.CatalogTable
	}
	return r.Storage
}

func (s *source) relationSize(r *catalog.Relation) int64 {
	if s.IsPartitioned(r) {
		return 0
	}
	return s.storedSize(storageOf(r))
}
func (s *source) tableSize(r *catalog.Relation) int64 {
	return s.relationSize(r) + s.storedSize(r.Toast)
}
func (s *source) totalSize(r *catalog.Relation) int64 { return s.tableSize(r) + s.indexesSize(r) }

func (s *source) indexesSize(r *catalog.Relation) (size int64) {
	for _, index := range r.Indexes {
		size += s.relationSize(s.Relation(index))
	}
	return size
}

func forkSize(s *source, r *catalog.Relation, args []types.Value) (types.Value, error) {
	switch args[1].Str {
	case "main":
		return types.IntValue(s.relationSize(r)), nil
	case "fsm", "vm", "init":
		return types.IntValue(0), nil
	}
	return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, "invalid fork name").
		WithHint(`Valid fork names are "main", "fsm", "vm", and "init".`)
}

// prettySize writes a decimal number of bytes in the smallest unit that makes it less than 10,240.
func prettySize(decimal string) string {
	const limit = 10 << 10
	magnitude, negative := strings.CutPrefix(decimal, "-")
	whole, _, _ := strings.Cut(magnitude, ".")
	bytes, finite := new(big.Int).SetString(whole, 10)
	if !finite || bytes.Cmp(big.NewInt(limit)) < 0 {
		return decimal + " bytes"
	}
	var size big.Int
	var unit string
	for i, u := range []string{"kB", "MB", "GB", "TB", "PB"} {
		halves := size.Rsh(bytes, uint(10*i+9))
		size.Rsh(halves.Add(halves, big.NewInt(1)), 1)
		if unit = u; size.Cmp(big.NewInt(limit)) < 0 {
			break
		}
	}
	if negative {
		size.Neg(&size)
	}
	return size.String() + " " + unit
}

// asStored declares a function of any value that sees it as its table holds it.
func asStored(id oid, proname string, f func(env *expr.Env, arg expr.Expr, v *types.Vector, row int32) types.Value, result *types.Type) *expr.Func {
	declared := expr.Strict(id, proname, nil, result, types.Any).With(expr.Stable)
	declared.ReadsPacked = true
	declared.NewKernel = func(site *expr.Call) expr.Kernel {
		return func(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
			for _, row := range sel {
				out.Set(row, f(env, site.Args[0], args[0], row))
			}
			return nil
		}
	}
	return declared
}

// columnSize counts a plain value's length header as PostgreSQL does: one byte for a short value in
// a table, and otherwise four.
func columnSize(_ *expr.Env, arg expr.Expr, v *types.Vector, row int32) types.Value {
	const longestShort = 126
	length := arg.Type().Length
	if length > 0 {
		return types.IntValue(int64(length))
	}
	if v.IsPacked(row) {
		return types.IntValue(int64(toast.StoredSize(types.Values[string](v)[row])))
	}
	size := int64(len(v.Get(row).Str))
	if _, stored := arg.(*expr.Column); stored && size <= longestShort || arg.Type() == types.Unknown {
		return types.IntValue(size + 1)
	}
	return types.IntValue(size + 4)
}

// columnCompression names the oldest access method of a value's codec, or with none left its handler.
func columnCompression(env *expr.Env, _ expr.Expr, v *types.Vector, row int32) types.Value {
	var handler string
	if v.IsPacked(row) {
		handler = toast.Handler(types.Values[string](v)[row])
	}
	if handler == "" {
		return types.Null()
	}
	oldest := &catalog.AccessMethod{OID: math.MaxUint32, Name: handler}
	for method := range env.Session.Catalog().AccessMethods() {
		if method.Handler == handler && method.OID < oldest.OID {
			oldest = method
		}
	}
	return types.StringValue(oldest.Name)
}
