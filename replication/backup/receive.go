package backup

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/tablespace"
	"github.com/pgcalf/pgcalf/toast"
)

// OfServer backs a server up over a replication connection.
func OfServer(ctx context.Context, connInfo, dir string, options Options) error {
	config, err := pgconn.ParseConfig(connInfo)
	if err != nil {
		return err
	}
	config.RuntimeParams["replication"], config.MaxProtocolMessageBodyLen = "true", 16<<20
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], defaultLabel)
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // The backup is whole, or has failed already.
	return fill(ctx, dir, options, session.Config{Codecs: toast.NewRegistry()}, func(d *destination) error {
		conn.Frontend().Send(&pgproto3.Query{String: "BASE_BACKUP (LABEL '" + defaultLabel + "', PROGRESS, CHECKPOINT 'fast', WAIT false, WAL, TABLESPACE_MAP)"})
		if err := conn.Frontend().Flush(); err != nil {
			return err
		}
		r := &receiver{destination: d, conn: conn}
		if err := r.run(); err != nil {
			return err
		}
		return conn.Close(ctx)
	})
}

// receiver reads one archive after another.
type receiver struct {
	*destination
	conn *pgconn.PgConn

	rest  []byte
	next  string // the archive that has begun, ending this one
	ended bool
}

func (r *receiver) run() error {
	for {
		if _, err := io.Copy(io.Discard, r); err != nil || r.ended {
			return err
		}
		name, under := r.next, ""
		if r.next = ""; name != baseArchive {
			id, err := strconv.ParseUint(strings.TrimSuffix(name, ".tar"), 10, 32)
			if err != nil {
				return pgerr.New(pgerr.ProtocolViolation, "the server sent an unexpected archive, %q", name)
			}
			under = tablespace.LinkName(tablespace.ID(id))
		}
		if err := r.unpack(tar.NewReader(r), under); err != nil {
			return err
		}
	}
}

func (d *destination) unpack(archive *tar.Reader, under string) error {
	for err := d.directory(under); ; {
		var entry *tar.Header
		if err == nil {
			entry, err = archive.Next()
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch name := path.Join(under, entry.Name); {
		case !filepath.IsLocal(entry.Name) || entry.Typeflag != tar.TypeDir && entry.Typeflag != tar.TypeReg:
			err = pgerr.New(pgerr.ProtocolViolation, "the server sent an unexpected file, %q", entry.Name)
		case entry.Typeflag == tar.TypeDir:
			err = d.directory(name)
		case name != tablespace.MapName:
			err = d.file(storage.BackupFile{Name: name, Size: entry.Size, Copy: func(w io.Writer) error {
				_, err := io.Copy(w, archive)
				return err
			}})
		}
	}
}

func (r *receiver) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.ended || r.next != "" {
			return 0, io.EOF
		}
		if err := r.receive(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *receiver) receive() error {
	message, err := r.conn.ReceiveMessage(r.ctx)
	switch m := message.(type) {
	case *pgproto3.ErrorResponse:
		return pgconn.ErrorResponseToPgError(m)
	case *pgproto3.ReadyForQuery:
		r.ended = true
	case *pgproto3.DataRow:
		if len(m.Values) == 3 { // a tablespace
			kilobytes, _ := strconv.ParseInt(string(m.Values[2]), 10, 48) // It is only an estimate.
			r.report(Progress{Total: r.progress.Total + kilobytes<<10})
		}
	case *pgproto3.CopyData:
		if body, ok := bytes.CutPrefix(m.Data, []byte{dataMessage}); ok {
			r.rest = body
		} else if body, ok := bytes.CutPrefix(m.Data, []byte{archiveMessage}); ok {
			r.next, _, _ = strings.Cut(string(body), "\x00")
		}
	}
	return err
}
