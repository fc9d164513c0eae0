package spill

import (
	"bytes"
	"math"

	"github.com/pgcalf/pgcalf/internal/keysort"
)

// Tournament finds which of some sorted streams has the least key, by a tree of losers. Keys are
// prefix-free. Enter each stream and call Start; then enter the winner's next key and call Replay.
type Tournament struct {
	heads  []head
	losers []int32 // of the match at each inner node; the winner is first
}

type head struct {
	prefix, rank uint64
	key          []byte // nil once the stream has ended
}

// NewTournament returns a tournament of streams that have all ended.
func NewTournament(streams int) Tournament {
	t := Tournament{make([]head, max(streams, 1)), make([]int32, max(streams, 1))}
	for i := range t.heads {
		t.End(i)
	}
	return t
}

// Enter gives a stream's next key. Of equal keys, the one of lower rank wins.
func (t *Tournament) Enter(stream int, key []byte, rank uint64) {
	t.heads[stream] = head{keysort.Prefix(key), rank, key}
}

// End says that a stream has no more keys.
func (t *Tournament) End(stream int) {
	t.heads[stream] = head{prefix: math.MaxUint64, rank: math.MaxUint64}
}

// Start plays every match.
func (t *Tournament) Start() { t.losers[0] = t.play(1) }

func (t *Tournament) play(node int) (winner int32) {
	if node >= len(t.heads) {
		return int32(node - len(t.heads))
	}
	winner, loser := t.play(2*node), t.play(2*node+1)
	if a, b := &t.heads[loser], &t.heads[winner]; a.prefix < b.prefix || a.prefix == b.prefix && a.winsTie(b) {
		winner, loser = loser, winner
	}
	t.losers[node] = loser
	return winner
}

// Replay plays the matches of the last winner again.
func (t *Tournament) Replay() {
	heads, losers := t.heads, t.losers
	winner := losers[0]
	prefix := heads[winner].prefix
	for node := (int(winner) + len(heads)) / 2; node > 0; node /= 2 {
		rival := losers[node]
		if r := &heads[rival]; r.prefix < prefix || r.prefix == prefix && r.winsTie(&heads[winner]) {
			losers[node], winner, prefix = winner, rival, r.prefix
		}
	}
	losers[0] = winner
}

func (h *head) winsTie(other *head) bool {
	if len(h.key) > keysort.PrefixSize && other.key != nil {
		if order := bytes.Compare(h.key, other.key); order != 0 {
			return order < 0
		}
	}
	return h.rank < other.rank
}

// Winner returns the stream that is first, with its key and rank. The key is nil if all have ended.
func (t *Tournament) Winner() (stream int, key []byte, rank uint64) {
	h := &t.heads[t.losers[0]]
	return int(t.losers[0]), h.key, h.rank
}

// ReduceRuns merges neighbouring runs until at most fanIn are left. Merge frees the runs that it is given.
func ReduceRuns(runs []Tape, fanIn int, merge func([]Tape) (Tape, error)) ([]Tape, error) {
	for len(runs) > fanIn {
		var merged []Tape
		for len(runs) > 1 && len(merged)+len(runs) > fanIn {
			n := min(fanIn, len(runs), len(merged)+len(runs)-fanIn+1)
			run, err := merge(runs[:n])
			if err != nil {
				return nil, err
			}
			merged, runs = append(merged, run), runs[n:]
		}
		runs = append(merged, runs...)
	}
	return runs, nil
}
