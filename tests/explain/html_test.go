// Package explain tests the page that EXPLAIN (FORMAT HTML) draws.
package explain

import (
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgcalf/pgcalf"
)

// page runs some statements, and then one that gives a page.
func page(t *testing.T, setUp, explain string) (html string) {
	db, err := pgcalf.Open(t.TempDir(), pgcalf.Set("fsync", "off"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	url, err := db.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	if _, err := conn.Exec(t.Context(), setUp); err != nil {
		t.Fatal(err)
	}
	if err := conn.QueryRow(t.Context(), explain).Scan(&html); err != nil {
		t.Fatal(err)
	}
	return html
}

func expect(t *testing.T, html string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(html) {
			t.Errorf("no %s in\n%s", pattern, html)
		}
	}
}

func TestNamesAndTextAreEscaped(t *testing.T) {
	html := page(t, `create table "<x>"" onx=""" ("<x>c" text);
		create function f() returns trigger language plpgsql as 'begin return new; end';
		create trigger "<x>t" before insert on "<x>"" onx=""" for each row execute function f()`,
		`explain (analyze, verbose, format html) /* </pre><x>q */ with "<x>w" as materialized (select '<x>&' as "<x>a" from generate_series(1, 999) union all select "<x>c" from "<x>"" onx=""")
		insert into "<x>"" onx=""" select * from "<x>w" where "<x>a" <> '{{.}}<x>v'`)
	if strings.Contains(html, "<x>") || strings.Contains(html, `onx="`) {
		t.Errorf("markup got through in\n%s", html)
	}
	expect(t, html, "&lt;/pre&gt;&lt;x&gt;q", "CTE &lt;x&gt;w", "Trigger &lt;x&gt;t", "&lt;x&gt;c", `\{\{\.\}\}&lt;x&gt;v`, `title="Insert on [^"]*onx=&#34;`)
}

func TestPageShowsTheRun(t *testing.T) {
	html := page(t, `create table many as select g as id from generate_series(1, 30000) g;
		set work_mem = 64; set parallel_setup_cost = 0; set min_parallel_table_scan_size = 0; set max_parallel_workers = 2; set max_parallel_workers_per_gather = 2`,
		"explain (analyze, format html) select count(*) from many a join many b using (id) where a.id % 1 = 0")
	expect(t, html, "Where the time went", "Hash Join", `spilled \d`, "worker 1", "leader", `estimated \d`, "Execution Time")
	if outside := regexp.MustCompile(`<script|<link|src=|url\(|https?:|ZgotmplZ`).FindString(html); outside != "" {
		t.Errorf("the page has %s", outside)
	}
}

func TestPageMarksAPoorEstimate(t *testing.T) {
	html := page(t, "create function n() returns setof int rows 5 language plpgsql as 'begin return query select generate_series(1, 500); end'", "explain (analyze, format html) select * from n()")
	expect(t, html, "estimated 5<", "100&times; more")
}

func TestPageOfAPlanThatHasNotRun(t *testing.T) {
	html := page(t, "create table few (id int)", "explain (format html) select * from few where id = 1")
	if expect(t, html, "Seq Scan on few", `\(id = 1\)`, "estimated 1"); strings.Contains(html, "Own time") || strings.Contains(html, "never executed") {
		t.Errorf("figures of a run in\n%s", html)
	}
}
