package slot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

const (
	// Directory is where in a data directory the slots are.
	Directory = "pg_replslot"

	magic        = "pgcalf slot\n"
	stagedSuffix = ".new"
)

// Load reads the slots of a data directory, before its log is replayed.
func (st *Store) Load(disk vfs.FS, dataDir string, journal Journal) error {
	st.fs, st.dir, st.journal = disk, filepath.Join(dataDir, Directory), journal
	names, err := disk.List(st.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range names {
		if CheckName(name) != nil { // staged by a process that died, or a stranger's
			continue
		}
		data, err := vfs.ReadFile(disk, st.path(name))
		if err != nil {
			return err
		}
		state, err := decodeFile(data)
		if err != nil || state.Name != name {
			return fmt.Errorf("file %q: %w", st.path(name), wire.ErrMalformed)
		}
		s := st.add(state)
		s.finished, s.saved, s.logged = true, state, state
	}
	if len(names) == 0 {
		return nil
	}
	return disk.SyncDir(st.dir) // An earlier process may have died before it did.
}

func (st *Store) path(name string) string { return filepath.Join(st.dir, name) }

func encodeFile(state *State) []byte {
	data := state.append(binary.LittleEndian.AppendUint32([]byte(magic), wire.Version))
	return binary.LittleEndian.AppendUint32(data, wire.Checksum(0, data))
}

func decodeFile(data []byte) (State, error) {
	body, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(body) < 8 || binary.LittleEndian.Uint32(body) != wire.Version ||
		wire.Checksum(0, data[:len(data)-4]) != binary.LittleEndian.Uint32(data[len(data)-4:]) {
		return State{}, wire.ErrMalformed
	}
	return readState(wire.NewReader(body[4 : len(body)-4]))
}

// save writes the slot's file if that is out of date, and lets go of the log that only the old one
// needed. The mutex of the files is held.
func (s *Slot) save() error {
	st := s.store
	st.mu.Lock()
	state, first, needed := s.info.State, s.saved.Name == "", s.durable() && s.saved != s.info.State
	st.mu.Unlock()
	if !needed {
		return nil
	}
	if err := st.write(&state, first); err != nil {
		if first {
			_ = st.fs.Remove(st.path(state.Name)) // It may not have come so far.
		}
		return errDisk(err, "save", state.Name)
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	if s.saved = state; !state.Reserves() && s.info.Reserves() { // Its holder has just reserved some.
		return nil
	}
	return s.holdFor(&state)
}

func (st *Store) write(state *State, first bool) error {
	if first {
		if err := vfs.MakeDurableDir(st.fs, st.dir); err != nil {
			return err
		}
	}
	path := st.path(state.Name)
	if err := vfs.WriteFile(st.fs, path+stagedSuffix, encodeFile(state)); err != nil {
		return err
	}
	if err := st.fs.Rename(path+stagedSuffix, path); err != nil {
		return err
	}
	return st.fs.SyncDir(st.dir)
}

// drop removes a slot from the log, the disk and memory.
func (s *Slot) drop() error {
	st := s.store
	st.files.Lock()
	defer st.files.Unlock()
	if err := s.logDrop(); err != nil {
		return err
	}
	return s.remove()
}

// remove is drop without the log. The mutex of the files is held.
func (s *Slot) remove() error {
	st := s.store
	st.mu.Lock()
	name := s.saved.Name
	st.mu.Unlock()
	if name != "" {
		err := st.fs.Remove(st.path(name))
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = st.fs.SyncDir(st.dir)
		}
		if err != nil {
			return errDisk(err, "remove", name)
		}
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	s.forget()
	return nil
}

func errDisk(cause error, action, name string) error {
	return pgerr.New(pgerr.IOError, `could not %s replication slot "%s": %v`, action, name, cause)
}
