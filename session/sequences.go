package session

import (
	"cmp"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/schemachange"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// drawnValues is what a session remembers of the sequences that it has used. No rollback undoes it.
type drawnValues struct {
	bySequence map[types.OID]*drawn
	last       types.OID // the sequence of the latest nextval
}

// drawn is the value of currval, and the number of those after it that CACHE has set aside.
type drawn struct {
	value, cached int64
	counter       storage.RelID // that they came from; ALTER SEQUENCE swaps it, and so ends them
}

// sequences is a Session as the sequence functions see it.
type sequences struct{ *Session }

// Sequences returns the session's access to sequences.
func (s *Session) Sequences() expr.Sequences { return sequences{s} }

// open locks a sequence, which keeps out ALTER SEQUENCE until the transaction ends.
func (s sequences) open(oid types.OID) (*catalog.Relation, error) {
	relation, err := catalog.LockFound(s.tx.catalog.Edit(s.interrupter.ctx, s.tx.storage), storage.RowExclusive,
		func(snapshot *catalog.Snapshot) *catalog.Relation { return snapshot.Relation(oid) })
	switch {
	case err != nil:
		return nil, err
	case relation == nil:
		return nil, pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", oid)
	case relation.Sequence == nil:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, relation.Name)
	case isOthersData(s.Catalog(), relation):
		return nil, errOthersTemporary()
	}
	return relation, nil
}

// openFor is open for a user who must have one of some privileges.
func (s sequences) openFor(oid types.OID, anyOf acl.Privileges) (*catalog.Relation, error) {
	relation, err := s.open(oid)
	if err != nil || s.settings.Users.Current == catalog.SuperuserOID {
		return relation, err
	}
	return relation, s.Authority().Require(s.Catalog(), catalog.SecurableOf(relation), anyOf)
}

func (s sequences) remember(oid types.OID, d drawn) {
	if known := s.drawn.bySequence[oid]; known != nil {
		*known = d
		return
	}
	if s.drawn.bySequence == nil {
		s.drawn.bySequence = map[types.OID]*drawn{}
	}
	s.drawn.bySequence[oid] = new(d)
}

func (s sequences) Next(oid types.OID, values []int64) error {
	relation, err := s.openFor(oid, acl.Usage|acl.Update)
	if err != nil {
		return err
	}
	return s.draw(relation, values)
}

func (s sequences) NextIdentity(oid types.OID, values []int64) error {
	relation, err := s.open(oid)
	if err != nil {
		return err
	}
	return s.draw(relation, values)
}

func (s sequences) draw(relation *catalog.Relation, values []int64) (err error) {
	oid := relation.OID
	if err := s.checkWritableRelation("nextval()", relation); err != nil {
		return err
	}
	d, definition, counter := drawn{counter: relation.Storage}, relation.Sequence, s.Database().Sequence(relation.Storage)
	if known := s.drawn.bySequence[oid]; known != nil && known.counter == d.counter {
		d = *known
	}
	given := 0
	for ; given < len(values); given++ {
		if d.cached > 0 {
			d.value, d.cached = d.value+definition.Increment, d.cached-1
		} else if err = d.refill(s.tx.storage, counter, relation, len(values)-given); err != nil {
			break
		}
		values[given] = d.value
	}
	if given > 0 {
		s.remember(oid, d)
		s.drawn.last = oid
	}
	return cmp.Or(s.announce(counter, relation), err)
}

// announce tells subscribers how far a sequence has come.
func (s sequences) announce(counter *storage.Sequence, relation *catalog.Relation) error {
	if !s.instance.engine.Logical() || !s.Catalog().HasPublications() {
		return nil
	}
	return schemachange.Announce(s.tx.storage, counter, relation, s.Catalog(), s.database.catalog.Snapshot())
}

// refill draws the next value, and sets aside more: what is wanted, rounded up to a multiple of CACHE.
func (d *drawn) refill(tx *storage.Tx, counter *storage.Sequence, relation *catalog.Relation, wanted int) error {
	definition := relation.Sequence
	first, count, err := counter.Draw(tx, definition.Step(), (int64(wanted-1)/definition.Cache+1)*definition.Cache)
	switch {
	case err != nil:
		return err
	case count > 0:
		d.value, d.cached = first, count-1
		return nil
	case definition.Increment > 0:
		return pgerr.New(pgerr.SequenceGeneratorLimitExceeded, `nextval: reached maximum value of sequence "%s" (%d)`, relation.Name, definition.Max)
	}
	return pgerr.New(pgerr.SequenceGeneratorLimitExceeded, `nextval: reached minimum value of sequence "%s" (%d)`, relation.Name, definition.Min)
}

func (s sequences) Set(oid types.OID, state storage.SequenceState) error {
	relation, err := s.openFor(oid, acl.Update)
	if err != nil {
		return err
	}
	if err := s.checkWritableRelation("setval()", relation); err != nil {
		return err
	}
	if definition := relation.Sequence; state.Last < definition.Min || state.Last > definition.Max {
		return pgerr.New(pgerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`,
			state.Last, relation.Name, definition.Min, definition.Max)
	}
	if state.Called {
		s.remember(oid, drawn{value: state.Last})
	} else if known := s.drawn.bySequence[oid]; known != nil {
		known.cached = 0
	}
	counter := s.Database().Sequence(relation.Storage)
	if err := counter.Set(s.tx.storage, state); err != nil {
		return err
	}
	return s.announce(counter, relation)
}

func (s sequences) Current(oid types.OID) (int64, error) {
	relation, err := s.openFor(oid, acl.Usage|acl.Select)
	if err != nil {
		return 0, err
	}
	if known := s.drawn.bySequence[oid]; known != nil {
		return known.value, nil
	}
	return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, relation.Name)
}

func (s sequences) Last() (int64, error) {
	if s.Catalog().Relation(s.drawn.last) == nil {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return s.Current(s.drawn.last)
}

// State waits only for a transaction that is committing the sequence's new counter, or its removal.
func (s sequences) State(oid types.OID) (storage.SequenceState, error) {
	if relation := s.Catalog().Relation(oid); relation != nil {
		if counter := s.Database().Sequence(relation.Storage); counter != nil {
			return counter.State(), nil
		}
	}
	relation, err := s.open(oid)
	if err != nil {
		return storage.SequenceState{}, err
	}
	return s.Database().Sequence(relation.Storage).State(), nil
}
