package session

import (
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/archive"
)

// Archiver returns nil if archive_mode is off, or there is no directory.
func (in *Instance) Archiver() *archive.Archiver { return in.archiver }

func (b backend) ArchiverStats() (_ archive.Stats, reset time.Time) {
	return b.s.instance.archiver.Stats(), time.UnixMicro(b.s.instance.archiverReset.Load())
}

func (b backend) ResetArchiverStats() {
	b.s.instance.archiver.ResetStats()
	b.s.instance.archiverReset.Store(time.Now().UnixMicro())
}

// Notify sends the client a notice or a warning.
func (s *Session) Notify(e *pgerr.Error) { s.notice(e) }
