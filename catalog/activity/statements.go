package activity

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/types"
)

// StatementKey identifies a row of pg_stat_statements.
type StatementKey struct {
	User, Database types.OID
	QueryID        int64
}

// Statement has the counts of the statements with one key. Its times are in milliseconds.
type Statement struct {
	StatementKey
	Text            string
	Calls, Rows     int64
	Total, Min, Max float64
	squares         float64 // of the deviations from the mean
}

// Mean returns the time of an average call.
func (s *Statement) Mean() float64 { return s.Total / float64(max(s.Calls, 1)) }

// Deviation returns the standard deviation of the times.
func (s *Statement) Deviation() float64 { return math.Sqrt(max(s.squares, 0) / float64(s.Calls)) }

type statementEntry struct {
	mu sync.Mutex
	Statement
	use float64 // its calls, of which the older count for less
}

// Statements is the contents of pg_stat_statements. The zero Statements is ready for use.
type Statements struct {
	mu        sync.RWMutex // held for reading while an entry is locked
	entries   map[StatementKey]*statementEntry
	evictions int64
	reset     time.Time
}

// Count adds a call, and keeps to a limit on the number of keys.
func (l *Statements) Count(key StatementKey, text string, elapsed time.Duration, rows int64, limit int) {
	l.mu.RLock()
	e := l.entries[key]
	if e != nil {
		e.add(elapsed, rows)
	}
	l.mu.RUnlock()
	if e != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries == nil {
		l.entries, l.reset = map[StatementKey]*statementEntry{}, time.Now()
	}
	if l.entries[key] == nil {
		if len(l.entries) >= limit {
			l.evict()
		}
		l.entries[key] = &statementEntry{Statement: Statement{StatementKey: key, Text: text, Min: math.Inf(1)}}
	}
	l.entries[key].add(elapsed, rows)
}

func (e *statementEntry) add(elapsed time.Duration, rows int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	t, before := milliseconds(elapsed), e.Mean()
	e.Calls, e.Rows, e.use = e.Calls+1, e.Rows+rows, e.use+1
	e.Total, e.Min, e.Max = e.Total+t, min(e.Min, t), max(e.Max, t)
	e.squares += (t - before) * (t - e.Mean())
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// evict drops the least used twentieth, so that the sort is seldom needed.
func (l *Statements) evict() {
	const decay = 0.99
	entries := slices.SortedFunc(maps.Values(l.entries), func(a, b *statementEntry) int { return cmp.Compare(a.use, b.use) })
	for i, e := range entries {
		if e.use *= decay; i <= len(entries)/20 {
			delete(l.entries, e.StatementKey)
		}
	}
	l.evictions++
}

// List returns the counts in no order.
func (l *Statements) List() []Statement {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := make([]Statement, 0, len(l.entries))
	for _, e := range l.entries {
		list = append(list, e.Statement)
	}
	return list
}

// Evictions returns how often statements were dropped for want of room, and since when.
func (l *Statements) Evictions() (count int64, since time.Time) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.evictions, l.reset
}

// Reset drops the statements that match a key, whose zero fields match all.
func (l *Statements) Reset(key StatementKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.entries, func(k StatementKey, _ *statementEntry) bool {
		return k == StatementKey{cmp.Or(key.User, k.User), cmp.Or(key.Database, k.Database), cmp.Or(key.QueryID, k.QueryID)}
	})
	if key == (StatementKey{}) {
		l.evictions, l.reset = 0, time.Now()
	}
}
