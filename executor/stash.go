package executor

import (
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/types"
)

// A stash is the source of an operator that does all its work before it gives a row.
type stash struct {
	fill   func() error // adds to kept
	filled bool
	kept   spool
	scan   spoolScan
}

func (w *worker) newStash(counters *explain.Counters, columns int, fill func() error) stash {
	return stash{fill: fill, kept: w.newSpool(counters, columns), scan: w.newSpoolScan(counters, columns)}
}

func (s *stash) open() error {
	s.filled = false
	return nil
}

func (s *stash) next(wanted int) (*types.Batch, error) {
	if !s.filled {
		s.filled = true
		if err := s.fill(); err != nil {
			return nil, err
		}
		if err := s.kept.finish(); err != nil {
			return nil, err
		}
		s.scan.start(&s.kept)
	}
	return s.scan.next(wanted)
}

func (s *stash) close() {
	s.kept.reset()
	s.scan.close()
}
