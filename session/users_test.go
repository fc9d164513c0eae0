package session

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/pgcalf/pgcalf/pgerr"
)

func TestBackgroundWorkGivesWayAndIsKeptOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBank(t)
		in := s.instance
		check(t, s.Query("CREATE DATABASE source TEMPLATE postgres"))
		source := in.opened(in.shared.Snapshot().DatabaseByName("source").OID)
		ended := make(chan error, 1)
		start := func() {
			go func() {
				ended <- in.workIn(t.Context(), source, func(ctx context.Context) error {
					<-ctx.Done()
					return context.Cause(ctx)
				})
			}()
			synctest.Wait()
		}
		expectEnd := func(code pgerr.Code) {
			t.Helper()
			if err := <-ended; !pgerr.Is(err, code) {
				t.Errorf("the work ended with %v, want %s", err, code)
			}
		}

		start()
		check(t, s.Query("CREATE DATABASE copied TEMPLATE source"))
		expectEnd(pgerr.QueryCanceled)

		check(t, s.Query("BEGIN; ALTER DATABASE source RENAME TO renamed"))
		if start(); len(source.usersBut(nil)) != 0 {
			t.Error("work began in a database that is being renamed")
		}
		check(t, s.Query("COMMIT"))
		synctest.Wait()

		check(t, s.Query("DROP DATABASE renamed"))
		expectEnd(pgerr.QueryCanceled)
		start()
		expectEnd(pgerr.DatabaseDropped)
		if in.opened(source.oid) != nil {
			t.Error("a dropped database is still open")
		}
	})
}
