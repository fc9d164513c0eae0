// Package configuration keeps an instance's settings: those that it was opened with, over
// postgresql.auto.conf, over postgresql.conf.
//
// Invariants:
//   - A reload is whole or nothing: one bad line leaves every value as it was.
//   - A setting that needs a restart keeps the value that it had at Open.
//   - Without a directory the entries are kept in memory, and no file is touched.
//
// This package is internal to pgcalf; its API may change.
package configuration

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

// Store is safe for concurrent use.
type Store struct {
	dir   directory // with no path if there is none
	state atomic.Pointer[State]

	mu         sync.Mutex
	main, auto []Entry // as last loaded; with no directory, as they are
}

// State is the outcome of a load. It never changes.
type State struct {
	Values *settings.Values
	Loaded time.Time
	// Pending names the settings whose new values wait for a restart.
	Pending []string
}

// Open reads the files in dir, unless that is "". What was given wins over them.
func Open(disk vfs.FS, dir string, given *settings.Values) (_ *Store, err error) {
	if dir != "" && disk == nil {
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	s := &Store{dir: directory{disk, dir}}
	s.main, s.auto = s.read()
	state, err := resolve(given, slices.Concat(s.main, s.auto), true)
	s.state.Store(state)
	return s, err
}

// Fork returns a store with no directory, which starts from values that came from this one.
func (s *Store) Fork(values *settings.Values) *Store {
	s.mu.Lock()
	defer s.mu.Unlock()
	fork := &Store{main: s.main, auto: s.auto}
	fork.state.Store(&State{Values: values, Loaded: time.Now()})
	return fork
}

// State returns what is in force.
func (s *Store) State() *State { return s.state.Load() }

func (s *Store) read() (main, auto []Entry) {
	if s.dir.path == "" {
		return s.main, s.auto
	}
	return s.dir.read(mainFile), s.dir.read(autoFile)
}

// Reload reads the files again. If they are right and adopt agrees, their values come into force.
func (s *Store) Reload(adopt func(before, after *State) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	main, auto := s.read()
	state, err := resolve(s.State().Values, slices.Concat(main, auto), false)
	if err == nil {
		err = adopt(s.State(), state)
	}
	if err == nil {
		s.main, s.auto = main, auto
		s.state.Store(state)
	}
	return err
}

// Entries returns what the files hold now, and what a reload would make of it.
func (s *Store) Entries() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	entries := slices.Concat(s.read())
	if _, err := resolve(s.State().Values, entries, false); err != nil {
		for i := range entries {
			entries[i].Applied = false
		}
	}
	return entries
}

// resolve lays entries over values in place of those from before, and notes in each what became of it.
func resolve(before *settings.Values, entries []Entry, starting bool) (*State, error) {
	state := &State{Values: before, Loaded: time.Now()}
	adopt := func(setting *settings.Setting, from *settings.Values) bool {
		if !starting && setting.NeedsRestart() && setting.Raw(from) != setting.Raw(before) {
			state.Pending = append(state.Pending, setting.Name)
			return false
		}
		state.Values = state.Values.Take(setting, from)
		return true
	}
	var faults []error
	seen := map[string]bool{}
	for i := range slices.Backward(entries) {
		e := &entries[i]
		if name := strings.ToLower(e.Name); e.Err == nil && !seen[name] {
			seen[name] = true
			var setting *settings.Setting
			var alone *settings.Values
			if setting, alone, e.Err = e.check(); e.Err == nil && setting.Origin(before).Source <= settings.FromFile {
				if e.Applied = adopt(setting, alone); !e.Applied {
					e.Err = pgerr.New(pgerr.CantChangeRuntimeParam, "setting could not be applied")
					continue
				}
			}
		}
		if e.Err != nil {
			faults = append(faults, e.located())
		}
	}
	for name := range before.Changed() {
		if setting, err := settings.Lookup(name); err == nil && !seen[name] && setting.Origin(before).Source == settings.FromFile {
			adopt(setting, settings.Defaults())
		}
	}
	slices.Reverse(faults)
	return state, errors.Join(faults...)
}

// check returns an entry's setting, and the defaults with only that changed.
func (e *Entry) check() (setting *settings.Setting, alone *settings.Values, err error) {
	if setting, err = settings.Lookup(e.Name); err != nil {
		return nil, nil, err
	}
	if err := setting.CheckStorable(); err != nil {
		return nil, nil, err
	}
	if setting.Name == "role" {
		return nil, nil, pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "role" cannot be changed`)
	}
	alone, err = settings.Defaults().Give(e.Name, e.Value, e.Origin)
	return setting, alone, err
}

// Set is ALTER SYSTEM SET. It gives accept the defaults with only that change.
func (s *Store) Set(name, value string, accept func(*settings.Values) error) error {
	e := Entry{Origin: settings.Origin{Source: settings.FromFile, File: autoFile}, Name: name, Value: value}
	_, alone, err := e.check()
	if err == nil {
		err = accept(alone)
	}
	switch {
	case err != nil:
		return err
	case strings.Contains(value, "\n"):
		return pgerr.New(pgerr.InvalidParameterValue, "parameter value for ALTER SYSTEM must not contain a newline")
	}
	return s.replace(name, e)
}

// Reset is ALTER SYSTEM RESET, of all if the name is "".
func (s *Store) Reset(name string) error { return s.replace(name) }

func (s *Store) replace(name string, added ...Entry) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var entries []Entry
	if name != "" {
		_, entries = s.read()
	}
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Err != nil }); i >= 0 {
		return pgerr.New(pgerr.ConfigFileError, `could not parse contents of file "%s"`, autoFile).WithDetail("%v", entries[i].located())
	}
	entries = append(slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return strings.EqualFold(e.Name, name) }), added...)
	if s.dir.path != "" {
		return s.dir.writeAuto(entries)
	}
	for i := range entries {
		entries[i].Line = i + 1 + strings.Count(autoHeading, "\n")
	}
	s.auto = entries
	return nil
}
