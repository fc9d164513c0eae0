package executor

import (
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// A spool keeps rows to be read any number of times: in memory while they fit, and else on a tape.
type spool struct {
	account spill.Account
	count   int
	rows    store
	onTape  bool
	writer  spill.Writer
	tape    spill.Tape
}

func (w *worker) newSpool(counters *explain.Counters, columns int) spool {
	return spool{account: w.newAccount(counters), rows: newStore(columns)}
}

func (s *spool) add(columns []*types.Vector, sel types.Selection) error {
	if s.count += len(sel); s.onTape {
		return s.writer.Add(columns, sel)
	}
	if s.rows.keep(s.account.Space(), columns, sel); s.account.Hold(s.rows.rows, s.rows.bytes()) {
		return nil
	}
	return s.evict()
}

// evict moves the rows, which are in memory, to the tape. Like add it must be followed by finish.
func (s *spool) evict() error {
	s.onTape, s.writer = true, s.account.NewWriter()
	err := s.rows.eachBatch(s.writer.Add)
	s.rows.reset()
	s.account.Release()
	return err
}

// finish makes the rows ready to be read.
func (s *spool) finish() (err error) {
	if s.onTape {
		s.tape, err = s.writer.Finish()
	}
	return err
}

func (s *spool) reset() {
	s.rows.reset()
	s.account.Release()
	s.account.Space().Free(&s.tape)
	s.count, s.onTape, s.writer = 0, false, spill.Writer{}
}

// A spoolScan is one goroutine's way through a finished spool.
type spoolScan struct {
	spool *spool
	held  storeReader
	tape  tapeScan
}

func (w *worker) newSpoolScan(counters *explain.Counters, columns int) spoolScan {
	return spoolScan{tape: w.newTapeScan(counters, columns)}
}

func (s *spoolScan) start(from *spool) {
	if s.spool, s.held.read = from, 0; from.onTape {
		s.tape.start(from.tape)
	}
}

func (s *spoolScan) next(wanted int) (*types.Batch, error) {
	if s.spool.onTape {
		return s.tape.next(wanted)
	}
	if err := s.tape.env.Interrupted(); err != nil {
		return nil, err
	}
	return s.held.next(&s.spool.rows, wanted), nil
}

func (s *spoolScan) close() {
	s.spool = nil
	s.tape.close()
}

// A tapeScan reads back rows that were spilled.
type tapeScan struct {
	env     *expr.Env
	account spill.Account
	columns int
	reader  *spill.Reader // made at the first need
}

func (w *worker) newTapeScan(counters *explain.Counters, columns int) tapeScan {
	return tapeScan{env: &w.env, account: w.newAccount(counters), columns: columns}
}

func (s *tapeScan) start(tape spill.Tape) {
	if s.reader == nil {
		s.reader = s.account.NewReader(s.columns)
	}
	s.reader.Open(tape)
}

func (s *tapeScan) next(int) (*types.Batch, error) {
	if err := s.env.Interrupted(); err != nil {
		return nil, err
	}
	return s.reader.Next()
}

func (s *tapeScan) close() { s.reader = nil }

func freeTapes(space *spill.Space, tapes []spill.Tape) {
	for i := range tapes {
		space.Free(&tapes[i])
	}
}
