package catalog

import (
	"slices"
	"sync"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// session is a storage transaction and the catalog changes that go with it.
type session struct {
	Editor
	t *testing.T
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Catalog {
	engine, err := storage.Open(storage.Options{Dir: dir})
	must(t, err)
	c, err := Open(engine.Database(storage.FirstDatabase), Builtin())
	must(t, err)
	return c
}

func openInMemory(t *testing.T) *Catalog {
	c := open(t, "")
	t.Cleanup(func() { must(t, c.database.Engine().Close()) })
	return c
}

func begin(t *testing.T, c *Catalog) session {
	return session{c.NewTx().Edit(t.Context(), c.database.NewTx()), t}
}

func (s session) commit() { must(s.t, s.Commit(s.storage, true)) }

func (s session) rollback() {
	s.Discard()
	must(s.t, s.storage.Rollback())
}

func (s session) create(schema types.OID, name string) *Relation {
	oid, err := s.NewOID()
	must(s.t, err)
	table := &Relation{OID: oid, Schema: schema, Name: name, Kind: KindTable}
	_, err = s.LockName(table)
	must(s.t, err)
	must(s.t, s.Put(table))
	return table
}

func expectTables(t *testing.T, s *Snapshot, want ...string) {
	t.Helper()
	var got []string
	for table := range All[*Relation](s) {
		got = append(got, table.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("tables are %v, want %v", got, want)
	}
}

func TestChangesArePrivateUntilPublished(t *testing.T) {
	c := openInMemory(t)
	first, second := begin(t, c), begin(t, c)
	first.create(PublicSchemaOID, "a")
	second.create(PublicSchemaOID, "b")
	before := first.Snapshot()
	expectTables(t, c.Snapshot())
	second.commit()
	expectTables(t, before, "a")
	expectTables(t, first.Snapshot(), "a", "b")

	rows, changes := first.storage.Savepoint(), first.Savepoint()
	first.create(PublicSchemaOID, "c")
	expectTables(t, first.Snapshot(), "a", "b", "c")
	must(t, first.storage.RollbackTo(rows))
	first.RollbackTo(changes)
	first.commit()
	expectTables(t, c.Snapshot(), "a", "b")
}

func TestCreatorsOfOneNameTakeTurns(t *testing.T) {
	c := openInMemory(t)
	first, second := begin(t, c), begin(t, c)
	table := first.create(PublicSchemaOID, "a")
	var waiter sync.WaitGroup
	waiter.Go(func() {
		if existing, err := second.LockName(table); existing == nil || err != nil {
			t.Errorf("the second creator found %v, %v", existing, err)
		}
	})
	first.commit()
	waiter.Wait()
	second.rollback()
}

func TestNothingIsCreatedInADroppedSchema(t *testing.T) {
	c := openInMemory(t)
	dropper, creator := begin(t, c), begin(t, c)
	public := c.Snapshot().Schema(PublicSchemaOID)
	must(t, dropper.Lock(public, storage.AccessExclusive))
	must(t, dropper.Remove(public))
	var waiter sync.WaitGroup
	waiter.Go(func() {
		if err := creator.Put(&Relation{OID: 20000, Schema: public.OID, Name: "a"}); !pgerr.Is(err, pgerr.UndefinedObject) {
			t.Errorf("the creator got %v", err)
		}
	})
	dropper.commit()
	waiter.Wait()
	creator.rollback()
}

func TestRestart(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	s := begin(t, c)
	schema := &Schema{OID: 30000, Name: "s"}
	must(t, s.Put(schema))
	must(t, s.Remove(c.Snapshot().Schema(PublicSchemaOID)))
	renamed := s.create(schema.OID, "old").Clone()
	renamed.Name = "new"
	must(t, s.Put(renamed))
	must(t, s.Remove(s.create(schema.OID, "dropped")))
	s.commit()
	last := s.create(schema.OID, "rolled back")
	s.rollback()
	must(t, c.database.Engine().Close())

	c = open(t, dir)
	defer func() { must(t, c.database.Engine().Close()) }()
	expectTables(t, c.Snapshot(), "new")
	if c.Snapshot().SchemaByName("public") != nil {
		t.Error("the built-in schema came back")
	}
	s = begin(t, c)
	must(t, s.Remove(renamed))
	if next := s.create(schema.OID, "next"); next.OID <= last.OID {
		t.Errorf("OID %d follows %d", next.OID, last.OID)
	}
	s.commit()
	expectTables(t, c.Snapshot(), "next")
}
