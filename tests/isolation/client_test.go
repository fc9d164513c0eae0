package isolation

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/tests/fixture"
)

var levelNames = map[string]string{"rc": "read committed", "rr": "repeatable read", "ser": "serializable"}

// A race is the goroutines of one test. The first failure of any ends them all.
type race struct {
	*testing.T
	ctx    context.Context
	cancel context.CancelFunc
	config *pgconn.Config
	tasks  sync.WaitGroup
}

// runRace runs body on a goroutine of the race, and waits for all that it starts.
func runRace(t *testing.T, config *pgconn.Config, body func(*race)) {
	r := &race{T: t, config: config}
	r.ctx, r.cancel = context.WithCancel(t.Context())
	r.tasks.Go(func() {
		defer r.cancel()
		body(r)
	})
	r.tasks.Wait()
}

// Fatalf may be called from any goroutine of the race.
func (r *race) Fatalf(format string, args ...any) {
	if r.ctx.Err() == nil {
		r.Errorf(format, args...)
	}
	r.cancel()
	runtime.Goexit()
}

func (r *race) check(err error, doing string) {
	if err != nil {
		r.Fatalf("%s: %v", doing, err)
	}
}

// start runs f in the background, and returns a function that waits for it.
func (r *race) start(f func()) (wait func()) {
	done := make(chan struct{})
	r.tasks.Go(func() {
		defer close(done)
		f()
	})
	return func() {
		if <-done; r.ctx.Err() != nil {
			runtime.Goexit()
		}
	}
}

// repeat calls f in the background until the returned function is called.
func (r *race) repeat(f func()) (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	wait := r.start(func() {
		for ctx.Err() == nil {
			f()
			runtime.Gosched()
		}
	})
	return func() { cancel(); wait() }
}

func (r *race) sameRows(what string, got, want []string) {
	if !slices.Equal(got, want) {
		r.Fatalf("%s: got %.300q, want %.300q", what, got, want)
	}
}

// A client speaks the simple query protocol.
type client struct {
	race *race
	conn *pgconn.PgConn
}

func (r *race) connect(application string) *client {
	config := r.config.Copy()
	config.RuntimeParams["application_name"] = application
	return &client{r, fixture.Connect(r, config)}
}

// try returns the last statement's tag, and its rows with their columns joined by "|".
func (c *client) try(sql string) (rows []string, tag string, err error) {
	results, err := c.conn.Exec(c.race.ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, "", err
	}
	last := results[len(results)-1]
	for _, row := range last.Rows {
		columns := make([]string, len(row))
		for i, value := range row {
			if columns[i] = string(value); value == nil {
				columns[i] = "NULL"
			}
		}
		rows = append(rows, strings.Join(columns, "|"))
	}
	return rows, last.CommandTag.String(), nil
}

// do runs statements that must succeed, and returns the last one's rows.
func (c *client) do(statements ...string) (rows []string) {
	for _, sql := range statements {
		var err error
		rows, _, err = c.try(sql)
		c.race.check(err, sql)
	}
	return rows
}

func (c *client) dof(format string, args ...any) []string { return c.do(fmt.Sprintf(format, args...)) }

func (c *client) expect(sql, want string) {
	if got := strings.Join(c.do(sql), "\n"); got != want {
		c.race.Fatalf("%s: got %.200q, want %.200q", sql, got, want)
	}
}

// sqlstate returns the code of an error that the server sent, or "".
func sqlstate(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}
