package backup

import (
	"archive/tar"
	"bufio"
	"context"
	"encoding/binary"
	"hash"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/waitevent"
)

// The first byte of each message of BASE_BACKUP's copy.
const (
	archiveMessage  = 'n'
	manifestMessage = 'm'
	dataMessage     = 'd'
	progressMessage = 'p'
)

const (
	baseArchive = "base.tar"
	messageSize = 32 << 10
	// maxTarName is the longest that needs no extension of the format, which pg_basebackup would not read.
	maxTarName = 99
)

// archives is a sink that sends tar archives to a client.
type archives struct {
	request
	ctx     context.Context
	conn    protocol.Conn
	process *activity.Process

	tar   *tar.Writer
	under string // where the archive's files belong, in a data directory

	began, reported time.Time
	read, sent      int64 // bytes, before and after compression
}

// send sends an archive of what fill adds.
func (a *archives) send(name, location, under string, fill func() error) error {
	if err := a.conn.CopyData([]byte{archiveMessage}, []byte(name+a.compression.suffix+"\x00"+location+"\x00")); err != nil {
		return err
	}
	messages := bufio.NewWriterSize(writerFunc(a.transmit), messageSize)
	packer, err := a.compression.writer(messages)
	if err != nil {
		return err
	}
	a.under, a.tar = under, tar.NewWriter(writerFunc(func(p []byte) (int, error) {
		if err := a.advance(len(p)); err != nil {
			return 0, err
		}
		return packer.Write(p)
	}))
	for _, step := range []func() error{fill, a.tar.Close, packer.Close, messages.Flush, a.reportProgress} {
		if err := step(); err != nil {
			return err
		}
	}
	a.process.Advance(activity.BackingUp, func(t *activity.Task) { t.Tablespaces.Done++ })
	return nil
}

type writerFunc func(p []byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (a *archives) advance(n int) error {
	if a.ctx.Err() != nil {
		return context.Cause(a.ctx)
	}
	a.read += int64(n)
	a.process.Advance(activity.BackingUp, func(t *activity.Task) {
		if t.Bytes.Done = a.read; a.progress {
			t.Bytes.Total = max(t.Bytes.Total, a.read)
		}
	})
	if time.Since(a.reported) < time.Second {
		return nil
	}
	return a.reportProgress()
}

func (a *archives) reportProgress() error {
	a.reported = time.Now()
	if err := a.conn.CopyData(binary.BigEndian.AppendUint64([]byte{progressMessage}, uint64(a.read))); err != nil {
		return err
	}
	return a.conn.Flush()
}

func (a *archives) transmit(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		piece := p[n:min(len(p), n+messageSize)]
		if !a.discard {
			err = a.conn.CopyData([]byte{dataMessage}, piece)
		}
		if n, a.sent = n+len(piece), a.sent+int64(len(piece)); err == nil && a.rate > 0 {
			err = a.throttle()
		}
	}
	return n, err
}

func (a *archives) throttle() error {
	defer a.process.Waits().Begin(waitevent.BackupThrottle).End()
	select {
	case <-time.After(time.Duration(float64(a.sent)/float64(a.rate)*float64(time.Second)) - time.Since(a.began)):
		return nil
	case <-a.ctx.Done():
		return context.Cause(a.ctx)
	}
}

func (a *archives) entry(h *tar.Header) error {
	if len(h.Name) > maxTarName {
		return pgerr.New(pgerr.ProgramLimitExceeded, `file name too long for tar format: "%s"`, h.Name)
	} else if len(h.Linkname) > maxTarName {
		return pgerr.New(pgerr.ProgramLimitExceeded, `symbolic link target too long for tar format: file name "%s", target "%s"`, h.Name, h.Linkname)
	}
	h.Format, h.ModTime, h.Uid, h.Gid = tar.FormatGNU, a.began.Truncate(time.Second), os.Getuid(), os.Getgid()
	return a.tar.WriteHeader(h)
}

func (a *archives) directory(name string) error {
	return a.entry(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o700})
}

func (a *archives) link(name, target string) error {
	return a.entry(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o700})
}

func (a *archives) file(f storage.BackupFile) error {
	if err := a.entry(&tar.Header{Typeflag: tar.TypeReg, Name: f.Name, Size: f.Size, Mode: 0o600}); err != nil {
		return err
	}
	var h hash.Hash
	var w io.Writer = a.tar
	listed := a.manifest != nil && !strings.HasPrefix(f.Name, storage.LogDirectory+"/")
	if listed {
		if h = a.manifest.newHash(); h != nil {
			w = io.MultiWriter(w, h)
		}
	}
	err := f.Copy(w)
	if listed {
		a.manifest.add(path.Join(a.under, f.Name), f.Size, a.began, h)
	}
	return err
}
