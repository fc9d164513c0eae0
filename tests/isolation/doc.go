// Package isolation tests transactions against each other: scripted interleavings must end as they
// do in PostgreSQL 16, and random ones must keep their invariants.
//
// A file in testdata holds schedules:
//
//	setup create table jar (id int)       before each schedule of the file or, below a schedule line, before that one
//	schedule lost-update rc rr ser        one case per level; a plain "begin" gets the level
//	victim 40001 a b                      where PostgreSQL aborts one of these clients, any one of them will do
//	a: update jar set id = 2 => UPDATE 1  client, statement, outcome: rows, a command tag, ERROR and SQLSTATE, or "blocks"
//	b& delete from jar                    sent without waiting, for example to close a deadlock
//	b: ...                                the outcome of b's blocked statement; one line per level where they differ
//
// Write the steps without outcomes, have PostgreSQL fill them in, and read the diff:
//
//	go test ./tests/isolation -run Schedules/FILE -record postgres://postgres@127.0.0.1:5432/postgres
//
// Against pgcalf the schedules run on a fake clock, so waiting takes no time and "blocks" is exact.
package isolation
