package slot

import (
	"errors"
	"maps"
	"slices"

	"github.com/pgcalf/pgcalf/storage/wal"
)

// A standby may be younger than its primary's logical slots. It then hears of them when it connects,
// and can copy them once it has fetched the older log that they need.

// PublishAll logs every logical slot again, unless the log is another server's.
func (st *Store) PublishAll() (err error) {
	st.mu.Lock()
	all := slices.Collect(maps.Values(st.byName))
	for _, s := range all {
		if s.info.Logical() && !s.info.Copied {
			s.logged, s.loggedAt = State{}, 0
		}
	}
	st.mu.Unlock()
	for _, s := range all {
		err = errors.Join(err, s.Publish())
	}
	return err
}

// Wanted is the oldest position that a slot needs which could not be copied for want of it, or 0.
func (st *Store) Wanted() wal.LSN { return st.wanted.Load() }

// setUncopied notes the state of such a slot, or with nil that it is none. The mutex is held.
func (st *Store) setUncopied(name string, state *State) {
	if delete(st.uncopied, name); state != nil {
		if st.uncopied == nil {
			st.uncopied = map[string]State{}
		}
		st.uncopied[name] = *state
	}
	var wanted wal.LSN
	for _, state := range st.uncopied {
		if wanted == 0 || state.Restart < wanted {
			wanted = state.Restart
		}
	}
	st.wanted.Store(wanted)
}

// CopyAgain follows the arrival of older log.
func (st *Store) CopyAgain() {
	st.files.Lock()
	defer st.files.Unlock()
	st.mu.Lock()
	states := slices.Collect(maps.Values(st.uncopied))
	st.uncopied = nil
	st.wanted.Store(0)
	st.mu.Unlock()
	for _, state := range states {
		st.copy(state)
	}
}
