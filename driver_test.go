package pgcalf_test

import (
	"database/sql"
	"fmt"
	"log"
	"testing"
)

// Importing the package registers the driver.
func Example_driver() {
	db, err := sql.Open("pgcalf", "") // in memory; name a directory to keep the data
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	var greeting string
	if err := db.QueryRow("SELECT initcap($1)", "hello, calf").Scan(&greeting); err != nil {
		log.Fatal(err)
	}
	fmt.Println(greeting)
	// Output: Hello, Calf
}

func TestDriverKeepsTheDataAndFreesTheDirectory(t *testing.T) {
	dir := t.TempDir()
	for round := 1; round <= 2; round++ {
		db, err := sql.Open("pgcalf", dir)
		if err != nil {
			t.Fatal(err)
		}
		db.SetMaxIdleConns(0) // The database outlives its connections.
		if _, err := sql.Open("pgcalf", dir); err == nil {
			t.Error("a directory in use was opened")
		}
		if _, err := db.Exec("CREATE TABLE IF NOT EXISTS t (); INSERT INTO t DEFAULT VALUES"); err != nil {
			t.Fatal(err)
		}
		var rows int
		if err := db.QueryRow("SELECT count(*) FROM t").Scan(&rows); err != nil || rows != round {
			t.Errorf("round %d: %d rows, %v", round, rows, err)
		}
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
		conn, err := db.Driver().Open(dir)
		if err == nil {
			err = conn.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
