package sysviews

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/types"
)

func partitionCatalogs() []definition {
	return []definition{declare(2611, "pg_inherits", listInherits), declare(3350, "pg_partitioned_table", listPartitionedTables)}
}

// parentOf returns the parent of a table or an index, or nil.
func (s *source) parentOf(r *catalog.Relation) *catalog.Relation {
	if r.Index != nil {
		return s.Relation(r.Index.Parent)
	}
	return s.Parent(r)
}

type pgInherits struct {
	InhRelID, InhParent oid
	InhSeqNo            int32
	InhDetachPending    bool
}

func listInherits(s *source, add func(pgInherits)) {
	var candidates []*catalog.Relation
	if s.keyedBy("inhrelid") || !s.keyedBy("inhparent") {
		candidates = slices.Collect(s.relations("inhrelid", ""))
	} else if parent := s.Relation(oidOf(s.key)); parent != nil {
		candidates = s.Children(parent)
		for _, heir := range s.Heirs(parent.OID).All() {
			candidates = append(candidates, s.Relation(heir))
		}
	}
	for _, r := range candidates {
		if parent := s.parentOf(r); parent != nil {
			add(pgInherits{r.OID, parent.OID, 1, r.Partition != nil && r.Partition.Detaching})
		}
		for i, parent := range r.Inherits {
			add(pgInherits{r.OID, parent, int32(i + 1), false})
		}
	}
}

type pgPartitionedTable struct {
	PartRelID                oid
	PartStrat                char
	PartNAtts                int16
	PartDefID                oid
	PartAttrs                int2vector
	PartClass, PartCollation oidvector
	PartExprs                *nodeTree
}

func (s *source) partitionKeys(table *catalog.Relation) ([]expr.Expr, error) {
	return binder.PartitionKeys(binderContext(s.Snapshot, s.env.Style), table, table)
}

func listPartitionedTables(s *source, add func(pgPartitionedTable)) {
	for r := range s.relations("partrelid", "") {
		p := r.Partitioning
		if p == nil {
			continue
		}
		keys, err := s.partitionKeys(r)
		if err != nil {
			s.err = err
			return
		}
		row := pgPartitionedTable{PartRelID: r.OID, PartStrat: char(p.Strategy), PartNAtts: int16(len(keys)), PartDefID: s.Partitions(r.OID).Default().OID}
		var expressions []string
		for i, key := range p.Keys {
			var class oid
			if key.Column < 0 {
				expressions = append(expressions, key.Expr)
			}
			if found := catalog.FindOperatorClass((&catalog.Index{Hashed: p.Strategy == catalog.ByHash}).Method(), key.Class, keys[i].Type()); found != nil {
				class = found.OID
			}
			row.PartAttrs, row.PartClass = append(row.PartAttrs, attnum(key.Column)), append(row.PartClass, class)
			row.PartCollation = append(row.PartCollation, key.Collation)
		}
		row.PartExprs = nonZero(nodeTree(strings.Join(expressions, ", ")))
		add(row)
	}
}

// setPartitioning fills in what pg_class says of a partitioned table or index, or of a partition.
func (row *pgClass) setPartitioning(s *source, r *catalog.Relation) {
	if row.RelIsPartition = s.parentOf(r) != nil; r.Partition != nil {
		bound, err := partition.FormatPartition(binderContext(s.Snapshot, s.env.Style), s.Parent(r), r.Partition)
		row.RelPartBound, s.err = new(nodeTree(bound)), cmp.Or(s.err, err)
	}
	if row.RelHasSubclass = r.HasHeirs; !s.IsPartitioned(r) {
		return
	}
	family := s.Family(r)
	row.RelKind, row.RelFileNode, row.RelHasSubclass = 'I', 0, len(family) > 1
	if r.Index == nil {
		row.RelKind, row.RelAM = 'p', 0
		for _, member := range family[1:] {
			row.RelTuples += s.rowCount(member)
		}
	}
}

// isPartitionBound tells the text of relpartbound, which is already as pg_get_expr gives it, from an expression.
func isPartitionBound(text string) bool {
	return text == "DEFAULT" || strings.HasPrefix(text, "FOR VALUES ")
}

func getPartitionKeyDef(s *source, table *catalog.Relation, _ []types.Value) (types.Value, error) {
	if table.Partitioning == nil {
		return null()
	}
	bound, err := s.partitionKeys(table)
	if err != nil {
		return types.Value{}, err
	}
	printer := expr.Printer{Style: s.env.Style, Column: func(id expr.ColumnID) string { return columnName(table, int(id)) }}
	var keys []string
	for i, key := range table.Partitioning.Keys {
		sql := printer.Print(bound[i])
		if key.Column < 0 && !expr.LooksLikeCall(bound[i]) {
			sql = "(" + sql + ")"
		}
		if key.Collated {
			sql += expr.CollateClause(s.env.Style.Names, key.Collation)
		}
		if key.Class != "" {
			sql += " " + s.className((&catalog.Index{Hashed: table.Partitioning.Strategy == catalog.ByHash}).Method(), key.Class)
		}
		keys = append(keys, sql)
	}
	return text(strings.ToUpper(table.Partitioning.Strategy.String()) + " (" + strings.Join(keys, ", ") + ")")
}

func getPartitionConstraintDef(s *source, table *catalog.Relation, _ []types.Value) (types.Value, error) {
	stored, err := partition.Constraint(binderContext(s.Snapshot, s.env.Style), s.Snapshot, table)
	if stored == "" {
		return types.Null(), err
	}
	sql, err := s.expression(stored, table, false)
	return types.StringValue(sql), err
}
