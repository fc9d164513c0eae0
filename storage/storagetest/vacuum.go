// Package storagetest helps the tests of the packages that use storage.
//
// This package is internal to pgcalf; its API may change.
package storagetest

import "github.com/pgcalf/pgcalf/storage"

// Vacuum frees a table's dead rows, in a pass for each block. All of its indexes must be given.
func Vacuum(t *storage.Table, indexes ...*storage.Index) error {
	v := t.StartVacuum()
	defer v.Close()
	for number := range t.Blocks() {
		step, err := v.Scan(number, false)
		for i := 0; i < len(indexes) && step.Rows > 0 && err == nil; i++ {
			err = v.Sweep(indexes[i], func(storage.VacuumStep) error { return nil })
		}
		if err == nil {
			_, err = v.Release(number)
		}
		if err != nil {
			return err
		}
		v.Forget()
	}
	return nil
}
