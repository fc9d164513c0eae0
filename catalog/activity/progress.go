package activity

import (
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/types"
)

// Phase is what a vacuum is doing, in the words of pg_stat_progress_vacuum.
type Phase string

// The phases. They repeat if the dead rows do not all fit in memory.
const (
	Scanning         Phase = "scanning heap"
	VacuumingIndexes Phase = "vacuuming indexes"
	VacuumingTable   Phase = "vacuuming heap"
)

// Progress is how far a vacuum has come. Its pages are of 8 kB.
type Progress struct {
	PID             int32
	Database, Table types.OID

	Phase                              Phase
	Pages, PagesScanned, PagesVacuumed int64
	IndexPasses                        int64
	MaxDeadRows, DeadRows              int64
}

// Vacuums lists the vacuums that are running in an instance. The zero Vacuums is ready for use.
type Vacuums struct {
	mu      sync.Mutex
	running []*Progress
}

// Start lists a vacuum until it calls finish. Meanwhile it changes its progress only through Update.
func (v *Vacuums) Start(p *Progress) (finish func()) {
	v.Update(func() { v.running = append(v.running, p) })
	return func() {
		v.Update(func() { v.running = slices.DeleteFunc(v.running, func(other *Progress) bool { return other == p }) })
	}
}

// Update runs a change that List sees all of, or none.
func (v *Vacuums) Update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
}

// List returns the progress of each vacuum.
func (v *Vacuums) List() (list []Progress) {
	v.Update(func() {
		for _, p := range v.running {
			list = append(list, *p)
		}
	})
	return list
}
