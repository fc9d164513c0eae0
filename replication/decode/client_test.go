package decode_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/replication/feed"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// open opens a logical instance on a disk. Each further setting is name=value.
func open(t testing.TB, disk vfs.FS, dir string, values ...string) *session.Instance {
	config := session.Config{Dir: dir, FS: disk, Settings: settings.Defaults(), Logger: slog.New(slog.DiscardHandler), Codecs: toast.NewRegistry(), Decoding: feed.Service{}}
	for _, setting := range append([]string{"wal_level=logical", "max_prepared_transactions=20"}, values...) {
		name, value, _ := strings.Cut(setting, "=")
		var err error
		config.Settings, err = config.Settings.Configure(name, value)
		must(t, err)
	}
	in, err := session.Open(config)
	must(t, err)
	return in
}

// client is a session, and the result of its last query.
type client struct {
	*session.Session
	rows [][]string
}

const null = "NULL"

func connect(t testing.TB, in *session.Instance) *client {
	c := new(client)
	var err error
	c.Session, err = in.Connect(t.Context(), session.Login{User: settings.User, Database: settings.Database}, receiver{c: c})
	must(t, err)
	return c
}

func (c *client) run(format string, args ...any) error {
	sql := fmt.Sprintf(format, args...)
	c.rows = nil
	if err := c.Query(sql); err != nil {
		c.Abort()
		return fmt.Errorf("%.200s: %w%s", sql, err, pgerr.From(err).Backtrace)
	}
	return nil
}

type receiver struct {
	session.Client // nil: there is no COPY
	c              *client
}

func (r receiver) Rows(result *session.Result, style *types.Style, batch *types.Batch) error {
	for _, at := range batch.Sel {
		var row []string
		for i, column := range result.Columns {
			row = append(row, text(style, column.Typ, batch.Columns[i], at))
		}
		r.c.rows = append(r.c.rows, row)
	}
	return nil
}

func text(style *types.Style, t *types.Type, v *types.Vector, row int32) string {
	if v.IsNull(row) {
		return null
	}
	return string(types.AppendText(nil, style, t, v, row))
}

func (receiver) Describe(*session.Result)      {}
func (receiver) Complete(session.Tag)          {}
func (receiver) Notice(string, *pgerr.Error)   {}
func (receiver) SettingChanged(string, string) {}

func newDecoder(in *session.Instance, config decode.Config) *decode.Decoder {
	config.Database, config.Codecs = in.Engine().Database(storage.FirstDatabase), toast.NewRegistry()
	return decode.New(config)
}

// eachRecord reads the log from a frame on, until visit returns false or all that was there at first is read.
func eachRecord(t testing.TB, in *session.Instance, from wal.LSN, visit func(wal.Record) bool) {
	log := in.Engine().Log()
	end := log.End()
	must(t, log.Flush(end))
	reader := log.NewReader(from)
	defer func() { must(t, reader.Close()) }()
	for reader.Position() < end {
		record, ok, err := reader.Next()
		if must(t, err); !ok || !visit(record) {
			return
		}
	}
}
