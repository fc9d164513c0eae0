package storage

import (
	"math/rand/v2"
	"sync"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

// A crash is what a power cut would have left, after so many steps of a test.
type crash struct {
	fs   *vfs.Memory
	step int
}

// A crashRecorder notes a crash before each call that may change a disk. The log's background flush makes such calls too.
type crashRecorder struct {
	fs *vfs.Memory

	mu      sync.Mutex
	step    int
	crashes []crash
}

func recordCrashes(fs *vfs.Memory, seed uint64) *crashRecorder {
	r, random := &crashRecorder{fs: fs}, rand.New(rand.NewPCG(seed, 0))
	fs.Intercept(func(op vfs.Op, _ string) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if op != vfs.OpRead && op != vfs.OpList && op != vfs.OpOpen && r.fs != nil {
			r.crashes = append(r.crashes, crash{fs.Crash(random), r.step})
		}
		return nil
	})
	return r
}

func (r *crashRecorder) nextStep() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.step++
}

func (r *crashRecorder) stop() []crash {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fs = nil
	return r.crashes
}
