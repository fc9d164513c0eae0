package activity

import "github.com/pgcalf/pgcalf/types"

// TaskKind says which view shows a task.
type TaskKind uint8

// The kinds of task.
const (
	Copying TaskKind = iota + 1
	Indexing
	BackingUp
)

// The phases of an index's build, in the words of pg_stat_progress_create_index.
const (
	WaitingForWriters Phase = "waiting for writers before build"
	ScanningTable     Phase = "building index: scanning table"
	LoadingTree       Phase = "building index: loading tuples in tree"
	WaitingForReaders Phase = "waiting for readers before dropping"
)

// Task is how far a COPY, a base backup or the build of an index has come.
type Task struct {
	Kind         TaskKind
	Command      string
	Table, Index types.OID
	Medium       string // of a COPY: FILE or PIPE
	Phase        Phase

	Bytes, Blocks, Rows Share
	Tablespaces         Share
	RowsExcluded        int64
}

// Share is a part of a total, which is 0 if it is not known.
type Share struct{ Done, Total int64 }

// StartTask shows a task until finish is called, which brings back the one that it is part of.
func (p *Process) StartTask(task Task) (finish func()) {
	if p == nil {
		return func() {}
	}
	swap := func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.task, task = task, p.task
	}
	swap()
	return swap
}

// Advance changes the process's task, if it has one of that kind. Its workers may call it too.
func (p *Process) Advance(kind TaskKind, change func(*Task)) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.task.Kind == kind {
		change(&p.task)
	}
}

// Task returns the process's task, whose Kind is 0 if there is none.
func (p *Process) Task() Task {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.task
}
