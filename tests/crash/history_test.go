package crash

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
)

const workers, totalRows = 3, 2

var errRecovery = errors.New("recovery went wrong")

// An image is a disk that has no instance, and what recovery may find on it.
type image struct {
	origin    string
	disk      *vfs.Memory
	possible  [workers][]state
	lastValue int64
}

// A fault is what goes wrong in a life, apart from its end.
type fault interface {
	// begin starts a life, and call may fail a call of its disk. The history's mutex is held.
	begin(h *history)
	call(h *history, op vfs.Op, name string) error
	// excuses reports whether the fault may have caused an error.
	excuses(err error) bool
	// end stops the fault halfway through the life.
	end(h *history)
}

type phase int

const (
	starting phase = iota
	running
	stopping
)

// A history is the lives of one directory.
type history struct {
	fault     fault
	mount     func(*vfs.Memory) vfs.FS
	workers   [workers]*worker
	lastValue atomic.Int64 // that the sequence has given
	recovered int          // how many images were checked

	mu       sync.Mutex
	random   *rand.Rand
	disk     *vfs.Memory
	phase    phase
	possible [workers][]state // what may be on the disk, oldest first
	images   [stopping + 1]reservoir
}

func newHistory(seed uint64, f fault) *history {
	h := &history{fault: f, random: rand.New(rand.NewPCG(seed, workers)), mount: func(disk *vfs.Memory) vfs.FS { return disk }}
	for i := range h.workers {
		h.workers[i] = &worker{author: author{Rand: rand.New(rand.NewPCG(seed, uint64(i))), worker: i}, history: h}
	}
	return h
}

// run begins with a disk that has no tables.
func (h *history) run(disk *vfs.Memory, lives int) error {
	from := image{origin: "a new disk", disk: disk}
	for i := range from.possible {
		from.possible[i] = []state{{}}
	}
	for life := range lives {
		images, err := h.live(from)
		for i := 0; err == nil && i < len(images); i++ {
			if err = h.check(images[i]); err != nil {
				err = fmt.Errorf("%w after %s: %w", errRecovery, images[i].origin, err)
			}
		}
		if err != nil {
			return fmt.Errorf("life %d, from %s: %w", life, from.origin, err)
		}
		if from = images[len(images)-1]; h.random.IntN(3) > 0 {
			from = pick(h.random, images)
		}
	}
	return nil
}

// live runs an instance from an image, and returns images of its life. The last is of its end.
func (h *history) live(from image) ([]image, error) {
	h.disk, h.phase, h.possible, h.images = from.disk, starting, from.possible, [stopping + 1]reservoir{}
	h.lastValue.Store(from.lastValue)
	h.fault.begin(h)
	h.disk.Intercept(h.intercept)
	in, err := open(h.mount(h.disk), small(h.random))
	if err == nil {
		err = h.work(in)
		h.locked(func() { h.phase = stopping })
		if closing := in.Close(); err == nil || !h.tolerates(closing) {
			err = errors.Join(err, closing)
		}
	}
	if !h.tolerates(err) {
		return nil, err
	}
	last := h.capture("its end")
	if err == nil {
		for i, w := range h.workers {
			last.possible[i] = []state{w.committed}
		}
	}
	return slices.Concat(h.images[starting].kept, h.images[running].kept, h.images[stopping].kept, []image{last}), nil
}

func (h *history) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

func (h *history) revise(worker int, f func(possible []state) []state) {
	h.locked(func() { h.possible[worker] = f(h.possible[worker]) })
}

func (h *history) tolerates(err error) (ok bool) {
	h.locked(func() { ok = err == nil || pgerr.Is(err, pgerr.TRDeadlockDetected) || h.fault.excuses(err) })
	return ok
}

func (h *history) work(in *session.Instance) error {
	found, err := match(in, h.possible)
	if err != nil {
		return err
	}
	h.locked(func() {
		for i, w := range h.workers {
			w.committed, w.lagging, h.possible[i] = found[i], false, []state{found[i]}
		}
		h.phase = running
	})
	if found[0][shared] == nil {
		if err := h.createShared(in); err != nil {
			return err
		}
	}
	if err := h.race(in); err != nil {
		return err
	}
	h.locked(func() { h.fault.end(h) })
	return h.race(in)
}

// race runs half a life's transactions.
func (h *history) race(in *session.Instance) error {
	var group sync.WaitGroup
	var failures [workers]error
	for i, w := range h.workers {
		group.Go(func() { failures[i] = w.work(in, *steps/2) })
	}
	group.Wait()
	return errors.Join(failures[:]...)
}

// createShared is one transaction that every worker sees.
func (h *history) createShared(in *session.Instance) error {
	initial, columns := state{shared: newTable(), totals: {columns: []string{"id", "n"}, rows: map[int][]string{}}}, ""
	for id := 1; id <= totalRows; id++ {
		initial[totals].rows[id] = []string{strconv.Itoa(id), "0"}
	}
	for i := range h.workers {
		columns += fmt.Sprintf(", %sn int default 0", prefix(i))
		h.revise(i, func([]state) []state { return []state{{}, initial} })
	}
	err := inSession(in, settings.Database, func(c *client) error {
		return c.run(`create sequence ids; create table shared %s; create index on shared (k); create index on shared using hash (k);
			create table totals (id int primary key%s); insert into totals (id) select generate_series(1, %d)`, columnList, columns, totalRows)
	})
	for i := 0; i < workers && err == nil; i++ {
		h.workers[i].committed = initial
		h.revise(i, func([]state) []state { return []state{initial} })
	}
	return err
}

// intercept runs before each call of the disk.
func (h *history) intercept(op vfs.Op, name string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if op != vfs.OpRead && op != vfs.OpOpen && op != vfs.OpList {
		size := *images
		if h.phase != running {
			size = max(size/3, 1)
		}
		h.images[h.phase].offer(h.random, size, kindOf(op, name), func() image { return h.capture(fmt.Sprint(op, " ", name)) })
	}
	return h.fault.call(h, op, name)
}

// kindOf leaves out the numbers in a file's name.
func kindOf(op vfs.Op, name string) string {
	return fmt.Sprint(op, " ", strings.TrimRight(name, "0123456789ABCDEF"))
}

// capture copies the disk as the loss of the process, or of the power, would leave it.
func (h *history) capture(moment string) image {
	m := image{lastValue: h.lastValue.Load()}
	switch h.random.IntN(4) {
	case 0:
		m.origin, m.disk = "a kill at "+moment, h.disk.Kill()
	case 1:
		m.origin, m.disk = "a power cut that lost all at "+moment, h.disk.Crash(nil)
	default:
		m.origin, m.disk = "a power cut at "+moment, h.disk.Crash(h.random)
	}
	for i, possible := range h.possible {
		// Unlogged tables survive only from the end of a clean stop to the next start.
		if m.possible[i] = crashed(possible); h.phase != running {
			m.possible[i] = append(m.possible[i], possible...)
		}
	}
	return m
}

// check recovers a copy of an image.
func (h *history) check(m image) (err error) {
	h.recovered++
	disk := m.disk.Kill()
	disk.SetFree(-1)
	in, err := open(h.mount(disk), small(h.random))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	found, err := match(in, m.possible)
	if err != nil {
		return err
	}
	if err := verify(in); err != nil || found[0][shared] == nil {
		return err
	}
	return inSession(in, settings.Database, func(c *client) error {
		_, err := nextValue(c, 1, m.lastValue)
		return err
	})
}

// match returns the state that each worker is found in, which must be a possible one.
func match(in *session.Instance, possible [workers][]state) (states [workers]state, _ error) {
	for i := range workers {
		found, err := observe(in, i)
		if err != nil {
			return states, err
		}
		var differences []string
		for _, s := range possible[i] {
			if d := s.difference(found); d == "" {
				states[i] = s
			} else {
				differences = append(differences, d)
			}
		}
		if states[i] == nil {
			return states, fmt.Errorf("worker %d is in none of its possible states:\n%s", i, strings.Join(differences, "\n"))
		}
	}
	return states, nil
}

// A reservoir samples the calls of a phase. Each counts for less the more of its kind have come
// before it, so that the one rename of a checkpoint is not lost among its writes.
type reservoir struct {
	kept   []image
	seen   map[string]int
	weight float64
}

func (r *reservoir) offer(random *rand.Rand, size int, kind string, capture func() image) {
	if r.seen == nil {
		r.seen = map[string]int{}
	}
	r.seen[kind]++
	weight := 1 / math.Sqrt(float64(r.seen[kind]))
	if r.weight += weight; len(r.kept) < size {
		r.kept = append(r.kept, capture())
	} else if random.Float64() < float64(size)*weight/r.weight {
		r.kept[random.IntN(size)] = capture()
	}
}
