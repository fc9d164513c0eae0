package main

import (
	"fmt"
	"strings"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	. "github.com/pgcalf/pgcalf/tests/clients/check"
)

// A follower reads a slot with pglogrepl.
type follower struct {
	*T
	conn     *pgconn.PgConn
	inStream bool
	names    map[uint32]string
	end      pglogrepl.LSN // of the last transaction
}

func replicationConn(t *T) *pgconn.PgConn {
	config := Must(pgconn.ParseConfig(t.URL))
	config.RuntimeParams["replication"] = "database"
	config.RuntimeParams["logical_decoding_work_mem"] = "64kB"
	return Must(pgconn.ConnectConfig(t, config))
}

func follow(t *T, options ...string) *follower {
	f := &follower{T: t, conn: replicationConn(t), names: map[uint32]string{}}
	OK(pglogrepl.StartReplication(t, f.conn, "cdc", 0, pglogrepl.StartReplicationOptions{PluginArgs: append(options, "proto_version '2'")}))
	return f
}

func (f *follower) stop() {
	OK(f.conn.Close(f))
	f.Until("the slot is free", func() bool { return f.Exec("SELECT active FROM pg_replication_slots") == "f" })
}

func (f *follower) next() pglogrepl.Message {
	for {
		switch m := Must(f.conn.ReceiveMessage(f)).(type) {
		case *pgproto3.ErrorResponse:
			Fail("%s", m.Message)
		case *pgproto3.CopyData:
			if m.Data[0] == pglogrepl.XLogDataByteID {
				return Must(pglogrepl.ParseV2(Must(pglogrepl.ParseXLogData(m.Data[1:])).WALData, f.inStream))
			}
			Must(pglogrepl.ParsePrimaryKeepaliveMessage(m.Data[1:]))
		}
	}
}

func tupleText(tuple *pglogrepl.TupleData) string {
	if tuple == nil {
		return "-"
	}
	var values []string
	for _, v := range tuple.Columns {
		values = append(values, fmt.Sprintf("%c%+q", v.DataType, v.Data))
	}
	return strings.ReplaceAll(strings.Join(values, ","), `"`, "")
}

// transaction returns a line for each change up to the next commit.
func (f *follower) transaction() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for {
		switch m := f.next().(type) {
		case *pglogrepl.RelationMessageV2:
			var columns []string
			for _, c := range m.Columns {
				columns = append(columns, c.Name+strings.Repeat("*", int(c.Flags)))
			}
			f.names[m.RelationID] = fmt.Sprintf("%s(%s)", m.RelationName, strings.Join(columns, ","))
		case *pglogrepl.TypeMessageV2:
			add("type %s.%s", m.Namespace, m.Name)
		case *pglogrepl.InsertMessageV2:
			add("insert %s %s", f.names[m.RelationID], tupleText(m.Tuple))
		case *pglogrepl.UpdateMessageV2:
			add("update %s %s %s", f.names[m.RelationID], tupleText(m.OldTuple), tupleText(m.NewTuple))
		case *pglogrepl.DeleteMessageV2:
			add("delete %s %c %s", f.names[m.RelationID], m.OldTupleType, tupleText(m.OldTuple))
		case *pglogrepl.TruncateMessageV2:
			add("truncate %s of %d, options %d", f.names[m.RelationIDs[0]], m.RelationNum, m.Option)
		case *pglogrepl.LogicalDecodingMessageV2:
			add("message %s %s %t", m.Prefix, m.Content, m.Transactional)
		case *pglogrepl.StreamStartMessageV2:
			f.inStream = true
		case *pglogrepl.StreamStopMessageV2:
			f.inStream = false
		case *pglogrepl.StreamCommitMessageV2:
			return append(lines, "streamed")
		case *pglogrepl.CommitMessage:
			f.end = m.TransactionEndLSN
			return lines
		}
	}
}

func (f *follower) expect(sql string, lines ...string) {
	f.Exec(sql)
	SameText(strings.Join(f.transaction(), "\n"), strings.Join(lines, "\n"))
}

func pglogreplSteps(p *Plan) {
	step := func(name, setUp string, options []string, run func(*follower)) {
		p.Fresh(name, func(t *T) {
			t.Exec("CREATE TABLE calf (id int PRIMARY KEY, name text); CREATE TABLE other (n int);" + setUp)
			conn := replicationConn(t)
			system := Must(pglogrepl.IdentifySystem(t, conn))
			made := Must(pglogrepl.CreateReplicationSlot(t, conn, "cdc", "pgoutput", pglogrepl.CreateReplicationSlotOptions{}))
			Equal(Must(pglogrepl.ParseLSN(made.ConsistentPoint)) >= system.XLogPos, true)
			f := follow(t, options...)
			run(f)
			f.stop()
			OK(pglogrepl.DropReplicationSlot(t, conn, "cdc", pglogrepl.DropReplicationSlotOptions{}))
			OK(conn.Close(t))
		})
	}
	const calves, named = "CREATE PUBLICATION p FOR TABLE calf", "publication_names 'p'"

	step("changes, and nothing for other tables", calves, []string{named, "messages 'true'"}, func(f *follower) {
		f.Exec("INSERT INTO other VALUES (1)")
		f.expect("INSERT INTO calf VALUES (1, 'Daisy'), (2, NULL)", "insert calf(id*,name) t1,tDaisy", "insert calf(id*,name) t2,n")
		f.expect("UPDATE calf SET name = '' WHERE id = 2; UPDATE calf SET id = 3 WHERE id = 1; DELETE FROM calf WHERE id = 2",
			"update calf(id*,name) - t2,t", "update calf(id*,name) t1,n t3,tDaisy", "delete calf(id*,name) K t2,n")
		f.Exec("CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN age AS int; ALTER TABLE calf ADD m mood, ADD a age, REPLICA IDENTITY FULL")
		f.expect("DELETE FROM calf", "type public.mood", "type .int4", "delete calf(id*,name*,m*,a*) O t3,tDaisy,n,n")
		f.expect("SELECT pg_logical_emit_message(true, 'note', 'moo')", "message note moo true")
	})

	step("binary values and TRUNCATE", calves, []string{named, "binary 'true'"}, func(f *follower) {
		f.expect("INSERT INTO calf VALUES (258, 'Dot')", `insert calf(id*,name) b\x00\x00\x01\x02,bDot`)
		f.expect("TRUNCATE other, calf RESTART IDENTITY", "truncate calf(id*,name) of 1, options 2")
	})

	step("unconfirmed transactions come again", calves, []string{named}, func(f *follower) {
		f.expect("INSERT INTO calf VALUES (1)", "insert calf(id*,name) t1,n")
		OK(pglogrepl.SendStandbyStatusUpdate(f, f.conn, pglogrepl.StandbyStatusUpdate{WALWritePosition: f.end}))
		f.Until("it is confirmed", func() bool {
			return f.Exec("SELECT confirmed_flush_lsn FROM pg_replication_slots") == f.end.String()
		})
		f.expect("INSERT INTO calf VALUES (2)", "insert calf(id*,name) t2,n")
		f.stop()
		*f = *follow(f.T, named)
		f.expect("SELECT", "insert calf(id*,name) t2,n")
	})

	step("a large transaction is streamed", calves, []string{named, "streaming 'true'"}, func(f *follower) {
		f.Exec("INSERT INTO calf SELECT n, repeat('x', 50) FROM generate_series(1, 9000) n")
		lines := f.transaction()
		Equal([]any{len(lines), lines[len(lines)-1]}, []any{9001, "streamed"})
	})

	step("filters of two publications, with large values", `ALTER TABLE calf ALTER name SET STORAGE external, ADD secret int;
		CREATE PUBLICATION p FOR TABLE calf (id, name) WHERE (id > 10);
		CREATE PUBLICATION q FOR TABLE calf (id, name) WHERE (id = 5) WITH (publish = 'insert');
		INSERT INTO calf VALUES (20, repeat('x', 9000))`, []string{"publication_names 'p,q'"}, func(f *follower) {
		f.expect("INSERT INTO calf VALUES (1, 'a'), (5, 'b'), (11, 'c')", "insert calf(id*,name) t5,tb", "insert calf(id*,name) t11,tc")
		f.expect("UPDATE calf SET id = 12 WHERE id = 1; UPDATE calf SET id = 2 WHERE id = 11; UPDATE calf SET secret = 1 WHERE id IN (5, 20)",
			"insert calf(id*,name) t12,ta", "delete calf(id*,name) K t11,n", "update calf(id*,name) - t20,u")
	})

	step("partitions go as their root", `CREATE TABLE herd (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
		CREATE TABLE low (name text, id int NOT NULL); ALTER TABLE herd ATTACH PARTITION low FOR VALUES FROM (0) TO (10);
		CREATE TABLE high PARTITION OF herd DEFAULT;
		CREATE PUBLICATION p FOR TABLE herd WHERE (id <> 2) WITH (publish_via_partition_root); CREATE PUBLICATION q FOR TABLE low`,
		[]string{"publication_names 'p,q'"}, func(f *follower) {
			f.expect("INSERT INTO herd VALUES (1, 'a'), (2, 'b')", "insert herd(id*,name) t1,ta")
			f.expect("UPDATE herd SET id = 11 WHERE id = 1", "delete herd(id*,name) K t1,n", "insert herd(id*,name) t11,ta")
			f.Exec("TRUNCATE low")
			f.expect("TRUNCATE herd", "truncate herd(id*,name) of 1, options 0")
		})
}
