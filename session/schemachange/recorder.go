package schemachange

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Host is the session of a statement, under Settings.
type Host struct {
	Env  *expr.Env
	Read func(sql string, consume func(*types.Batch) error) error
}

// Recorder logs what one statement does to published relations.
type Recorder struct {
	Catalog *catalog.Tx
	Storage *storage.Tx
	// Enter calls do under Settings.
	Enter func(do func(Host) error) error
	// Renames says that the statement changes no default, though it may print some anew.
	Renames bool

	since  catalog.Savepoint
	values map[types.OID]map[int]expr.Expr
}

// Mark passes over all that the transaction has done so far.
func (r *Recorder) Mark() { r.since, r.values = r.Catalog.Savepoint(), nil }

// NoteValues is told what a table's rows get in each column that is added or given a type.
func (r *Recorder) NoteValues(table types.OID, values map[int]expr.Expr) {
	if r.values == nil {
		r.values = map[types.OID]map[int]expr.Expr{}
	}
	r.values[table] = values
}

// Flush logs what has been done since Mark, and marks.
func (r *Recorder) Flush() error {
	defer r.Mark()
	after := r.Catalog.Snapshot()
	if !after.HasPublications() || r.Catalog.Savepoint() <= r.since {
		return nil
	}
	publications := slices.DeleteFunc(slices.Collect(after.Publications()), func(p *catalog.Publication) bool { return !p.DDL && !p.Sequences })
	if len(publications) == 0 {
		return nil
	}
	s := &script{Recorder: r, before: r.Catalog.SnapshotAt(r.since), after: after, places: map[placed]int{}}
	changed := s.changedRelations()
	if len(changed) == 0 {
		return nil
	}
	return r.Enter(func(host Host) error {
		s.Host = host
		for _, oid := range changed {
			for _, p := range publications {
				s.compare(p, s.before.Relation(oid), after.Relation(oid))
			}
			s.err = cmp.Or(s.err, host.Env.Interrupted())
		}
		return s.log()
	})
}

// A phase is a place in the order of steps, which lets each find what it needs.
type phase int

const (
	needingSchemas phase = iota
	droppingReferences
	droppingParts
	loosening
	droppingTables
	renamingTables
	renamingParts
	makingSequences
	makingTables
	emptying
	changingColumns
	givingDefaults
	refilling // whose steps follow the rows
	tightening
	addingParts
	addingReferences
	finishing
)

// A script gathers the steps for all publications, each once. It keeps the first error.
type script struct {
	*Recorder
	Host
	before, after *catalog.Snapshot
	steps         [finishing + 1][]Step
	places        map[placed]int // in steps
	refills       []refill
	err           error
}

// placed is what makes two steps the same.
type placed struct {
	phase
	kind                       Kind
	schema, name, sql, columns string
}

// changedRelations lists the tables and sequences that may differ, parents first.
func (s *script) changedRelations() (oids []types.OID) {
	either := func(oid types.OID) *catalog.Relation { return cmp.Or(s.after.Relation(oid), s.before.Relation(oid)) }
	for _, oid := range s.Catalog.ChangedSince(s.since) {
		switch r, was, now := either(oid), s.before.Schema(oid), s.after.Schema(oid); {
		case was != nil && now != nil && was.Name != now.Name:
			for member := range s.after.Dependents(oid) {
				oids = append(oids, member.OID)
			}
		case r != nil && r.Index != nil:
			oids = append(oids, r.Index.Table)
		case r != nil:
			oids = append(oids, oid)
		}
	}
	oids = slices.DeleteFunc(oids, func(oid types.OID) bool {
		r := either(oid)
		return r == nil || r.Kind != catalog.KindTable && r.Kind != catalog.KindSequence
	})
	depth := func(oid types.OID) int { return len(slices.Collect(s.after.Lineage(either(oid)))) }
	slices.SortFunc(oids, func(a, b types.OID) int { return cmp.Or(cmp.Compare(depth(a), depth(b)), cmp.Compare(a, b)) })
	return slices.Compact(oids)
}

func (s *script) compare(p *catalog.Publication, old, now *catalog.Relation) {
	if cmp.Or(old, now).Sequence != nil {
		s.compareSequence(p, old, now)
	} else if p.DDL {
		s.compareTable(p, old, now)
	}
}

// A name is that of a relation.
type name struct{ schema, name string }

func nameIn(s *catalog.Snapshot, r *catalog.Relation) name {
	return name{s.Schema(r.Schema).Name, r.Name}
}

func (n name) String() string { return quoted(n.schema) + "." + quoted(n.name) }

func quoted(identifier string) string { return types.QuoteIdentifier(identifier) }

func (s *script) add(p *catalog.Publication, at phase, step Step) {
	key := placed{at, step.Kind, step.Schema, step.Name, step.SQL, strings.Join(step.Columns, "\x00")}
	i, known := s.places[key]
	if !known {
		i, s.steps[at] = len(s.steps[at]), append(s.steps[at], step)
		s.places[key] = i
	}
	if listed := &s.steps[at][i].Publications; !slices.Contains(*listed, p.Ref()) {
		*listed = append(*listed, p.Ref())
	}
}

func (s *script) run(p *catalog.Publication, at phase, kind Kind, on name, sql string) {
	s.add(p, at, Step{Kind: kind, Schema: on.schema, Name: on.name, SQL: sql})
}

func (s *script) needSchema(p *catalog.Publication, schema string) {
	s.add(p, needingSchemas, Step{Kind: NeedSchema, Schema: schema})
}

// rename follows a table or a sequence to its new name and schema, of which a statement changes one.
func (s *script) rename(p *catalog.Publication, at phase, kind string, from, to name) {
	if from.schema != to.schema {
		s.needSchema(p, to.schema)
		s.run(p, at, Change, from, "ALTER "+kind+" "+from.String()+" SET SCHEMA "+quoted(to.schema))
	} else if from.name != to.name {
		s.run(p, at, Change, from, "ALTER "+kind+" "+from.String()+" RENAME TO "+quoted(to.name))
	}
}

// printed keeps the error of some printing.
func (s *script) printed(sql string, err error) string {
	s.err = cmp.Or(s.err, err)
	return sql
}

func (s *script) log() error {
	if s.err != nil {
		return s.err
	}
	if err := logSteps(s.Storage, slices.Concat(s.steps[:refilling]...), true); err != nil {
		return err
	}
	for _, r := range s.refills {
		if err := s.logRows(r); err != nil {
			return err
		}
	}
	return logSteps(s.Storage, slices.Concat(s.steps[refilling:]...), true)
}

func logSteps(tx *storage.Tx, steps []Step, transactional bool) error {
	if len(steps) == 0 {
		return nil
	}
	content, err := Encode(steps)
	if err == nil {
		_, err = tx.LogMessage(Prefix, string(content), transactional)
	}
	return err
}
