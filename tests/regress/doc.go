// Package regress is the regression suite: SQL scripts that run through a real client, each in a
// new database, beside the transcripts that they must produce.
//
//	testdata/NAME.sql        NAME.out is recorded from PostgreSQL 16, never from pgcalf
//	testdata/own/NAME.sql    features that PostgreSQL lacks; NAME.out is written by pgcalf
//	testdata/plans/NAME.sql  golden plans; NAME.out is written by pgcalf
//
// Scripts other than plans run twice, the second time with parallel plans forced, and must say the
// same both times.
//
//	go test ./tests/regress -run 'Scripts/NAME$'
//	go test ./tests/regress -run 'Scripts/NAME$' -record postgres://postgres@127.0.0.1:5432/postgres
//	go test ./tests/regress -run Scripts -verify URL   # does PostgreSQL still agree?
//	go test ./tests/regress -run 'Own|Plans' -rewrite  # then read the diff
//
// In a script, a statement ends at a semicolon that ends its line, and goes out as one simple
// query. The data of COPY FROM STDIN follows it, up to a line that is only \. as in psql. A comment
// "-- unordered" on the line before a statement, or after its semicolon, has its rows sorted.
//
// A transcript repeats each statement and then gives its notices, columns, rows and command tag,
// or its SQLSTATE and message. A value is quoted if it is empty, ends in a space or spells NULL.
//
// This package is internal to pgcalf; its API may change.
package regress
