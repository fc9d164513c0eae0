package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A spelling is what the names in a data-modifying statement of a body mean. A bound one cannot be
// printed, so the catalog keeps its parse tree's text, with these names written in full.
type spelling struct {
	Resolver
	node      *pg.Node
	relations map[*pg.RangeVar]*catalog.Relation
	functions map[*pg.FuncCall]types.OID
	types     map[*pg.TypeName]*types.Type
	columns   map[*pg.ColumnRef]source
	params    map[*pg.ColumnRef]bool // whether the name of the function comes first
}

// spell binds a copy of a statement.
func spell(c Context, node *pg.Node) (*spelling, query.Command, error) {
	s := &spelling{
		Resolver: c.Catalog, node: proto.Clone(node).(*pg.Node), relations: map[*pg.RangeVar]*catalog.Relation{}, functions: map[*pg.FuncCall]types.OID{},
		types: map[*pg.TypeName]*types.Type{}, columns: map[*pg.ColumnRef]source{}, params: map[*pg.ColumnRef]bool{},
	}
	c.Catalog = s
	b := newBinder(&c)
	b.calls.spelling = s
	command, _, err := b.statement(s.node)
	return s, command, err
}

func (s *spelling) Relation(name *pg.RangeVar, mode storage.LockMode) (*catalog.Relation, error) {
	rel, err := s.Resolver.Relation(name, mode)
	if rel != nil {
		s.relations[name] = rel
	}
	return rel, err
}

// ownSpelling returns the spelling in progress, if the current node is from its statement.
func (b *binder) ownSpelling() *spelling {
	if b.calls.spelling == nil || b.inStoredSQL() {
		return nil
	}
	return b.calls.spelling
}

func (b *binder) spellColumn(ref *pg.ColumnRef, e expr.Expr) {
	if column, ok := e.(*expr.Column); ok && b.ownSpelling() != nil {
		b.calls.spelling.columns[ref] = b.origins[column.ID].source
	}
}

func (s *spelling) uses() (oids []types.OID) {
	for _, rel := range s.relations {
		oids = append(oids, rel.OID)
	}
	for _, oid := range s.functions {
		oids = append(oids, oid)
	}
	for _, t := range s.types {
		oids = append(oids, t.Definer)
	}
	slices.Sort(oids)
	return slices.DeleteFunc(slices.Compact(oids), func(oid types.OID) bool { return oid >= catalog.FirstHostOID })
}

// print writes the statement with the names that a snapshot has, as part of the function so called.
func (s *spelling) print(names *catalog.Snapshot, function string) (string, error) {
	qualified := func(schema types.OID, name string) []*pg.Node {
		return []*pg.Node{pg.MakeStrNode(names.Schema(schema).Name), pg.MakeStrNode(name)}
	}
	s.renameColumns(names)
	for name, old := range s.relations {
		rel := names.Relation(old.OID)
		if name.Alias == nil && rel.Name != name.Relname { // Its columns may be qualified by the old name.
			name.Alias = &pg.Alias{Aliasname: name.Relname}
		}
		name.Schemaname, name.Relname = names.Schema(rel.Schema).Name, rel.Name
	}
	for call, oid := range s.functions {
		f := names.Function(oid)
		call.Funcname = qualified(f.Schema, f.Name)
	}
	for name, old := range s.types {
		t := names.Type(old.OID)
		name.Names = qualified(names.TypeSchema(t), t.Name)
	}
	for ref, hasFunction := range s.params {
		if hasFunction {
			ref.Fields = ref.Fields[1:]
		}
		ref.Fields = append([]*pg.Node{pg.MakeStrNode(function)}, ref.Fields...)
	}
	return parser.Deparse(s.node)
}

func (s *spelling) renameColumns(names *catalog.Snapshot) {
	rename := func(relation types.OID, name *string) {
		if old := s.Snapshot().Relation(relation); old != nil && old.FindColumn(*name) >= 0 {
			*name = names.Relation(relation).Columns[old.FindColumn(*name)].Name
		}
	}
	table, assigned, keys := s.written()
	for ref, from := range s.columns {
		ref.Fields = ref.Fields[max(len(ref.Fields)-2, 0):] // A table's schema may change.
		name := ref.Fields[len(ref.Fields)-1].GetString_()
		if len(ref.Fields) == 2 && ref.Fields[0].GetString_().GetSval() == "excluded" && from.relation == 0 {
			from.relation = table
		}
		if name != nil {
			rename(from.relation, &name.Sval)
		}
	}
	for _, target := range assigned {
		rename(table, &target.GetResTarget().Name)
	}
	for _, key := range keys {
		if key := key.GetIndexElem(); key.Name != "" {
			rename(table, &key.Name)
		}
	}
}

// written returns the statement's table, and where it names that table's columns outside expressions.
func (s *spelling) written() (table types.OID, assigned, keys []*pg.Node) {
	insert, update, merge := s.node.GetInsertStmt(), s.node.GetUpdateStmt(), s.node.GetMergeStmt()
	for _, name := range []*pg.RangeVar{insert.GetRelation(), update.GetRelation(), merge.GetRelation()} {
		if rel := s.relations[name]; rel != nil {
			table = rel.OID
		}
	}
	assigned = slices.Concat(insert.GetCols(), insert.GetOnConflictClause().GetTargetList(), update.GetTargetList())
	for _, when := range merge.GetMergeWhenClauses() {
		assigned = append(assigned, when.GetMergeWhenClause().TargetList...)
	}
	return table, assigned, insert.GetOnConflictClause().GetInfer().GetIndexElems()
}

// respell prints a stored statement with the names of a later snapshot, if it then means the same.
func respell(before, after *Context, node *pg.Node) (string, error) {
	s, _, err := spell(*before, node)
	if err != nil {
		return "", err
	}
	sql, err := s.print(after.Catalog.Snapshot(), after.Routine.Name)
	if err != nil {
		return "", err
	}
	if again, _, err := spell(*after, s.node); err != nil || len(again.params) != len(s.params) {
		return "", pgerr.Unsupported("this change to what a data-modifying statement in the body of %s uses", after.Routine.Name)
	}
	return sql, nil
}
