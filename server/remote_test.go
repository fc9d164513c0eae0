package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/server/pipe"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/toast"
)

// A pipe that the server did not make itself stands for a client on another machine.
func TestARemoteClientAlwaysNeedsAPassword(t *testing.T) {
	logger := slog.New(slog.DiscardHandler)
	instance, err := session.Open(session.Config{Settings: settings.Defaults(), Logger: logger, Codecs: toast.NewRegistry()})
	if err != nil {
		t.Fatal(err)
	}
	defer instance.Close()
	s := New(instance, logger)
	defer s.Close()
	connect := func(user string, dial func() (net.Conn, error)) (*pgconn.PgConn, error) {
		config, err := pgconn.ParseConfig("host=127.0.0.1 sslmode=disable dbname=postgres password=hay user=" + user)
		if err != nil {
			t.Fatal(err)
		}
		config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return dial() }
		return pgconn.ConnectConfig(t.Context(), config)
	}
	owner, err := connect("postgres", s.Dial)
	if err == nil {
		err = owner.Exec(t.Context(), "CREATE USER shut PASSWORD 'hay'").Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	for user, admitted := range map[string]bool{"shut": true, "postgres": false, "nobody": false} {
		_, err := connect(user, func() (net.Conn, error) {
			client, own := pipe.New()
			return client, s.spawn(func() { s.serve(own, originOf(own), nil) })
		})
		if e, _ := errors.AsType[*pgconn.PgError](err); admitted && err != nil || !admitted && (e == nil || e.Code != "28P01") {
			t.Errorf("%s: %v", user, err)
		}
	}
}
