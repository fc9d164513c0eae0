package server

import "testing"

func TestNotificationsComeBetweenTransactions(t *testing.T) {
	s := newServer(t)
	listener, sender := connect(t, s), connect(t, s)
	listener.expect("C:LISTEN C:NOTIFY A:a=own Z:I", query("listen a; notify a, 'own'"))
	sender.expect("C:NOTIFY C:NOTIFY C:NOTIFY C:NOTIFY Z:I", query("notify a, '1'; notify b; notify a, '2'; notify a, '1'"))
	listener.expect("A:a=1 A:a=2")

	listener.expect("C:BEGIN Z:T", query("begin"))
	sender.expect("C:BEGIN C:NOTIFY C:ROLLBACK Z:I", query("begin; notify a, 'undone'; rollback"))
	sender.expect("C:BEGIN C:SAVEPOINT C:NOTIFY C:NOTIFY C:ROLLBACK C:NOTIFY C:COMMIT Z:I",
		query("begin; savepoint s; notify a, 'undone'; notify a, '3'; rollback to s; notify a, '3'; commit"))
	listener.expect("C:SAVEPOINT Z:T C:COMMIT A:a=3 Z:I", query("savepoint s"), query("commit"))

	listener.expect("C:BEGIN C:UNLISTEN Z:T", query("begin; unlisten a"))
	sender.expect("C:NOTIFY Z:I", query("notify a"))
	listener.expect("C:COMMIT Z:I", query("commit"))
}

func TestAListenerThatNeverReadsIsEvicted(t *testing.T) {
	s := newServer(t)
	listener, sender := connect(t, s), connect(t, s)
	listener.expect("C:LISTEN Z:I C:BEGIN Z:T", query("listen a"), query("begin"))
	flood := query("select count(pg_notify('a', repeat('x', 7900) || i)) from generate_series(1, 10000) i")
	sender.expect("T D:10000 C:SELECT_1 Z:I T D:t C:SELECT_1 Z:I", flood, query("select pg_notification_queue_usage() > 0.5"))
	sender.expect("T D:10000 C:SELECT_1 Z:I T D:0 C:SELECT_1 Z:I", flood, query("select pg_notification_queue_usage()"))
	listener.expect("E:54000 EOF")
}
