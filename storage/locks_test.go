package storage

import (
	"testing"

	"github.com/pgcalf/pgcalf/storage/vfs"
)

func TestIDOfACommitThatWroteNothingIsNotGivenAgain(t *testing.T) {
	fs := vfs.NewMemory()
	f := open(t, fs)
	tx := f.NewTx()
	shown, err := tx.AssignID()
	f.ok(err)
	f.ok(tx.Commit(true, nil))
	if next, err := f.crash().NewTx().AssignID(); err != nil || next <= shown {
		t.Errorf("got %d after %d, and %v", next, shown, err)
	}
}
