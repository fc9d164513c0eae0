package executor

import (
	"math"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/plan"
	"github.com/pgcalf/pgcalf/types"
)

// noLimit is more rows than any query gives, and can still be added to itself.
const noLimit = math.MaxInt64 / 2

// limitBounds evaluates OFFSET and LIMIT.
type limitBounds struct {
	worker        *worker
	offset, count *expr.Program
}

func (w *worker) newLimitBounds(n *plan.Limit) limitBounds {
	b := limitBounds{worker: w}
	if n.Offset != nil {
		b.offset = w.compile(n.Offset, nil)
	}
	if n.Count != nil {
		b.count = w.compile(n.Count, nil)
	}
	return b
}

func (b limitBounds) eval() (offset, count int64, err error) {
	if offset, err = b.rows(b.offset, 0, "OFFSET", pgerr.InvalidRowCountInResultOffsetClause); err == nil {
		count, err = b.rows(b.count, noLimit, "LIMIT", pgerr.InvalidRowCountInLimitClause)
	}
	return offset, count, err
}

func (b limitBounds) rows(clause *expr.Program, absent int64, name string, code pgerr.Code) (int64, error) {
	if clause == nil {
		return absent, nil
	}
	switch value, err := b.worker.scalar(clause); {
	case err != nil || value.Null:
		return absent, err
	case value.Int < 0:
		return 0, pgerr.New(code, "%s must not be negative", name)
	default:
		return min(value.Int, noLimit), nil
	}
}

type limit struct {
	operator
	bounds     limitBounds
	skip, left int64
	batch      types.Batch
}

func (l *limit) open() (err error) {
	if l.skip, l.left, err = l.bounds.eval(); err != nil || l.left == 0 {
		return err
	}
	return l.operator.open()
}

func (l *limit) next(wanted int) (*types.Batch, error) {
	for l.left > 0 {
		batch, err := l.operator.next(int(min(types.BatchSize, l.skip+min(l.left, int64(wanted)))))
		if batch == nil || err != nil {
			return nil, err
		}
		skipped := min(l.skip, int64(len(batch.Sel)))
		taken := min(l.left, int64(len(batch.Sel))-skipped)
		if l.skip, l.left = l.skip-skipped, l.left-taken; taken > 0 {
			l.batch = types.Batch{Columns: batch.Columns, Sel: batch.Sel[skipped:][:taken]}
			return &l.batch, nil
		}
	}
	return nil, nil
}
