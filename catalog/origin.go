package catalog

import (
	"iter"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Origin is a replication origin, in the shared catalog. Storage keeps its progress.
type Origin struct {
	OID    types.OID
	Number uint16 // roident, by which the log knows it
	Name   string
}

// ID returns the OID.
func (o *Origin) ID() types.OID           { return o.OID }
func (o *Origin) name() name              { return name{class: originClass, text: o.Name} }
func (o *Origin) references() []types.OID { return nil }

// OriginByName returns the origin with that name.
func (s *Snapshot) OriginByName(text string) *Origin {
	return byName[*Origin](s, name{class: originClass, text: text})
}

// OriginByID returns the origin with that number. It looks through them all.
func (s *Snapshot) OriginByID(number uint16) *Origin {
	for o := range s.Origins() {
		if o.Number == number {
			return o
		}
	}
	return nil
}

// Origins yields the origins, in the order of their names.
func (s *Snapshot) Origins() iter.Seq[*Origin] { return ofClass[*Origin](s, originClass) }

// LockOrigin locks a name, and returns the origin that then has it, or nil. Those who create or drop one take AccessExclusive.
func (e Editor) LockOrigin(text string, mode storage.LockMode) (*Origin, error) {
	if err := e.lockShared(originName, xxhash.Sum64String(text), mode); err != nil {
		return nil, err
	}
	return e.Snapshot().OriginByName(text), nil
}

// NewOrigin creates an origin whose name the caller has locked, with the lowest number that is free
// whichever open transactions commit.
func (e Editor) NewOrigin(text string) (o *Origin, err error) {
	taken := map[uint16]bool{}
	for _, s := range []*Snapshot{e.Snapshot(), e.catalog.Snapshot()} {
		for o := range s.Origins() {
			taken[o.Number] = true
		}
	}
	for number := uint16(1); number < math.MaxUint16; number++ {
		tag := storage.LockTag{Kind: storage.LockDatabase, A: originNumber, B: uint64(number)}
		if taken[number] || !e.storage.TryLock(tag, storage.AccessExclusive) || e.Snapshot().OriginByID(number) != nil {
			continue
		}
		o = &Origin{Number: number, Name: text}
		if o.OID, err = e.NewOID(); err != nil {
			return nil, err
		}
		return o, e.Put(o)
	}
	return nil, pgerr.New(pgerr.ProgramLimitExceeded, "could not find free replication origin ID")
}

// UndefinedOrigin is the error for a name that no origin has.
func UndefinedOrigin(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `replication origin "%s" does not exist`, name)
}
