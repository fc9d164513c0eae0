package sysviews

import (
	"iter"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

type pgDepend struct {
	ClassID, ObjID       oid
	ObjSubID             int32
	RefClassID, RefObjID oid
	RefObjSubID          int32
	DepType              char
}

// The values of pg_depend.deptype.
const (
	normal             char = 'n'
	automatic          char = 'a'
	internal           char = 'i'
	member             char = 'e'
	partitionPrimary   char = 'P'
	partitionSecondary char = 'S'
)

// A dependencyLister derives the rows of pg_depend, which nothing stores. As in PostgreSQL, none refers to a built-in.
type dependencyLister struct {
	*source
	add func(pgDepend)
}

func at(class, object oid) catalog.Address  { return catalog.Address{Class: class, Object: object} }
func relationAt(object oid) catalog.Address { return at(catalog.ClassCatalog, object) }

func listDependencies(s *source, add func(pgDepend)) {
	l := dependencyLister{s, add}
	for object := range s.possibleDependents() {
		if s.err != nil {
			return
		}
		switch object := object.(type) {
		case *catalog.Relation:
			if !catalog.Pinned(object.OID) {
				l.relation(object)
			} else if object.Extension != 0 {
				l.on(relationAt(object.OID), member, at(catalog.ExtensionCatalog, object.Extension))
			}
		case *catalog.Type:
			l.definedType(object)
		case *catalog.Function:
			l.function(object)
		case *catalog.Listing:
			l.listing(object)
		case *catalog.Extension:
			l.extension(object)
		case *catalog.SearchObject:
			l.searchObject(object)
		case *catalog.Collation:
			l.on(at(catalog.CollationCatalog, object.OID), normal, at(catalog.NamespaceCatalog, object.Schema))
		}
	}
}

// possibleDependents yields the objects whose rows, or those of their parts, can match the keys.
func (s *source) possibleDependents() iter.Seq[catalog.Object] {
	var found []catalog.Object
	if s.keyedBy("objid") && s.holderOf(oidOf(s.key)) != nil {
		found = append(found, s.holderOf(oidOf(s.key)))
	} else if s.keyedBy("refobjid") && s.Relation(oidOf(s.key)) != nil && s.Relation(oidOf(s.key)).Index == nil {
		r := s.Relation(oidOf(s.key))
		found = slices.AppendSeq([]catalog.Object{r}, s.DependentObjects(r.OID))
		for _, link := range s.ReferencesTo(r) {
			found = append(found, link.From)
		}
		for _, partition := range s.Family(r) {
			found = append(found, partition)
		}
	} else {
		return catalog.All[catalog.Object](s.Snapshot)
	}
	slices.SortFunc(found, func(x, y catalog.Object) int { return int(int64(x.ID()) - int64(y.ID())) })
	return slices.Values(slices.CompactFunc(found, func(x, y catalog.Object) bool { return x.ID() == y.ID() }))
}

// holderOf returns the object that lists the dependencies of whatever has an OID, or nil if that takes a search.
func (s *source) holderOf(id oid) catalog.Object {
	if id < catalog.FirstUserOID { // Only these are used again in other catalogs.
		return nil
	}
	if table, _ := s.Constraint(id); table != nil {
		return table
	}
	if t := s.Type(id); t != nil {
		return s.Object(t.Definer)
	}
	return s.Object(id)
}

func (l dependencyLister) on(dependent catalog.Address, kind char, referenced catalog.Address) {
	isMember := referenced.Class == catalog.TypeCatalog && l.Type(referenced.Object).OfExtension() ||
		referenced.Class == catalog.ProcCatalog && referenced.Object < catalog.FirstHostOID
	if !catalog.Pinned(referenced.Object) || isMember || referenced.Class == catalog.LanguageCatalog || kind == member {
		l.add(pgDepend{dependent.Class, dependent.Object, int32(dependent.Attnum), referenced.Class, referenced.Object, int32(referenced.Attnum), kind})
	}
}

func (l dependencyLister) onColumns(dependent catalog.Address, kind char, table oid, columns []int) {
	for _, column := range columns {
		l.on(dependent, kind, catalog.ColumnAddress(table, column))
	}
}

func (l dependencyLister) onType(dependent catalog.Address, t *types.Type, collation types.Collation) {
	if l.on(dependent, normal, at(catalog.TypeCatalog, t.OID)); collation.OID != 0 {
		l.on(dependent, normal, at(catalog.CollationCatalog, collation.OID))
	}
}

// onUses is for the objects that some SQL names.
func (l dependencyLister) onUses(dependent catalog.Address, uses []oid) {
	for _, used := range uses {
		switch object := l.Object(used).(type) {
		case *catalog.Relation:
			if object.Kind == catalog.KindComposite {
				l.on(dependent, normal, at(catalog.TypeCatalog, object.RowTypeOID()))
			} else {
				l.on(dependent, normal, relationAt(used))
			}
		case *catalog.Type:
			l.on(dependent, normal, at(catalog.TypeCatalog, used))
		case *catalog.Function:
			l.on(dependent, normal, at(catalog.ProcCatalog, used))
		case *catalog.SearchObject:
			l.on(dependent, normal, searchObjectAt(object))
		case *catalog.Collation:
			l.on(dependent, normal, at(catalog.CollationCatalog, used))
		case *catalog.Extension:
			l.on(dependent, normal, at(catalog.ExtensionCatalog, used))
		}
	}
}

// typeAndArray returns the address of a type, and ties its array type to it.
func (l dependencyLister) typeAndArray(t *types.Type) catalog.Address {
	l.on(at(catalog.TypeCatalog, t.Array.OID), internal, at(catalog.TypeCatalog, t.OID))
	return at(catalog.TypeCatalog, t.OID)
}

func (l dependencyLister) relation(r *catalog.Relation) {
	self, schema := relationAt(r.OID), at(catalog.NamespaceCatalog, r.Schema)
	switch {
	case r.Index != nil:
		l.index(r)
		return
	case r.Kind == catalog.KindComposite:
		row := l.typeAndArray(r.RowType())
		l.on(self, internal, row)
		l.on(row, normal, schema)
	case r.Sequence == nil:
		l.on(l.typeAndArray(r.RowType()), internal, self)
		fallthrough
	default:
		l.on(self, normal, schema)
	}
	if d := r.Sequence; d != nil && d.Identity {
		l.onColumns(self, internal, d.Table, []int{d.Column})
	} else if d != nil && d.Table != 0 {
		l.onColumns(self, automatic, d.Table, []int{d.Column})
	}
	l.onUses(self, r.Inherits)
	if l.onUses(self, []oid{r.OfType}); r.Partition != nil {
		l.on(self, automatic, relationAt(r.Partition.Parent))
	}
	for i, column := range r.Columns {
		if !column.Dropped {
			l.column(r, i)
		}
	}
	for i := range r.Constraints {
		l.constraint(r, &r.Constraints[i])
	}
	for i := range r.Triggers {
		l.trigger(r, &r.Triggers[i])
	}
	for i := range r.Policies {
		l.policy(r, &r.Policies[i])
	}
	if r.Query != "" {
		l.rule(r)
	}
}

func (l dependencyLister) column(r *catalog.Relation, i int) {
	column, self := r.Columns[i], catalog.ColumnAddress(r.OID, i)
	if l.onType(self, column.Type, column.Collation); r.Partitioning != nil && slices.Contains(r.Partitioning.Columns, i) {
		l.on(self, internal, relationAt(r.OID))
	}
	if column.Default == "" {
		return
	}
	value := at(catalog.DefaultCatalog, column.DefaultOID)
	if l.onUses(value, column.DefaultUses); !column.Generated {
		l.on(value, automatic, self)
		return
	}
	generated, err := binder.Generation(binderContext(l.Snapshot, l.env.Style), r, i)
	l.check(err)
	l.on(value, internal, self)
	l.onColumns(value, normal, r.OID, generated.Reads)
}

func (l dependencyLister) index(r *catalog.Relation) {
	self, index := relationAt(r.OID), r.Index
	if key := l.Relation(index.Table).KeyOf(r); key != nil {
		l.on(self, internal, at(catalog.ConstraintCatalog, key.OID))
	} else {
		if len(index.Include) == 0 && !slices.ContainsFunc(index.Keys, func(key catalog.IndexKey) bool { return !key.Computed() }) {
			l.on(self, automatic, relationAt(index.Table))
		}
		l.onColumns(self, automatic, index.Table, index.Inputs())
	}
	l.onUses(self, r.Uses)
	l.onParent(self, index.Parent, index.Table)
}

// onParent is for an index, a constraint or a trigger that a partition has because its parent does.
func (l dependencyLister) onParent(self catalog.Address, parent, table oid) {
	if parent != 0 {
		l.on(self, partitionPrimary, at(self.Class, parent))
		l.on(self, partitionSecondary, relationAt(table))
	}
}

func (l dependencyLister) constraint(r *catalog.Relation, c *catalog.Constraint) {
	self := at(catalog.ConstraintCatalog, c.OID)
	if c.Kind == catalog.ConstraintTrigger {
		return
	}
	if l.onColumns(self, automatic, r.OID, c.Columns); len(c.Columns) == 0 {
		l.on(self, automatic, relationAt(r.OID))
	}
	if l.onUses(self, c.Uses); c.Kind == catalog.Check {
		l.onColumns(self, normal, r.OID, c.Columns)
		return
	}
	if l.onParent(self, c.Parent, r.OID); c.Reference != nil {
		l.onColumns(self, normal, c.Reference.Table, c.Reference.Columns)
	}
}

func (l dependencyLister) trigger(r *catalog.Relation, t *catalog.Trigger) {
	self := at(catalog.TriggerCatalog, t.OID)
	l.on(self, automatic, relationAt(r.OID))
	l.onColumns(self, normal, r.OID, slices.Concat(t.Columns, t.WhenColumns))
	l.onUses(self, append([]oid{t.Function}, t.WhenUses...))
	l.on(self, automatic, relationAt(t.From))
	if l.onParent(self, t.Parent, r.OID); t.Constraint != 0 {
		l.on(at(catalog.ConstraintCatalog, t.Constraint), internal, self)
	}
}

func (l dependencyLister) rule(view *catalog.Relation) {
	self, uses := at(catalog.RewriteCatalog, view.OID), slices.Clone(view.Uses)
	l.on(self, internal, relationAt(view.OID))
	l.onUses(self, l.onReads(self, l.readBy(view), uses))
}

// onReads is for the columns that a query names. It returns uses without their relations.
func (l dependencyLister) onReads(self catalog.Address, reads []relationRead, uses []oid) []oid {
	for _, read := range reads {
		if l.onColumns(self, normal, read.OID, read.columns); read.columns != nil {
			uses = slices.DeleteFunc(uses, func(used oid) bool { return used == read.OID })
		}
		if read.groupedByKey {
			key := read.FindConstraint(func(c catalog.Constraint) bool { return c.Kind == catalog.PrimaryKey })
			l.on(self, normal, at(catalog.ConstraintCatalog, key.OID))
		}
	}
	return uses
}

// relationRead is a relation with the columns that a query names.
type relationRead struct {
	*catalog.Relation
	columns      []int
	groupedByKey bool // The query relies on its primary key.
}

// readBy lists what the query of a view reads. It is empty for another relation.
func (s *source) readBy(view *catalog.Relation) (reads []relationRead) {
	if view.Query == "" {
		return nil
	}
	stmt, err := s.bind(view.Query)
	if pgerr.Is(err, pgerr.InvalidObjectDefinition) { // Views in a ring must not make the whole catalog unreadable.
		return nil
	}
	if s.check(err); err != nil {
		return nil
	}
	named, implied := map[expr.ColumnID]bool{}, map[expr.ColumnID]bool{}
	query.Visitor{VisitSelect: func(sel *query.Select) {
		for _, key := range sel.GroupBy {
			implied[key.ID] = implied[key.ID] || key.Implied
		}
	}, VisitExpr: func(e expr.Expr) {
		if column, ok := e.(*expr.Column); ok {
			named[column.ID] = true
		}
	}}.Select(stmt.Command.(*query.Select))
	for _, r := range query.Relations(stmt) {
		reads = append(reads, relationRead{Relation: r})
	}
	query.Visitor{VisitFrom: func(item query.FromItem) {
		r, ids := query.RelationOf(item)
		for i, id := range ids {
			read := &reads[slices.IndexFunc(reads, func(read relationRead) bool { return read.Relation == r })]
			if read.groupedByKey = read.groupedByKey || implied[id]; named[id] && !slices.Contains(read.columns, i) {
				read.columns = append(read.columns, i)
			}
		}
	}}.Select(stmt.Command.(*query.Select))
	return reads
}

func (l dependencyLister) definedType(t *catalog.Type) {
	self := l.typeAndArray(l.Type(t.OID))
	if l.on(self, normal, at(catalog.NamespaceCatalog, t.Schema)); t.Domain == nil {
		return
	}
	l.onType(self, t.Domain.Base.Type, t.Domain.Collation)
	l.onUses(self, t.Domain.DefaultUses)
	for _, check := range t.Domain.Checks {
		l.on(at(catalog.ConstraintCatalog, check.OID), automatic, self)
		l.onUses(at(catalog.ConstraintCatalog, check.OID), check.Uses)
	}
}

func (l dependencyLister) function(f *catalog.Function) {
	self := at(catalog.ProcCatalog, f.OID)
	if l.on(self, normal, at(catalog.NamespaceCatalog, f.Schema)); f.Extension != 0 {
		l.on(self, member, at(catalog.ExtensionCatalog, f.Extension))
	}
	if f.Language == catalog.PLpgSQL {
		l.on(self, normal, at(catalog.LanguageCatalog, plpgsqlLanguage))
	}
	signature := []*types.Type{f.Result.Type}
	for _, p := range f.Params {
		if !slices.Contains(signature, p.Type.Type) {
			signature = append(signature, p.Type.Type)
		}
	}
	for _, t := range signature {
		l.onType(self, t, types.Collation{})
	}
	l.onUses(self, slices.DeleteFunc(slices.Clone(f.Uses), func(used oid) bool {
		return slices.ContainsFunc(signature, func(t *types.Type) bool { return t.OID == used })
	}))
}

func (l dependencyLister) extension(e *catalog.Extension) {
	self := at(catalog.ExtensionCatalog, e.OID)
	if l.on(self, normal, at(catalog.NamespaceCatalog, e.Schema)); e.OID == catalog.PLpgSQLExtensionOID {
		l.on(at(catalog.LanguageCatalog, plpgsqlLanguage), member, self)
	}
	l.operatorMembers(self)
	l.searchMembers(self)
	for _, t := range e.Types() {
		if t.Elem == nil {
			l.on(l.typeAndArray(t), member, self)
		}
	}
}
