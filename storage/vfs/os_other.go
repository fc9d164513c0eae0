//go:build !linux

package vfs

func (f osFile) Allocate(offset, size int64) error { return WriteZeros(f, offset, size) }
