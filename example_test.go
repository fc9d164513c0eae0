package pgcalf_test

import (
	"context"
	"fmt"
	"log"

	"github.com/jackc/pgx/v5"

	"github.com/pgcalf/pgcalf"
)

func Example() {
	db, err := pgcalf.Open("") // in memory; name a directory to keep the data
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	if _, err := db.SQL().Exec(`
		CREATE TABLE calf (name text PRIMARY KEY, weight int);
		INSERT INTO calf VALUES ('Daisy', 41), ('Bruno', 48)`); err != nil {
		log.Fatal(err)
	}
	var name string
	if err := db.SQL().QueryRow("SELECT name FROM calf WHERE weight > $1", 45).Scan(&name); err != nil {
		log.Fatal(err)
	}
	fmt.Println(name)
	// Output: Bruno
}

func ExampleSet() {
	db, err := pgcalf.Open("", pgcalf.Set("work_mem", "64MB"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	var workMem string
	if err := db.SQL().QueryRow("SHOW work_mem").Scan(&workMem); err != nil {
		log.Fatal(err)
	}
	fmt.Println(workMem)
	// Output: 64MB
}

func ExampleDB_Pool() {
	db, err := pgcalf.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	ctx := context.Background()
	pool, err := db.Pool(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	rows, _ := pool.Query(ctx, "SELECT n * n FROM generate_series(1, $1::int) n", 4)
	fmt.Println(pgx.CollectRows(rows, pgx.RowTo[int]))
	// Output: [1 4 9 16] <nil>
}

func ExampleDB_Listen() {
	db, err := pgcalf.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	url, err := db.Listen("127.0.0.1:0") // the URL suits psql too
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close(ctx)

	var user string
	if err := conn.QueryRow(ctx, "SELECT current_user").Scan(&user); err != nil {
		log.Fatal(err)
	}
	fmt.Println(user)
	// Output: postgres
}

// A test can start from a prepared database and spoil its own copy.
func ExampleDB_Fork() {
	db, err := pgcalf.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.SQL().Exec("CREATE TABLE calf AS SELECT generate_series(1, 1000) AS id"); err != nil {
		log.Fatal(err)
	}

	fork, err := db.Fork()
	if err != nil {
		log.Fatal(err)
	}
	defer fork.Close()
	if _, err := fork.SQL().Exec("DELETE FROM calf WHERE id > 10"); err != nil {
		log.Fatal(err)
	}

	for _, each := range []*pgcalf.DB{db, fork} {
		var calves int
		if err := each.SQL().QueryRow("SELECT count(*) FROM calf").Scan(&calves); err != nil {
			log.Fatal(err)
		}
		fmt.Println(calves)
	}
	// Output:
	// 1000
	// 10
}
