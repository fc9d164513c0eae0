package standby

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestADatabaseMovesWhileItIsRead(t *testing.T) {
	p := primary(t, "allow_in_place_tablespaces = on")
	s := p.newStandby()
	p.run("CREATE TABLESPACE barn LOCATION ''")
	p.run("CREATE DATABASE farm")
	farm := p.connect("farm")
	farm.run("%s; CREATE INDEX ON calf USING hash (weight); DROP INDEX calf_weight_idx", herd)
	must(t, farm.conn.Close(t.Context()))
	s.catchUp(p)
	var readers sync.WaitGroup
	var over atomic.Bool
	defer readers.Wait()
	defer over.Store(true)
	for _, column := range []string{"id", "weight"} {
		reader := s.connect("farm")
		readers.Go(func() {
			for !over.Load() {
				got, err := reader.try("SELECT sum((SELECT id + weight FROM calf WHERE %s = i)) FROM generate_series(1, 3000) i", column)
				if err != nil || got != "9003000" {
					t.Errorf("by %s: got %q, %v", column, got, err)
					return
				}
			}
		})
	}
	for range 10 {
		for _, to := range []string{"barn", "pg_default"} {
			p.run("ALTER DATABASE farm SET TABLESPACE %s", to)
			s.catchUp(p)
			s.run("CHECKPOINT")
		}
	}
	p.run("DROP TABLESPACE barn")
	s.catchUp(p)
	s.check()
}
