package executor

import (
	"math"
	"math/rand/v2"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/internal/jenkins"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// systemRun is how many slots SYSTEM takes or leaves together: about the rows of a page of PostgreSQL's.
const systemRun = 64

// A sampler chooses runs of slots by a hash of their place, so one seed gives one sample for as long as no row moves.
// A nil sampler chooses them all.
type sampler struct {
	*worker
	percent, repeatable *expr.Program
	run                 int32

	seed   uint64
	drawn  bool   // seed is the statement's, and outlasts a restart
	cutoff uint64 // of the 32-bit hashes that are taken
	chosen []int32
}

// newSampler returns nil if sample is nil.
func (w *worker) newSampler(sample *query.Sample) *sampler {
	if sample == nil {
		return nil
	}
	s := &sampler{worker: w, percent: w.compile(sample.Percent, nil), run: 1}
	if sample.Method == query.System {
		s.run = systemRun
	}
	if sample.Seed != nil {
		s.repeatable = w.compile(sample.Seed, nil)
	}
	w.cleanups = append(w.cleanups, func() { s.drawn = false })
	return s
}

func (s *sampler) start() error {
	if s == nil {
		return nil
	}
	percent, err := s.scalar(s.percent)
	if err != nil {
		return err
	}
	if percent.Null {
		return pgerr.New(pgerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
	}
	if err := s.chooseSeed(); err != nil {
		return err
	}
	share := percent.Float() / 100
	if share < 0 || share > 1 || math.IsNaN(share) {
		return pgerr.New(pgerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
	}
	s.cutoff = uint64(math.Round(share * (1 << 32)))
	return nil
}

func (s *sampler) chooseSeed() error {
	if s.repeatable == nil {
		if !s.drawn {
			s.seed, s.drawn = rand.Uint64(), true
		}
		return nil
	}
	seed, err := s.scalar(s.repeatable)
	if err == nil && seed.Null {
		err = pgerr.New(pgerr.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
	}
	s.seed = math.Float64bits(seed.Float() + 0) // The sum has no negative zero.
	return err
}

// choose returns those of a block's slots that are in the sample.
func (s *sampler) choose(block int, slots types.Selection) types.Selection {
	if s == nil {
		return slots
	}
	s.chosen = s.chosen[:0]
	seed, last, taken := jenkins.Uint32(uint32(block), s.seed), int32(-1), false
	for _, slot := range slots {
		if run := slot / s.run; run != last {
			last, taken = run, uint64(uint32(jenkins.Uint32(uint32(run), seed))) < s.cutoff
		}
		if taken {
			s.chosen = append(s.chosen, slot)
		}
	}
	return s.chosen
}
