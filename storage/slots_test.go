package storage

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

var slotHolder = slot.Holder{PID: 1}

func openForSlots(t *testing.T, fs *vfs.Memory) *fixture {
	options := optionsFor(fs)
	options.Logical, options.Retention.Slots = true, slot.Limits{Slots: 4, Bytes: -1}
	return openWith(t, fs, options)
}

func (f *fixture) createSlot(name string) *slot.Slot {
	s, err := f.Slots().Create(slot.State{Name: name, Plugin: "plugin", Database: 5}, slotHolder)
	f.ok(err)
	f.ok(s.Advance(f.progress()))
	f.ok(s.Persist())
	return s
}

func (f *fixture) progress() slot.Progress {
	return slot.Progress{Restart: f.Engine.Log().Flushed(), Confirmed: f.Engine.Log().Flushed()}
}

// A power cut at any call leaves each slot as it was before or after the step under way, with its log.
func TestSlotsSurviveACrashAtEveryCall(t *testing.T) {
	fs, random := vfs.NewMemory(), rand.New(rand.NewPCG(3, 4))
	f := openForSlots(t, fs)
	f.TimeCommits()
	var crashes []*vfs.Memory
	fs.Intercept(func(op vfs.Op, name string) error {
		if strings.Contains(name, slot.Directory) || op == vfs.OpRename {
			crashes = append(crashes, fs.Crash(random))
		}
		return nil
	})
	confirmed := func(f *fixture) wal.LSN {
		info, _ := f.Slots().Find("herd") // It is 0 if there is none.
		return info.Confirmed
	}
	step := func(work func()) {
		before := confirmed(f)
		work()
		after := confirmed(f)
		for _, crashed := range crashes {
			if got := confirmed(openForSlots(t, crashed)); got != before && got != after {
				t.Fatalf("the slot is at %d, neither %d nor %d", got, before, after)
			}
		}
		crashes = nil
		if got := confirmed(openForSlots(t, fs.Crash(nil))); got != after {
			t.Fatalf("the slot is at %d after the step, not %d", got, after)
		}
	}
	var s *slot.Slot
	advance := func(key int64) {
		f.seed(account(key, 0))
		f.ok(s.Advance(f.progress()))
	}
	step(func() { s = f.createSlot("herd") })
	step(func() { advance(1); f.ok(s.Save()) })
	step(func() { advance(2); f.ok(f.Checkpoint()) })
	step(func() { advance(3); s.Release(); f.ok(f.flush(f.LSN())) })
	step(func() { f.ok(f.Slots().Drop("herd", slotHolder)) })
	// The records of the old slot must not touch the new one.
	step(func() { f.createSlot("herd").Release() })
	fs.Intercept(nil)
}

func TestLogIsHeldFromTheSavedPosition(t *testing.T) {
	fs := vfs.NewMemory()
	f := openForSlots(t, fs)
	s := f.createSlot("herd")
	saved := s.State().Restart
	_, err := f.SwitchLog()
	f.ok(err)
	f.seed(account(1, 0))
	f.ok(s.Advance(f.progress()))
	fs.Intercept(func(op vfs.Op, name string) error {
		if op == vfs.OpRename && strings.Contains(name, slot.Directory) {
			return errors.New("no renaming")
		}
		return nil
	})
	if f.Checkpoint() == nil {
		t.Error("the checkpoint does not report the slot")
	}
	after := openForSlots(t, fs.Crash(nil))
	if info, err := after.Slots().Find("herd"); err != nil || info.Lost || info.Restart != saved || after.Engine.Log().Oldest() > saved {
		t.Errorf("got %+v, %v", info, err)
	}
	fs.Intercept(nil)
	if f.ok(f.Checkpoint()); f.Engine.Log().Oldest() <= saved {
		t.Error("the old position is still held")
	}
}

func TestDamagedSlotFileIsReported(t *testing.T) {
	fs := vfs.NewMemory()
	openForSlots(t, fs).createSlot("herd").Release()
	const path = "/db/pg_replslot/herd"
	data, _ := vfs.ReadFile(fs, path)
	for i := range data {
		damaged := fs.Kill()
		data[i] ^= 1
		if err := vfs.WriteFile(damaged, path, data); err != nil {
			t.Fatal(err)
		}
		data[i] ^= 1
		if _, err := Open(optionsFor(damaged)); err == nil || !strings.Contains(err.Error(), path) {
			t.Fatalf("byte %d: %v", i, err)
		}
	}
}

func TestIdleSlotsStopLogging(t *testing.T) {
	f := openForSlots(t, vfs.NewMemory())
	f.TimeCommits()
	slots := []*slot.Slot{f.createSlot("first"), f.createSlot("second")}
	round := func() wal.LSN {
		for _, s := range slots {
			f.ok(f.flush(f.LSN()))
			f.ok(s.Advance(f.progress()))
			f.ok(s.Publish())
		}
		return f.LSN()
	}
	for key := range int64(2) {
		f.seed(account(key, 0))
		if before, busy := f.LSN(), round(); busy == before || round() != busy {
			t.Errorf("the log went from %d to %d, and on to %d", before, busy, f.LSN())
		}
	}
}

func TestLogInMemoryIsKeptOnlyForSlots(t *testing.T) {
	f := openForSlots(t, nil)
	s := f.createSlot("herd")
	fill := func() {
		for end := f.LSN() + 3*trimInterval; f.LSN() < end; {
			f.commit(func(tx *Tx) {
				_, err := tx.LogMessage("filler", strings.Repeat("x", 10000), true)
				f.ok(err)
			})
		}
	}
	if fill(); f.Engine.Log().Oldest() > s.State().Restart {
		t.Error("the slot's log is gone")
	}
	f.ok(f.Slots().Drop("herd", slotHolder))
	if fill(); f.LSN()-f.Engine.Log().Oldest() > 2*trimInterval {
		t.Errorf("%d bytes are kept for nobody", f.LSN()-f.Engine.Log().Oldest())
	}
}
