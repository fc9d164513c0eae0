package crash

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// The first start has to make both of its directories.
const directory = "/srv/db"

// small returns settings under which eviction, spilling, checkpoints and autovacuum happen within a
// short history.
func small(r *rand.Rand) map[string]string {
	return map[string]string{
		"shared_buffers": pick(r, []string{"128kB", "512kB", "1MB", "16MB"}), "work_mem": "64kB", "max_wal_size": "2MB",
		"deadlock_timeout": "10ms", "autovacuum_naptime": "1s",
	}
}

func open(fs vfs.FS, values map[string]string) (_ *session.Instance, err error) {
	config := session.Config{Dir: directory, FS: fs, Settings: settings.Defaults(), Logger: slog.New(slog.DiscardHandler), Codecs: toast.NewRegistry()}
	for name, value := range values {
		if config.Settings, err = config.Settings.Configure(name, value); err != nil {
			return nil, err
		}
	}
	return session.Open(config)
}

// verify returns the problems that "pgcalf check" would print.
func verify(in *session.Instance) (problems error) {
	_, err := in.Check(context.Background(), func(problem error) { problems = errors.Join(problems, problem) })
	return errors.Join(problems, err)
}

// A client is a session, and the result of its last query.
type client struct {
	session.Client // nil: there is no COPY
	session        *session.Session
	columns        []string
	rows           [][]string
}

func connect(in *session.Instance, database string) (c *client, err error) {
	c = new(client)
	c.session, err = in.Connect(context.Background(), session.Login{User: settings.User, Database: database}, c)
	return c, err
}

// inSession runs f in a new session.
func inSession(in *session.Instance, database string, f func(*client) error) error {
	c, err := connect(in, database)
	if err != nil {
		return fmt.Errorf("connecting to %s: %w", database, err)
	}
	defer c.session.Close()
	return f(c)
}

func (c *client) run(format string, args ...any) error {
	sql := fmt.Sprintf(format, args...)
	c.columns, c.rows = nil, nil
	if err := c.session.Query(sql); err != nil {
		c.session.Abort()
		return fmt.Errorf("%.120s: %w%s", sql, err, pgerr.From(err).Backtrace)
	}
	return nil
}

func (c *client) Describe(result *session.Result) {
	for _, column := range result.Columns {
		c.columns = append(c.columns, column.Name)
	}
}

// Rows takes NULL as the empty string.
func (c *client) Rows(result *session.Result, style *types.Style, batch *types.Batch) error {
	for _, at := range batch.Sel {
		row := make([]string, len(result.Columns))
		for i, column := range result.Columns {
			if !batch.Columns[i].IsNull(at) {
				row[i] = string(types.AppendText(nil, style, column.Typ, batch.Columns[i], at))
			}
		}
		c.rows = append(c.rows, row)
	}
	return nil
}

func (*client) Complete(session.Tag)          {}
func (*client) Notice(string, *pgerr.Error)   {}
func (*client) SettingChanged(string, string) {}
