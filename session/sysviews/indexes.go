package sysviews

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// setKeys fills in what a row of pg_index says of the index's columns.
func (row *pgIndex) setKeys(s *source, index *catalog.Relation) {
	table, err := binderContext(s.Snapshot, s.env.Style).IndexedTable(s.Relation(index.Index.Table), index)
	if s.err = cmp.Or(s.err, err); err != nil {
		return
	}
	var expressions []string
	for i, bound := range table.Definition(index).Keys {
		key := index.Index.Keys[i]
		var class oid
		if found := catalog.FindOperatorClass(index.Index.Method(), key.Class, bound.Type()); found != nil {
			class = found.OID
		}
		var option int16
		if key.Order.Descending {
			option |= 1
		}
		if key.Order.NullsFirst {
			option |= 2
		}
		if key.Computed() {
			expressions = append(expressions, key.Expression)
		}
		row.IndKey, row.IndCollation = append(row.IndKey, attnum(key.Column)), append(row.IndCollation, index.Columns[i].EffectiveCollation().OID)
		row.IndClass, row.IndOption = append(row.IndClass, class), append(row.IndOption, option)
	}
	row.IndKey = append(row.IndKey, attnums(index.Index.Include)...)
	row.IndNAtts, row.IndNKeyAtts = int16(len(row.IndKey)), int16(len(index.Index.Keys))
	row.IndExprs, row.IndPred = nonZero(nodeTree(strings.Join(expressions, ", "))), nonZero(nodeTree(index.Index.Predicate))
}

func getIndexDef(s *source, index *catalog.Relation, args []types.Value) (types.Value, error) {
	if index.Index == nil {
		return null()
	}
	p := indexPrinter{source: s, index: index.Index, table: s.Relation(index.Index.Table), pretty: flag(args, 2)}
	var sql string
	switch keys := int64(len(p.index.Keys)); {
	case len(args) == 1 || args[1].Int == 0:
		sql = p.definition(index)
	case args[1].Int < 0 || args[1].Int > int64(len(index.Columns)):
	case args[1].Int > keys:
		sql = columnName(p.table, p.index.Include[args[1].Int-keys-1])
	default:
		sql = p.key(int(args[1].Int - 1))
	}
	return types.StringValue(sql), p.failure
}

// An indexPrinter writes an index as SQL, and keeps the first error.
type indexPrinter struct {
	*source
	index     *catalog.Index
	table     *catalog.Relation
	pretty    bool
	operators bool // those of an exclusion constraint are shown
	failure   error
}

func (p *indexPrinter) sql(stored string) string {
	sql, err := p.expression(stored, p.table, p.pretty)
	p.failure = cmp.Or(p.failure, err)
	return sql
}

func (p *indexPrinter) key(i int) string {
	key := p.index.Keys[i]
	if !key.Computed() {
		return columnName(p.table, key.Column)
	}
	part, err := binder.RebindIndexKey(binderContext(p.Snapshot, p.env.Style), key.Expression, p.table)
	if p.failure = cmp.Or(p.failure, err); expr.LooksLikeCall(part.Expr) {
		return p.sql(key.Expression)
	}
	return "(" + p.sql(key.Expression) + ")"
}

func (p *indexPrinter) columns() string {
	var keys, included []string
	for i, key := range p.index.Keys {
		sql := p.key(i)
		if key.Collation != 0 {
			sql += expr.CollateClause(p.env.Style.Names, key.Collation)
		}
		if key.Class != "" {
			sql += " " + p.className(p.index.Method(), key.Class)
		}
		if key.Siglen != "" {
			sql += " (siglen=" + expr.QuoteLiteral(key.Siglen) + ")"
		}
		if sql += key.Order.Clause(); p.operators {
			sql += " WITH " + key.Operator
		}
		keys = append(keys, sql)
	}
	for _, column := range p.index.Include {
		included = append(included, columnName(p.table, column))
	}
	sql := "(" + strings.Join(keys, ", ") + ")"
	if included != nil {
		sql += " INCLUDE (" + strings.Join(included, ", ") + ")"
	}
	return sql
}

// keyList is what follows PRIMARY KEY or UNIQUE in a constraint.
func (s *source) keyList(index *catalog.Index) string {
	p := indexPrinter{source: s, index: index, table: s.Relation(index.Table)}
	if index.NullsNotDistinct {
		return "NULLS NOT DISTINCT " + p.columns()
	}
	return p.columns()
}

func (s *source) indexDefinition(index *catalog.Relation, pretty bool) string {
	p := indexPrinter{source: s, index: index.Index, table: s.Relation(index.Index.Table), pretty: pretty}
	sql := p.definition(index)
	s.err = cmp.Or(s.err, p.failure)
	return sql
}

func (p *indexPrinter) definition(index *catalog.Relation) string {
	kind := "INDEX"
	if p.index.Unique {
		kind = "UNIQUE INDEX"
	}
	on := "ON"
	if p.table.Partitioning != nil {
		on = "ON ONLY"
	}
	sql := fmt.Sprintf("CREATE %s %s %s %s USING %s %s", kind, types.QuoteIdentifier(index.Name), on,
		relationName(p.Snapshot, p.table, !p.pretty || !p.Visible(p.searchPath(), p.table)),
		p.Object(p.index.Method()).(*catalog.AccessMethod).Name, p.columns())
	if p.index.NullsNotDistinct {
		sql += " NULLS NOT DISTINCT"
	}
	sql += withOptions(index)
	if p.index.Predicate != "" {
		sql += " WHERE " + p.sql(p.index.Predicate)
	}
	return sql
}

func withOptions(index *catalog.Relation) string {
	var options []string
	for _, option := range index.Options {
		if types.QuoteIdentifier(option.Value) != option.Value {
			option.Value = expr.QuoteLiteral(option.Value)
		}
		options = append(options, option.Name+"="+option.Value)
	}
	if len(options) == 0 {
		return ""
	}
	return " WITH (" + strings.Join(options, ", ") + ")"
}

// cleanPendingList has no pages to report, since entries go straight into the index.
func cleanPendingList(s *source, args []types.Value) (types.Value, error) {
	switch r := s.Relation(oidOf(args[0])); {
	case r == nil:
		return types.Value{}, pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", args[0].Int)
	case r.Index == nil:
		return types.Value{}, pgerr.New(pgerr.WrongObjectType, `"%s" is not an index`, r.Name)
	case !r.Index.Inverted():
		return types.Value{}, pgerr.New(pgerr.WrongObjectType, `"%s" is not a GIN index`, r.Name)
	}
	return types.IntValue(0), nil
}
