package slot

import (
	"math"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

const maxNameLength = 63

// State is what lasts of a slot.
type State struct {
	Name      string
	Plugin    string    // "" if it is physical
	Database  types.OID // of a logical one
	Temporary bool
	Progress
	// Lost is set once the log that it needs has been given up.
	Lost bool
	// Copied is set on a standby's copy of its primary's slot, until it is first used after a promotion.
	Copied bool

	id uint64
}

// Progress is the part of a State that its holder changes.
type Progress struct {
	// Restart is the oldest position that the consumer may need. It is 0 in a physical slot that has reserved none.
	Restart wal.LSN
	// Confirmed is the position up to which a logical slot's consumer has every commit.
	Confirmed wal.LSN
	// TwoPhase is set if transactions that are prepared from TwoPhaseAt on are decoded as they are prepared.
	TwoPhase   bool
	TwoPhaseAt wal.LSN
}

// Logical reports whether the slot is for decoding.
func (s *State) Logical() bool { return s.Plugin != "" }

// Reserves reports whether the slot needs the log from Restart on.
func (s *State) Reserves() bool { return !s.Lost && (s.Restart != 0 || s.Confirmed != 0) }

// CheckName fails unless a slot may have the name.
func CheckName(name string) error {
	switch {
	case name == "":
		return pgerr.New(pgerr.InvalidName, `replication slot name "" is too short`)
	case len(name) > maxNameLength:
		return pgerr.New(pgerr.NameTooLong, `replication slot name "%s" is too long`, name)
	}
	for _, c := range []byte(name) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '_' {
			return pgerr.New(pgerr.InvalidName, `replication slot name "%s" contains invalid character`, name).
				WithHint("Replication slot names may only contain lower case letters, numbers, and the underscore character.")
		}
	}
	return nil
}

func (s *State) append(dst []byte) []byte {
	dst = wire.AppendBytes(wire.AppendBytes(dst, s.Name), s.Plugin)
	for _, n := range []uint64{s.id, uint64(s.Database), s.Restart, s.Confirmed, s.TwoPhaseAt} {
		dst = wire.Append(dst, n)
	}
	for _, set := range []bool{s.TwoPhase, s.Lost, s.Copied} {
		dst = appendFlag(dst, set)
	}
	return dst
}

func appendFlag(dst []byte, set bool) []byte {
	if set {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// readState reads what append wrote, to the end of r.
func readState(r *wire.Reader) (s State, err error) {
	s.Name, s.Plugin = string(r.Bytes()), string(r.Bytes())
	s.id, s.Database = r.Uint(), types.OID(r.Int(math.MaxUint32))
	s.Restart, s.Confirmed, s.TwoPhaseAt = r.Uint(), r.Uint(), r.Uint()
	s.TwoPhase, s.Lost, s.Copied = r.Int(1) == 1, r.Int(1) == 1, r.Int(1) == 1
	r.Check(CheckName(s.Name) == nil) // It names a file.
	return s, r.Close()
}
