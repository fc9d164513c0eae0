package spill

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/internal/keysort"
	"github.com/pgcalf/pgcalf/internal/parallel"
	"github.com/pgcalf/pgcalf/types"
)

// KeySorter orders entries by their keys, which are prefix-free and not empty, and then by their
// rows. Several goroutines may feed it, each through a KeyWriter of its own. Open a Space,
// make the sorter, add the entries, call Each, and close the space.
type KeySorter struct {
	ctx      context.Context
	space    *Space
	share    int // bytes, for each writer
	expected int // entries, likewise

	mu      sync.Mutex
	writers []*KeyWriter
	usage   Usage
}

// NewKeySorter divides what is left of a space's budget among some writers. Expected is a guess at
// the number of entries.
func NewKeySorter(ctx context.Context, space *Space, writers, expected int) *KeySorter {
	account := space.Account(nil)
	return &KeySorter{ctx: ctx, space: space, share: max(account.Room()/writers, 256<<10), expected: expected / writers}
}

// KeyWriter is one goroutine's entries.
type KeyWriter struct {
	sorter  *KeySorter
	usage   Usage
	account Account
	// An entry's tag is its row above the size of its key, if the prefix holds that. Otherwise it is
	// the place of its record in long, above a size of 0.
	entries []keysort.Entry
	long    []byte
	runs    []Tape
}

const (
	sizeBits = 4
	// entryBytes allows for the copy that sorting needs.
	entryBytes = 32
)

// NewWriter is safe for concurrent use.
func (s *KeySorter) NewWriter() *KeyWriter {
	w := &KeyWriter{sorter: s, entries: make([]keysort.Entry, 0, min(s.expected+s.expected/8, s.share/entryBytes+1))}
	w.account = s.space.Account(&w.usage)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writers = append(s.writers, w)
	return w
}

// Add copies an entry. Its row is below 1<<60, and not below that of the writer's last.
func (w *KeyWriter) Add(key []byte, row uint64) error {
	tag := row<<sizeBits | uint64(len(key))
	if len(key) > keysort.PrefixSize {
		if tag = uint64(len(w.long)) << sizeBits; len(w.entries) == types.BatchSize {
			// Those so far tell what the rest will need, which spares copying it all as it grows.
			w.long = slices.Grow(w.long, min(len(w.long)/types.BatchSize*5/4*cap(w.entries), w.sorter.share/2))
		}
		w.long = appendKeyRecord(doubled(w.long, len(key)+2*binary.MaxVarintLen64), key, row)
	}
	w.entries = append(doubled(w.entries, 1), keysort.Entry{Prefix: keysort.Prefix(key), Tag: tag})
	if entryBytes*len(w.entries)+len(w.long) <= w.sorter.share {
		return nil
	}
	if err := w.sort(); err != nil {
		return err
	}
	return w.writeRun()
}

// doubled makes room for more elements, with less copying than append's gentler growth.
func doubled[T any](s []T, more int) []T {
	if len(s)+more <= cap(s) {
		return s
	}
	return slices.Grow(s, max(more, len(s)))
}

// A key's record is its row and its size as varints, and then its bytes.
func appendKeyRecord(dst, key []byte, row uint64) []byte {
	return append(binary.AppendUvarint(binary.AppendUvarint(dst, row), uint64(len(key))), key...)
}

func splitKeyRecord(data []byte) (key []byte, row uint64, rest []byte) {
	row, n := binary.Uvarint(data)
	size, m := binary.Uvarint(data[n:])
	data = data[n+m:]
	return data[:size], row, data[size:]
}

func (w *KeyWriter) sort() error {
	return keysort.Sort(w.sorter.ctx, 1, w.entries, func(e keysort.Entry) (key []byte) {
		if e.Tag%(1<<sizeBits) == 0 {
			key, _, _ = splitKeyRecord(w.long[e.Tag>>sizeBits:])
		}
		return key
	})
}

// writeRun moves the entries, which are sorted, to the file.
func (w *KeyWriter) writeRun() error {
	out, in := w.account.NewWriter(), keyCursor{entries: w.entries, long: w.long}
	for len(in.entries) > 0 {
		if err := out.addKey(in.nextHeld()); err != nil {
			return err
		}
	}
	run, err := out.Finish()
	w.runs, w.entries, w.long = append(w.runs, run), w.entries[:0], w.long[:0]
	return err
}

func (w *Writer) addKey(key []byte, row uint64) error {
	w.buffer = appendKeyRecord(w.buffer, key, row)
	return w.recorded(1)
}

// A keyCursor reads sorted entries, either from memory or from a tape.
type keyCursor struct {
	entries []keysort.Entry
	long    []byte
	short   [keysort.PrefixSize]byte

	extents        []extent
	buffer, unread []byte
}

func (c *keyCursor) nextHeld() (key []byte, row uint64) {
	e := c.entries[0]
	c.entries = c.entries[1:]
	if size := e.Tag % (1 << sizeBits); size > 0 {
		binary.BigEndian.PutUint64(c.short[:], e.Prefix)
		return c.short[:size], e.Tag >> sizeBits
	}
	key, row, _ = splitKeyRecord(c.long[e.Tag>>sizeBits:])
	return key, row
}

// advance enters the next entry in a tournament.
func (c *keyCursor) advance(a *Account, t *Tournament, stream int) (err error) {
	var key []byte
	var row uint64
	switch {
	case len(c.entries) > 0:
		key, row = c.nextHeld()
	case len(c.unread) > 0:
		key, row, c.unread = splitKeyRecord(c.unread)
	case len(c.extents) > 0:
		if c.buffer, err = a.read(c.extents[0], c.buffer); err != nil {
			return err
		}
		c.extents = c.extents[1:]
		key, row, c.unread = splitKeyRecord(c.buffer)
	default:
		t.End(stream)
		return nil
	}
	t.Enter(stream, key, row)
	return nil
}

// Each gives every entry in order, once all have been added, and stops at the first error. A key is
// valid only during its call. The sorter cannot be used again.
func (s *KeySorter) Each(yield func(key []byte, row uint64) error) error {
	spilled := slices.ContainsFunc(s.writers, func(w *KeyWriter) bool { return len(w.runs) > 0 })
	err := parallel.For(s.ctx, len(s.writers), len(s.writers), func(_ *struct{}, i int) error {
		if err := s.writers[i].sort(); err != nil || !spilled {
			return err
		}
		return s.writers[i].writeRun()
	})
	if err != nil {
		return err
	}
	var held []keyCursor
	var runs []Tape
	for _, w := range s.writers {
		if runs = append(runs, w.runs...); !spilled {
			held = append(held, keyCursor{entries: w.entries, long: w.long})
		}
		s.usage.Written += w.usage.Written
		w.entries, w.long = nil, nil
	}
	account := s.space.Account(&s.usage)
	runs, err = ReduceRuns(runs, account.FanIn(), func(some []Tape) (Tape, error) {
		out := account.NewWriter()
		if err := s.merge(&account, nil, some, out.addKey); err != nil {
			return Tape{}, err
		}
		return out.Finish()
	})
	if err != nil {
		return err
	}
	return s.merge(&account, held, runs, yield)
}

// Usage is what the sorter has read and written, once Each has returned.
func (s *KeySorter) Usage() Usage { return s.usage }

func (s *KeySorter) merge(a *Account, cursors []keyCursor, runs []Tape, yield func(key []byte, row uint64) error) error {
	for i := range runs {
		cursors = append(cursors, keyCursor{extents: runs[i].extents})
	}
	t := NewTournament(len(cursors))
	for i := range cursors {
		if err := cursors[i].advance(a, &t, i); err != nil {
			return err
		}
	}
	t.Start()
	for count := 0; ; count++ {
		stream, key, row := t.Winner()
		if key == nil {
			break
		}
		if count%types.BatchSize == 0 && s.ctx.Err() != nil {
			return context.Cause(s.ctx)
		}
		if err := yield(key, row); err != nil {
			return err
		}
		if err := cursors[stream].advance(a, &t, stream); err != nil {
			return err
		}
		t.Replay()
	}
	for i := range runs {
		s.space.Free(&runs[i])
	}
	return nil
}
