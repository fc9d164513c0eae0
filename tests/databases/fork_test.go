package databases_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pgcalf/pgcalf"
)

func inMemoryAndOnDisk(t *testing.T, test func(t *testing.T, in instance)) {
	t.Run("memory", func(t *testing.T) { test(t, open(t, "")) })
	t.Run("directory", func(t *testing.T) { test(t, open(t, t.TempDir(), pgcalf.Set("shared_buffers", "128kB"))) })
}

func TestAForkHasEveryDatabaseAndNothingUncommitted(t *testing.T) {
	inMemoryAndOnDisk(t, func(t *testing.T, in instance) {
		in.run("postgres", herd, "CREATE DATABASE twin TEMPLATE postgres")
		writer := in.connect("postgres")
		writer.run("BEGIN", "UPDATE calf SET weight = 9", "INSERT INTO calf VALUES (0, 0)", "CREATE TABLE late ()", "ALTER DATABASE twin RENAME TO late")
		fork := in.fork()
		writer.run("COMMIT")

		equal(t, fork.run("twin", census), whole)
		equal(t, fork.run("postgres", census), whole)
		equal(t, fork.run("postgres", listing), "postgres template0 template1 twin")
		fork.run("postgres", "CREATE TABLE late (n int)", "INSERT INTO calf VALUES (0, 5)", "DROP DATABASE twin", "CREATE DATABASE own")
		fork.run("template1", "CREATE TABLE own ()")

		equal(t, fork.run("postgres", census), "5001 5005 45000 1")
		equal(t, in.run("postgres", census), "5001 45000 45000 9")
		equal(t, in.run("late", census), whole)
		equal(t, in.run("postgres", listing), "late postgres template0 template1")
	})
}

func TestForksOfForksCloseInAnyOrder(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 0, 2}} {
		dir := t.TempDir()
		first := open(t, dir)
		first.run("postgres", herd, "CREATE DATABASE unopened TEMPLATE postgres")
		must(t, first.Close())

		line := []instance{open(t, dir)}
		for generation := range 3 {
			line[generation].run("postgres", "UPDATE calf SET weight = weight + 1 WHERE id = 7")
			line = append(line, line[generation].fork())
		}
		line[0].run("postgres", "DROP DATABASE unopened", "CHECKPOINT", "CREATE TABLE filler AS SELECT * FROM calf", "CHECKPOINT")
		for _, generation := range order {
			equal(t, line[generation].run("postgres", census), fmt.Sprintf("5000 %d 45000 %d", 5001+generation, 2+generation))
			must(t, line[generation].Close())
			if _, err := line[generation].Fork(); !errors.Is(err, pgcalf.ErrClosed) {
				t.Errorf("Fork after Close: %v", err)
			}
		}
		equal(t, line[3].run("unopened", census), whole)
		must(t, line[3].Close())
		equal(t, open(t, dir).run("postgres", census), "5000 5001 45000 2")
	}
}

// Each writer's transaction moves weight, and replaces a table whose name and row both say which round it is.
func TestAForkIsOneInstantAmongWritersAndDDL(t *testing.T) {
	inMemoryAndOnDisk(t, func(t *testing.T, in instance) {
		const writers = 2
		in.run("postgres", herd, "CREATE TABLE round (writer int, n int)", "CREATE DATABASE model TEMPLATE postgres")
		var done atomic.Bool
		var running sync.WaitGroup
		defer running.Wait()
		defer done.Store(true)
		for w := range writers {
			s := in.connect("postgres")
			s.run(fmt.Sprintf("CREATE TABLE w%d_0 AS SELECT 0 n; INSERT INTO round VALUES (%[1]d, 0)", w))
			running.Go(func() {
				for n := 1; !done.Load(); n++ {
					s.run(fmt.Sprintf(`UPDATE calf SET weight = weight + 1 WHERE id = 10 + %d; CREATE TABLE w%[1]d_%d AS SELECT %[2]d n;
						DROP TABLE w%[1]d_%[3]d; UPDATE round SET n = %[2]d WHERE writer = %[1]d;
						UPDATE calf SET weight = weight - 1 WHERE id = 4000 + %[1]d`, w, n, n-1))
				}
			})
		}
		admin := in.connect("postgres")
		running.Go(func() {
			for !done.Load() {
				admin.run("CREATE DATABASE fleeting TEMPLATE model", "DROP DATABASE fleeting")
			}
		})
		for range 60 {
			fork := in.fork()
			s := fork.connect("postgres")
			equal(t, s.run(census), whole)
			equal(t, s.run("SELECT count(*) FROM pg_tables WHERE tablename LIKE 'w%'"), fmt.Sprint(writers))
			for w := range writers {
				n := s.run(fmt.Sprint("SELECT n FROM round WHERE writer = ", w))
				equal(t, s.run(fmt.Sprintf("SELECT n FROM w%d_%s", w, n)), n)
				s.run(fmt.Sprintf("DROP TABLE w%d_%s; CREATE TABLE w%[1]d_%[2]s (s text PRIMARY KEY)", w, n))
			}
			if s.outcome("CREATE DATABASE fleeting TEMPLATE model") != "" {
				equal(t, fork.run("fleeting", census), whole)
			}
			must(t, fork.Close())
		}
	})
}
