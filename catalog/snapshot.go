package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// Snapshot is the catalog at one moment. It is immutable, so equal pointers mean equal contents.
// Look-ups return nil for what does not exist.
type Snapshot struct {
	objects      *tree[id, entry]
	owners       *tree[id, types.OID] // the relation of each constraint and trigger
	names        *tree[name, types.OID]
	dependents   *tree[dependency, struct{}]
	comments     *tree[dependency, struct{}]    // by their holder
	partitions   *tree[id, Partitions]          // by their parent
	heirs        *tree[id, *tree[id, struct{}]] // likewise
	information  func() []*Relation             // the views of information_schema
	packages     []*Package
	grants       int              // how many Grants it has
	publications int              // and how many publications
	user         Authority        // of the session that holds the snapshot, unless that is SuperuserOID
	temporary    types.OID        // the schema of the session that holds the snapshot
	locale       collation.Locale // of the database
}

// entry is an object and the row that holds it.
type entry struct {
	object Object
	row    int64
	typ    *types.Type // of a *Type
	stored bool        // false for a built-in, which has no row
}

type id types.OID

func (a id) compare(b id) int { return cmp.Compare(a, b) }

// class is a space of names.
type class uint8

const (
	schemaClass class = iota + 1
	relationClass
	methodClass
	constraintClass
	databaseClass
	functionClass
	typeClass
	collationClass
	searchClass
	extensionClass
	commentClass
	grantsClass
	roleClass
	membershipClass
	tablespaceClass
	subscriptionClass
	subscribedClass
	originClass
	publicationClass
	listingClass
)

type name struct {
	class  class
	schema types.OID
	text   string
	table  types.OID // of a constraint, whose name need only be unique there
}

func (a name) compare(b name) int {
	if c := cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.schema, b.schema)); c != 0 {
		return c
	}
	return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.table, b.table))
}

type dependency struct{ referenced, dependent types.OID }

func (a dependency) compare(b dependency) int {
	return cmp.Or(cmp.Compare(a.referenced, b.referenced), cmp.Compare(a.dependent, b.dependent))
}

// Object returns the object with that OID.
func (s *Snapshot) Object(oid types.OID) Object {
	e, found := s.objects.get(id(oid))
	if !found && oid > InformationSchemaOID && oid <= lastInformationOID {
		if view := s.informationView(func(r *Relation) bool { return r.OID == oid }); view != nil {
			return view
		}
	}
	return e.object
}

func byOID[T Object](s *Snapshot, oid types.OID) T {
	object, _ := s.Object(oid).(T)
	return object
}

func byName[T Object](s *Snapshot, n name) T {
	oid, _ := s.names.get(n)
	return byOID[T](s, oid)
}

// Schema returns the schema with that OID.
func (s *Snapshot) Schema(oid types.OID) *Schema { return byOID[*Schema](s, oid) }

// SchemaByName returns the schema with that name, which may be TemporaryAlias.
func (s *Snapshot) SchemaByName(text string) *Schema {
	if text == TemporaryAlias {
		return s.TemporarySchema()
	}
	return byName[*Schema](s, name{class: schemaClass, text: text})
}

// Relation returns the relation with that OID.
func (s *Snapshot) Relation(oid types.OID) *Relation { return byOID[*Relation](s, oid) }

// RelationByName returns a schema's relation with that name.
func (s *Snapshot) RelationByName(schema types.OID, text string) *Relation {
	if schema == InformationSchemaOID {
		return s.informationView(func(r *Relation) bool { return r.Name == text })
	}
	return byName[*Relation](s, name{class: relationClass, schema: schema, text: text})
}

// AccessMethodByName returns the access method with that name.
func (s *Snapshot) AccessMethodByName(text string) *AccessMethod {
	return byName[*AccessMethod](s, name{class: methodClass, text: text})
}

// FindRelation resolves a relation's name, through the search path if schema is "". As in
// PostgreSQL, the temporary schema and pg_catalog come first unless the path places them.
func (s *Snapshot) FindRelation(searchPath []string, schema, text string) *Relation {
	if schema != "" {
		if found := s.SchemaByName(schema); found != nil {
			return s.RelationByName(found.OID, text)
		}
		return nil
	}
	for found := range s.SearchSchemas(searchPath, true) {
		if relation := s.RelationByName(found.OID, text); relation != nil {
			return relation
		}
	}
	return nil
}

// SearchSchemas yields the schemas of a search path that exist and may be used, each once. With implicit set,
// the temporary schema and then pg_catalog come first if the path leaves them out.
func (s *Snapshot) SearchSchemas(searchPath []string, implicit bool) iter.Seq[*Schema] {
	return func(yield func(*Schema) bool) {
		if own := s.TemporarySchema(); implicit && own != nil && !slices.Contains(searchPath, TemporaryAlias) && !yield(own) {
			return
		}
		if implicit && !slices.Contains(searchPath, SystemSchema) && !yield(s.Schema(SystemSchemaOID)) {
			return
		}
		for i, text := range searchPath {
			if slices.Contains(searchPath[:i], text) {
				continue
			}
			if schema := s.SchemaByName(text); schema != nil && s.MayUse(schema) && !yield(schema) {
				return
			}
		}
	}
}

// schemasFor yields where to look for a name. A qualifier is taken on trust: see CheckQualifier.
func (s *Snapshot) schemasFor(searchPath []string, qualifier string) iter.Seq[*Schema] {
	return func(yield func(*Schema) bool) {
		if qualifier == "" {
			s.SearchSchemas(searchPath, true)(yield)
		} else if schema := s.SchemaByName(qualifier); schema != nil {
			yield(schema)
		}
	}
}

// CurrentSchema returns the schema in which objects are created: the first of the path that exists.
func (s *Snapshot) CurrentSchema(searchPath []string) *Schema {
	for schema := range s.SearchSchemas(searchPath, false) {
		return schema
	}
	return nil
}

// Visible reports whether the relation's bare name finds it.
func (s *Snapshot) Visible(searchPath []string, relation *Relation) bool {
	found := s.FindRelation(searchPath, "", relation.Name)
	return found != nil && found.OID == relation.OID
}

// Constraint returns the constraint with that OID, and its table.
func (s *Snapshot) Constraint(oid types.OID) (*Relation, *Constraint) {
	owner, found := s.owners.get(id(oid))
	if !found {
		return nil, nil
	}
	table := s.Relation(owner)
	return table, table.FindConstraint(func(c Constraint) bool { return c.OID == oid })
}

// HasConstraint reports whether any table of a schema has a constraint with that name.
func (s *Snapshot) HasConstraint(schema types.OID, text string) bool {
	for n := range s.names.from(name{class: constraintClass, schema: schema, text: text}) {
		return n.class == constraintClass && n.schema == schema && n.text == text
	}
	return false
}

// Schemas yields the schemas, in the order of their names.
func (s *Snapshot) Schemas() iter.Seq[*Schema] { return ofClass[*Schema](s, schemaClass) }

// AccessMethods yields the access methods, in the order of their names.
func (s *Snapshot) AccessMethods() iter.Seq[*AccessMethod] {
	return ofClass[*AccessMethod](s, methodClass)
}

func ofClass[T Object](s *Snapshot, class class) iter.Seq[T] {
	return func(yield func(T) bool) {
		for n, oid := range s.names.from(name{class: class}) {
			if n.class != class || !yield(byOID[T](s, oid)) {
				return
			}
		}
	}
}

// All yields the snapshot's objects of one type, in the order of their OIDs.
func All[T Object](s *Snapshot) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, e := range s.objects.from(0) {
			if object, ok := e.object.(T); ok && !yield(object) {
				return
			}
		}
	}
}

// Dependents yields the relations that cannot outlive an object, oldest first: the contents of a
// schema, the indexes and sequences of a table, the views that read a relation, and the tables of
// which a part names a relation or a compression method.
func (s *Snapshot) Dependents(oid types.OID) iter.Seq[*Relation] {
	return dependentsOf[*Relation](s, oid)
}

// DependsOn reports whether one object is among the Dependents of another.
func (s *Snapshot) DependsOn(dependent, referenced types.OID) bool {
	_, found := s.dependents.get(dependency{referenced, dependent})
	return found
}

// With returns a snapshot that also has these objects, in place of any with the same OIDs.
func (s *Snapshot) With(objects ...Object) *Snapshot {
	changed := *s
	for _, object := range objects {
		changed.put(entry{object: object})
	}
	return &changed
}

// put and remove are for a snapshot that nobody else has seen yet.
func (s *Snapshot) put(e entry) {
	oid := e.object.ID()
	old, _ := s.objects.get(id(oid))
	if e = s.link(e, old); e.definesOtherThan(old) {
		defer s.relinkDependents(oid)
	}
	if old.object != nil {
		s.remove(oid)
	}
	s.objects = s.objects.put(id(oid), e)
	s.names = s.names.put(e.object.name(), oid)
	s.count(e.object, 1)
	if comment, ok := e.object.(*Comment); ok {
		s.comments = s.comments.put(dependency{comment.Holder, oid}, struct{}{})
	}
	if extension, ok := e.object.(*Extension); ok {
		for _, member := range s.Members(extension) {
			s.put(entry{object: member})
		}
	}
	for _, referenced := range e.object.references() {
		s.dependents = s.dependents.put(dependency{referenced, oid}, struct{}{})
	}
	if relation, ok := e.object.(*Relation); ok {
		for _, c := range relation.Constraints {
			s.owners = s.owners.put(id(c.OID), oid)
			s.names = s.names.put(constraintName(relation, c), c.OID)
		}
		for _, t := range relation.Triggers {
			s.owners = s.owners.put(id(t.OID), oid)
		}
		for _, p := range relation.Policies {
			s.owners = s.owners.put(id(p.OID), oid)
		}
		s.listPartition(relation, true)
		s.listHeir(relation, true)
		s.flagHeirs(oid)
		s.listIndexes(relation)
	}
}

func (s *Snapshot) remove(oid types.OID) {
	object := s.Object(oid)
	if object == nil {
		return
	}
	s.objects = s.objects.remove(id(oid))
	s.names = s.names.remove(object.name())
	s.count(object, -1)
	if comment, ok := object.(*Comment); ok {
		s.comments = s.comments.remove(dependency{comment.Holder, oid})
	}
	if extension, ok := object.(*Extension); ok {
		for _, member := range s.Members(extension) {
			s.remove(member.ID())
		}
	}
	for _, referenced := range object.references() {
		s.dependents = s.dependents.remove(dependency{referenced, oid})
	}
	if relation, ok := object.(*Relation); ok {
		for _, c := range relation.Constraints {
			s.owners = s.owners.remove(id(c.OID))
			s.names = s.names.remove(constraintName(relation, c))
		}
		for _, t := range relation.Triggers {
			s.owners = s.owners.remove(id(t.OID))
		}
		for _, p := range relation.Policies {
			s.owners = s.owners.remove(id(p.OID))
		}
		s.listPartition(relation, false)
		s.listHeir(relation, false)
		s.listIndexes(relation)
	}
}

func (s *Snapshot) count(object Object, change int) {
	switch object.(type) {
	case *Grants:
		s.grants += change
	case *Publication:
		s.publications += change
	}
}

func constraintName(table *Relation, c Constraint) name {
	return name{class: constraintClass, schema: table.Schema, text: c.Name, table: table.OID}
}

// listIndexes derives Indexes again after a change to a table or to one of its indexes.
func (s *Snapshot) listIndexes(changed *Relation) {
	oid := changed.OID
	if changed.Index != nil {
		oid = changed.Index.Table
	}
	e, found := s.objects.get(id(oid))
	if !found {
		return
	}
	table := *e.object.(*Relation)
	listed := table.Indexes
	table.Indexes = nil
	for dependent := range s.Dependents(oid) {
		// The expression of another table's index may name this one.
		if x := dependent.Index; x != nil && x.Table == oid && x.State != IndexAbandoned {
			table.Indexes = append(table.Indexes, dependent.OID)
		}
	}
	if changed.Index != nil || !slices.Equal(listed, table.Indexes) {
		e.object = &table
		s.objects = s.objects.put(id(oid), e)
	}
}
