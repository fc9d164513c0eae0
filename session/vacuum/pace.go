package vacuum

import (
	"context"
	"time"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/waitevent"
)

// pageSize is the unit of sizes and costs.
const pageSize = 8 << 10

// Pages rounds a size up to pages of 8 kB.
func Pages(bytes int64) int64 { return (bytes + pageSize - 1) / pageSize }

// maxDelays is how many times the delay one page can cost, as in PostgreSQL.
const maxDelays = 4

// A pacer sleeps in proportion to the work that is done. The goroutines of a vacuum share one, and
// sleep in turn, so that together they go no faster than one would.
type pacer struct {
	job     *Job
	balance chan int // holds the cost since the last sleep, unless it is somebody's turn
}

func newPacer(job *Job) pacer {
	p := pacer{job, make(chan int, 1)}
	p.balance <- 0
	return p
}

func (p *pacer) charge(ctx context.Context, step storage.VacuumStep) error {
	if err := p.job.check(ctx); err != nil || p.job.Cost.Delay == 0 {
		return err
	}
	cost, limit := p.job.Cost, p.job.Cost.Limit
	if p.job.Sharers != nil {
		limit = max(limit/p.job.Sharers(), 1)
	}
	price := cost.PageHit
	if step.Usage.Blocks.Reads > 0 {
		price = cost.PageMiss
	}
	if step.Changed {
		price += cost.PageDirty
	}
	balance := <-p.balance
	defer func() { p.balance <- balance }()
	for range Pages(step.Bytes) {
		if balance += price; balance < limit {
			continue
		}
		delays := min(float64(balance)/float64(limit), maxDelays)
		balance = 0
		if err := p.sleep(ctx, time.Duration(delays*cost.Delay*float64(time.Millisecond))); err != nil {
			return err
		}
	}
	return nil
}

func (p *pacer) sleep(ctx context.Context, delay time.Duration) error {
	defer p.job.Process.Waits().Begin(waitevent.VacuumDelay).End()
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return p.job.check(ctx)
}

func (j *Job) check(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil || j.Check == nil {
		return err
	}
	return j.Check()
}
