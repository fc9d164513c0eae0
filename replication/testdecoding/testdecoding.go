// Package testdecoding is the output plugin test_decoding, which prints changes as PostgreSQL's does.
//
// Invariants:
//   - With skip-empty-xacts, what opens a transaction or a streamed block waits for its first change, and
//     what closes one is printed only after that.
//
// This package is internal to pgcalf; its API may change.
package testdecoding

import (
	"fmt"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// Name is the plugin's.
const Name = "test_decoding"

type plugin struct {
	decode.Setup
	xids, timestamps, binary, skipEmpty, onlyLocal, rewrites, stream bool

	inBlock bool // between StreamStart and StreamStop
	// opening is what the first change is to print before itself, with skipEmpty.
	opening string
	// wrote has the streamed transactions that have had a change.
	wrote  map[uint32]bool
	labels map[types.OID]*labels
	line   []byte
}

// New returns the plugin with its options set.
func New(setup decode.Setup) (decode.Plugin, error) {
	p := &plugin{Setup: setup, xids: true, wrote: map[uint32]bool{}, labels: map[types.OID]*labels{}}
	options := map[string]*bool{
		"include-xids": &p.xids, "include-timestamp": &p.timestamps, "force-binary": &p.binary, "skip-empty-xacts": &p.skipEmpty,
		"only-local": &p.onlyLocal, "include-rewrites": &p.rewrites, "stream-changes": &p.stream,
	}
	for _, option := range setup.Options {
		flag, ok := options[option.Name], true
		switch {
		case flag == nil && option.Bare:
			return nil, pgerr.New(pgerr.InvalidParameterValue, `option "%s" = "(null)" is unknown`, option.Name)
		case flag == nil:
			return nil, pgerr.New(pgerr.InvalidParameterValue, `option "%s" = "%s" is unknown`, option.Name, option.Value)
		case !option.Bare:
			*flag, ok = types.ParseBool(option.Value)
		case flag != &p.binary && flag != &p.stream: // These two need a value.
			*flag = true
		}
		if !ok {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `could not parse value "%s" for parameter "%s"`, option.Value, option.Name)
		}
	}
	return p, nil
}

func (p *plugin) Capabilities() decode.Capabilities {
	return decode.Capabilities{Binary: p.binary, Streaming: p.stream, Rewrites: p.rewrites}
}

func (p *plugin) WantsTable(*decode.Table, catalog.TriggerEvent) bool { return true }
func (p *plugin) WantsOrigin(logical.OriginID) bool                   { return !p.onlyLocal }
func (p *plugin) WantsPrepare(gid string) bool                        { return !strings.Contains(gid, "_nodecode") }

func (p *plugin) write(at wal.LSN, xid uint32, text string) error {
	p.line = append(p.line[:0], text...)
	return p.Output.Write(at, xid, p.line)
}

// naming appends a transaction's id, if ids are wanted.
func (p *plugin) naming(text, separator string, xid uint32) string {
	if !p.xids {
		return text
	}
	return fmt.Sprint(text, separator, xid)
}

// writeEnd prints the end of a transaction.
func (p *plugin) writeEnd(tx *decode.Transaction, text string) error {
	if p.timestamps {
		text += " (at " + p.formatTime(tx.Time) + ")"
	}
	return p.write(tx.EndLSN, tx.XID, text)
}

func (p *plugin) open(tx *decode.Transaction, at wal.LSN, text string) error {
	if p.skipEmpty {
		p.opening = text
		return nil
	}
	return p.write(at, tx.XID, text)
}

// beforeChange prints what has waited for a change. As in PostgreSQL, that gets the change's position.
func (p *plugin) beforeChange(tx *decode.Transaction, at wal.LSN) error {
	if p.inBlock {
		p.wrote[tx.XID] = true
	}
	if p.opening == "" {
		return nil
	}
	defer func() { p.opening = "" }()
	return p.write(at, tx.XID, p.opening)
}

// wasEmpty closes what open began, and reports whether that printed nothing.
func (p *plugin) wasEmpty() bool {
	defer func() { p.opening = "" }()
	return p.opening != ""
}

func (p *plugin) Begin(tx *decode.Transaction) error {
	return p.open(tx, tx.FirstLSN, p.naming("BEGIN", " ", tx.XID))
}

func (p *plugin) Commit(tx *decode.Transaction) error {
	if p.wasEmpty() {
		return nil
	}
	return p.writeEnd(tx, p.naming("COMMIT", " ", tx.XID))
}

func (p *plugin) BeginPrepare(tx *decode.Transaction) error { return p.Begin(tx) }

func (p *plugin) writeNamed(tx *decode.Transaction, command string) error {
	return p.writeEnd(tx, p.naming(command+" "+expr.QuoteLiteral(tx.GID), ", txid ", tx.XID))
}

func (p *plugin) Prepare(tx *decode.Transaction) error {
	if p.wasEmpty() {
		return nil
	}
	return p.writeNamed(tx, "PREPARE TRANSACTION")
}

func (p *plugin) CommitPrepared(tx *decode.Transaction) error {
	return p.writeNamed(tx, "COMMIT PREPARED")
}

func (p *plugin) RollbackPrepared(tx *decode.Transaction) error {
	return p.writeNamed(tx, "ROLLBACK PREPARED")
}

func (p *plugin) StreamStart(tx *decode.Transaction, at wal.LSN) error {
	p.inBlock = true
	return p.open(tx, at, p.naming("opening a streamed block for transaction", " TXN ", tx.XID))
}

func (p *plugin) StreamStop(tx *decode.Transaction, at wal.LSN) error {
	if p.inBlock = false; p.wasEmpty() {
		return nil
	}
	return p.write(at, tx.XID, p.naming("closing a streamed block for transaction", " TXN ", tx.XID))
}

// skipsStreamed reports whether a streamed transaction has printed nothing, and forgets it if it ends.
func (p *plugin) skipsStreamed(tx *decode.Transaction, ends bool) bool {
	if ends {
		defer delete(p.wrote, tx.XID)
	}
	return p.skipEmpty && !p.wrote[tx.XID]
}

func (p *plugin) StreamAbort(tx *decode.Transaction, xid uint32, at wal.LSN, _ time.Time) error {
	if p.skipsStreamed(tx, xid == tx.XID) {
		return nil
	}
	return p.write(at, xid, p.naming("aborting streamed (sub)transaction", " TXN ", xid))
}

func (p *plugin) StreamCommit(tx *decode.Transaction) error {
	if p.skipsStreamed(tx, true) {
		return nil
	}
	return p.writeEnd(tx, p.naming("committing streamed transaction", " TXN ", tx.XID))
}

func (p *plugin) StreamPrepare(tx *decode.Transaction) error {
	switch {
	case p.skipsStreamed(tx, true):
		return nil
	case p.xids:
		return p.writeNamed(tx, "preparing streamed transaction TXN")
	}
	return p.writeNamed(tx, "preparing streamed transaction")
}

// Message does not count as a change for skip-empty-xacts, as in PostgreSQL 16.
func (p *plugin) Message(tx *decode.Transaction, m *decode.Message) error {
	if !m.Transactional {
		return p.write(m.LSN, 0, fmt.Sprintf("message: transactional: 0 prefix: %s, sz: %d content:%s", m.Prefix, len(m.Content), m.Content))
	}
	text := fmt.Sprintf("message: transactional: 1 prefix: %s, sz: %d", m.Prefix, len(m.Content))
	if p.inBlock {
		return p.write(m.LSN, tx.XID, "streaming "+text)
	}
	return p.write(m.LSN, tx.XID, text+" content:"+m.Content)
}

// streamed is all that is printed of a change that may yet be rolled back.
func (p *plugin) streamed(tx *decode.Transaction, what string) string {
	if p.xids {
		return fmt.Sprintf("streaming %s for TXN %d", what, tx.XID)
	}
	return "streaming " + what + " for transaction"
}
