package sysviews

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// partitionFuncs tell about partitioned tables and their families.
func partitionFuncs() expr.Family {
	relid := expr.ResultColumn{Name: "relid", Type: types.Regclass}
	return expr.Family{Funcs: []*expr.Func{
		stable(3352, "pg_get_partkeydef", ofRelation(getPartitionKeyDef), types.Text, types.Oid),
		stable(3408, "pg_get_partition_constraintdef", ofRelation(getPartitionConstraintDef), types.Text, types.Oid),
		stable(3424, "pg_partition_root", ofRelation(partitionRoot), types.Regclass, types.Regclass),
		ofFamily(3425, "pg_partition_ancestors", "partitionid", ancestorRows, relid),
		ofFamily(3423, "pg_partition_tree", "rootrelid", treeRows, relid, expr.ResultColumn{Name: "parentrelid", Type: types.Regclass},
			expr.ResultColumn{Name: "isleaf", Type: types.Bool}, expr.ResultColumn{Name: "level", Type: types.Int4}),
		satisfiesHash(),
	}}
}

// ancestors lists a relation and its ancestors, or nothing if it has no part in partitioning.
func (s *source) ancestors(r *catalog.Relation) (lineage []*catalog.Relation) {
	if r == nil || !s.IsPartitioned(r) && s.parentOf(r) == nil {
		return nil
	}
	for ; r != nil; r = s.parentOf(r) {
		lineage = append(lineage, r)
	}
	return lineage
}

func partitionRoot(s *source, r *catalog.Relation, _ []types.Value) (types.Value, error) {
	if lineage := s.ancestors(r); lineage != nil {
		return oidValue(lineage[len(lineage)-1].OID), nil
	}
	return null()
}

func ancestorRows(_ *source, lineage []*catalog.Relation) (rows [][]types.Value) {
	for _, r := range lineage {
		rows = append(rows, []types.Value{oidValue(r.OID)})
	}
	return rows
}

func treeRows(s *source, lineage []*catalog.Relation) (rows [][]types.Value) {
	levels := map[oid]int64{}
	for i, r := range s.Family(lineage[0]) {
		parentOID := types.Null()
		if parent := s.parentOf(r); parent != nil {
			if parentOID = oidValue(parent.OID); i > 0 {
				levels[r.OID] = levels[parent.OID] + 1
			}
		}
		rows = append(rows, []types.Value{oidValue(r.OID), parentOID, types.BoolValue(!s.IsPartitioned(r)), types.IntValue(levels[r.OID])})
	}
	return rows
}

// ofFamily declares a function that gives rows for a relation, given its ancestors. It is stable,
// unlike PostgreSQL's, so that psql's "confrelid IN (SELECT ...)" becomes a look-up.
func ofFamily(id oid, proname, argument string, list func(*source, []*catalog.Relation) [][]types.Value, columns ...expr.ResultColumn) *expr.Func {
	f := expr.Strict(id, proname, nil, columns[0].Type, types.Regclass).With(expr.Stable).Named(argument)
	if f.Columns = columns; len(columns) > 1 {
		f.Result = types.Record
	}
	f.NewRows = func(*expr.Call) expr.RowSource { return &familyRows{list: list, columns: columns} }
	return f
}

type familyRows struct {
	list    func(*source, []*catalog.Relation) [][]types.Value
	columns []expr.ResultColumn
	rows    [][]types.Value
}

func (f *familyRows) Start(env *expr.Env, args []types.Value) error {
	s := sourceOf(env)
	if f.rows = nil; s.ancestors(s.Relation(oidOf(args[0]))) != nil {
		f.rows = f.list(s, s.ancestors(s.Relation(oidOf(args[0]))))
	}
	return nil
}

func (f *familyRows) Next(_ *expr.Env, limit int, out []*types.Vector) (int, error) {
	n := min(limit, len(f.rows))
	for i, column := range f.columns {
		out[i].Reset(column.Type.Kind, 0)
		for _, row := range f.rows[:n] {
			out[i].AppendValue(row[i])
		}
	}
	f.rows = f.rows[n:]
	return n, nil
}

func satisfiesHash() *expr.Func {
	const fixed = 3
	singly := func(site *expr.Call) expr.Kernel {
		var given []*types.Type
		for _, arg := range site.Args[fixed:] {
			given = append(given, arg.Type())
		}
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			return sourceOf(env).satisfiesHash(args[:fixed], given, args[fixed:])
		})
	}
	overArray := func(site *expr.Call) expr.Kernel {
		elem := site.Args[fixed].Type().Underlying().Elem
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			var values []types.Value
			if !args[fixed].Null {
				values = types.DecodeArray(elem, args[fixed].Str).Elements
			}
			return sourceOf(env).satisfiesHash(args[:fixed], slices.Repeat([]*types.Type{elem}, len(values)), values)
		})
	}
	return expr.PerSite(5028, "satisfies_hash_partition", singly, types.Bool, types.Oid, types.Int4, types.Int4, types.Any).
		CalledOnNull().With(expr.Stable).VariadicOr(overArray)
}

// satisfiesHash takes a table, a modulus and a remainder, and then the keys.
func (s *source) satisfiesHash(bound []types.Value, given []*types.Type, values []types.Value) (types.Value, error) {
	invalid := func(format string, args ...any) (types.Value, error) {
		return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, format, args...)
	}
	table, modulus, remainder := s.Relation(oidOf(bound[0])), bound[1].Int, bound[2].Int
	switch {
	case slices.ContainsFunc(bound, func(v types.Value) bool { return v.Null }):
		return boolean(false)
	case modulus <= 0:
		return invalid("modulus for hash partition must be an integer value greater than zero")
	case remainder < 0:
		return invalid("remainder for hash partition must be an integer value greater than or equal to zero")
	case remainder >= modulus:
		return invalid("remainder for hash partition must be less than modulus")
	case table == nil:
		return types.Value{}, pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", bound[0].Int)
	case table.Partitioning == nil || table.Partitioning.Strategy != catalog.ByHash:
		return invalid(`"%s" is not a hash partitioned table`, table.Name)
	case len(values) != len(table.Partitioning.Keys):
		return invalid("number of partitioning columns (%d) does not match number of partition keys provided (%d)", len(table.Partitioning.Keys), len(values))
	}
	keys, err := s.partitionKeys(table)
	if err != nil {
		return types.Value{}, err
	}
	var hash builtin.PartitionHash
	isText := func(t *types.Type) bool { return t == types.Text || t == types.Varchar }
	for i, key := range keys {
		if have, want := given[i].Underlying(), key.Type().Underlying(); have.OID != want.OID && (!isText(have) || !isText(want)) {
			return invalid("column %d of the partition key has type %s, but supplied value is of type %s", i+1, key.Type(), given[i])
		}
		hash.Add(key.Type(), values[i])
	}
	return boolean(uint64(hash)%uint64(modulus) == uint64(remainder))
}
