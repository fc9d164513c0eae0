package vfs

import "time"

// Modified is when a file was last written, or zero if its file system does not say.
func Modified(f File) time.Time {
	switch f := f.(type) {
	case unsyncedFile:
		return Modified(f.File)
	case osFile:
		if info, err := f.Stat(); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}
