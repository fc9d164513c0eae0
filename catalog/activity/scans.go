package activity

import "sync/atomic"

// Scans counts the sequential scans of a table, or the searches of an index.
type Scans struct {
	Started int64
	Read    int64 // visible rows, or index entries
	Fetched int64 // visible rows that an index's entries led to
	Last    int64 // when the statement of the newest began, in Unix microseconds
}

// Add adds other's counts.
func (s *Scans) Add(other Scans) {
	*s = Scans{s.Started + other.Started, s.Read + other.Read, s.Fetched + other.Fetched, max(s.Last, other.Last)}
}

// Stripe is one of the parts in which a relation's Scans are kept, so that sessions seldom share a
// cache line.
type Stripe struct {
	started, read, fetched, last atomic.Int64
	_                            [32]byte
}

// Stripe returns the relation's stripes in turn. The caller keeps it for many scans.
func (r *Relation) Stripe() *Stripe { return &r.stripes[r.dealt.Add(1)%uint32(len(r.stripes))] }

// Add adds the counts of scans that have ended.
func (s *Stripe) Add(scans Scans) {
	if s.started.Add(scans.Started); scans.Last > s.last.Load() {
		s.last.Store(scans.Last)
	}
	s.read.Add(scans.Read)
	s.fetched.Add(scans.Fetched)
}

func (s *Stripe) load() Scans {
	return Scans{s.started.Load(), s.read.Load(), s.fetched.Load(), s.last.Load()}
}

func (s *Stripe) reset() {
	for _, counter := range []*atomic.Int64{&s.started, &s.read, &s.fetched, &s.last} {
		counter.Store(0)
	}
}
