package pgoutput

import (
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/session/schemachange"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// plugin sends the changes of some publications.
type plugin struct {
	decode.Setup
	options
	env expr.Env // for row filters

	tables map[types.OID]*table
	// described has, by the OID under which changes go, the Relation that the subscriber is sure to have.
	described map[types.OID]string
	// missing is the error for a publication that was found not to exist. It ends the next transaction.
	missing error

	owesBegin bool // nothing of the transaction has been sent yet
	inStream  bool
	buffer    []byte
	fates     []fate
}

// New returns the plugin pgoutput.
func New(setup decode.Setup) (decode.Plugin, error) {
	o, err := readOptions(setup.Options)
	if err != nil {
		return nil, err
	}
	return &plugin{
		Setup: setup, options: o, env: expr.Env{Context: setup.Context, Style: setup.Style},
		tables: map[types.OID]*table{}, described: map[types.OID]string{},
	}, nil
}

func (p *plugin) Capabilities() decode.Capabilities {
	return decode.Capabilities{Binary: true, Streaming: p.streaming, TwoPhase: p.twoPhase}
}

func (p *plugin) WantsOrigin(logical.OriginID) bool { return !p.onlyLocal }
func (p *plugin) WantsPrepare(string) bool          { return true }

func (p *plugin) send(tx *decode.Transaction, at wal.LSN, m Message) error {
	return p.write(tx, at, m.Append(p.buffer[:0]))
}

// write sends a message that was built in the buffer.
func (p *plugin) write(tx *decode.Transaction, at wal.LSN, message []byte) error {
	const maxKept = 1 << 20
	if cap(message) <= maxKept {
		p.buffer = message
	}
	if tx == nil {
		return p.Output.Write(at, 0, message)
	}
	return p.Output.Write(at, tx.XID, message)
}

func (p *plugin) streamed(xid uint32) Streamed {
	if p.inStream {
		return Streamed{xid}
	}
	return Streamed{}
}

// Begin sends nothing, since the transaction may turn out to have nothing for the subscriber.
func (p *plugin) Begin(*decode.Transaction) error {
	p.owesBegin = true
	return p.missing
}

// begin comes before each thing that is sent of a transaction.
func (p *plugin) begin(tx *decode.Transaction) error {
	if !p.owesBegin {
		return nil
	}
	p.owesBegin = false
	m := Begin{tx.FinalLSN, datetime.FromTime(tx.Time), tx.XID}
	if err := p.write(tx, tx.FirstLSN, m.Append(p.buffer[:0])); err != nil {
		return err
	}
	return p.sendOrigin(tx, tx.FirstLSN)
}

func (p *plugin) sendOrigin(tx *decode.Transaction, at wal.LSN) error {
	if tx.Origin.ID != 0 {
		if name := p.OriginName(tx.Origin.ID); name != "" {
			return p.send(tx, at, &Origin{tx.Origin.LSN, name})
		}
	}
	return nil
}

func commitOf(tx *decode.Transaction) Commit {
	return Commit{tx.FinalLSN, tx.EndLSN, datetime.FromTime(tx.Time)}
}

func (p *plugin) Commit(tx *decode.Transaction) error {
	if p.owesBegin {
		p.owesBegin = false
		return nil
	}
	m := commitOf(tx)
	return p.write(tx, tx.EndLSN, m.Append(p.buffer[:0]))
}

func (p *plugin) Message(tx *decode.Transaction, message *decode.Message) (err error) {
	content, wanted := []byte(message.Content), p.messages
	if message.Prefix == schemachange.Prefix {
		if content, err = p.wantedSteps(content); err != nil {
			return err
		}
		wanted = content != nil
	}
	if !wanted {
		return nil
	}
	if message.Transactional {
		if err := p.begin(tx); err != nil {
			return err
		}
	}
	return p.send(tx, message.LSN, &LogicalMessage{p.streamed(message.XID), message.Transactional, message.LSN, message.Prefix, content})
}

// wantedSteps returns what the subscriber has asked for of a change to the schema or a sequence, or nil.
func (p *plugin) wantedSteps(content []byte) ([]byte, error) {
	if !p.ddl && !p.sequences {
		return nil, nil
	}
	steps, err := schemachange.Decode(content)
	if err != nil {
		return nil, err
	}
	steps = slices.DeleteFunc(steps, func(step schemachange.Step) bool {
		asked := p.ddl
		if step.Kind == schemachange.Advance {
			asked = p.sequences
		}
		return !asked || !slices.ContainsFunc(step.Publications, p.subscribes)
	})
	if len(steps) == 0 {
		return nil, nil
	}
	for i := range steps {
		steps[i].Publications = nil
	}
	return schemachange.Encode(steps)
}

func phaseOf(tx *decode.Transaction) Phase {
	return Phase{tx.FinalLSN, tx.EndLSN, datetime.FromTime(tx.Time), tx.XID, tx.GID}
}

func (p *plugin) BeginPrepare(tx *decode.Transaction) error {
	if p.missing != nil {
		return p.missing
	}
	if err := p.send(tx, tx.FirstLSN, &BeginPrepare{phaseOf(tx)}); err != nil {
		return err
	}
	return p.sendOrigin(tx, tx.FirstLSN)
}

func (p *plugin) Prepare(tx *decode.Transaction) error {
	return p.send(tx, tx.EndLSN, &Prepare{phaseOf(tx)})
}

func (p *plugin) CommitPrepared(tx *decode.Transaction) error {
	return p.send(tx, tx.EndLSN, &CommitPrepared{phaseOf(tx)})
}

func (p *plugin) RollbackPrepared(tx *decode.Transaction) error {
	return p.send(tx, tx.EndLSN, &RollbackPrepared{tx.PrepareEndLSN, tx.EndLSN, datetime.FromTime(tx.PrepareTime), datetime.FromTime(tx.Time), tx.XID, tx.GID})
}

// StreamStart has the block describe its own tables. A subscriber reads it now, later or never, and
// perhaps in another process, so what it knows is in doubt whenever a block or its transaction ends.
func (p *plugin) StreamStart(tx *decode.Transaction, at wal.LSN) error {
	clear(p.described)
	p.inStream = true
	if err := p.send(tx, at, &StreamStart{tx.XID, !tx.Streamed}); err != nil || tx.Streamed {
		return err
	}
	return p.sendOrigin(tx, at)
}

func (p *plugin) StreamStop(tx *decode.Transaction, at wal.LSN) error {
	clear(p.described)
	p.inStream = false
	return p.send(tx, at, &StreamStop{})
}

func (p *plugin) StreamAbort(tx *decode.Transaction, xid uint32, at wal.LSN, when time.Time) error {
	m := &StreamAbort{XID: tx.XID, SubXID: xid, Timed: p.parallel, LSN: at}
	if !when.IsZero() {
		m.Time = datetime.FromTime(when)
	}
	return p.send(tx, at, m)
}

func (p *plugin) StreamCommit(tx *decode.Transaction) error {
	return p.endStreamed(tx, &StreamCommit{tx.XID, commitOf(tx)})
}

func (p *plugin) StreamPrepare(tx *decode.Transaction) error {
	return p.endStreamed(tx, &StreamPrepare{phaseOf(tx)})
}

func (p *plugin) endStreamed(tx *decode.Transaction, m Message) error {
	if clear(p.described); p.missing != nil {
		return p.missing
	}
	return p.send(tx, tx.EndLSN, m)
}
