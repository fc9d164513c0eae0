package server

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/toast"
)

func newServer(t testing.TB) *Server {
	logger := slog.New(slog.DiscardHandler)
	instance, err := session.Open(session.Config{Settings: settings.Defaults(), Logger: logger, Codecs: toast.NewRegistry()})
	if err != nil {
		t.Fatal(err)
	}
	s := New(instance, logger)
	t.Cleanup(func() {
		if s.Close(); instance.Close() != nil {
			t.Error("the instance did not close")
		}
	})
	return s
}

// raw is bytes with no terminator.
type raw string

// sized lays fields out behind their length: an int has four bytes, and a string ends in a NUL.
func sized(fields ...any) []byte {
	b := make([]byte, 4)
	for _, field := range fields {
		switch f := field.(type) {
		case string:
			b = append(append(b, f...), 0)
		case raw:
			b = append(b, f...)
		case int16:
			b = binary.BigEndian.AppendUint16(b, uint16(f))
		case int:
			b = binary.BigEndian.AppendUint32(b, uint32(f))
		}
	}
	binary.BigEndian.PutUint32(b, uint32(len(b)))
	return b
}

func frame(kind byte, fields ...any) []byte { return append([]byte{kind}, sized(fields...)...) }

const none, one = int16(0), int16(1)

var syncFrame = frame('S')

func query(sql string) []byte                 { return frame('Q', sql) }
func parse(name, sql string) []byte           { return frame('P', name, sql, none) }
func bind(portal, statement string) []byte    { return frame('B', portal, statement, none, none, none) }
func execute(portal string, limit int) []byte { return frame('E', portal, limit) }
func oneShot(sql string) []byte               { return slices.Concat(parse("", sql), bind("", ""), execute("", 0)) }

type client struct {
	net.Conn
	t        testing.TB
	in       *bufio.Reader
	key      raw
	settings map[string]string
}

func dial(t testing.TB, s *Server) *client {
	socket, err := s.Dial()
	if err != nil || socket.SetDeadline(time.Now().Add(20*time.Second)) != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return &client{Conn: socket, t: t, in: bufio.NewReader(socket), settings: map[string]string{}}
}

func connect(t testing.TB, s *Server) *client {
	c := dial(t, s)
	c.expect("R K Z:I", sized(3<<16, "user", "postgres", ""))
	return c
}

// receive sums up the next message as its type and what matters of its body.
func (c *client) receive() string {
	header := make([]byte, 5)
	if _, err := io.ReadFull(c.in, header); err != nil {
		return "EOF"
	}
	data := make([]byte, binary.BigEndian.Uint32(header[1:])-4)
	if _, err := io.ReadFull(c.in, data); err != nil {
		return "EOF"
	}
	kind, body := string(header[:1]), string(data)
	switch kind {
	case "S":
		pair := strings.Split(body, "\x00")
		c.settings[pair[0]] = pair[1]
		return c.receive()
	case "A":
		return "A:" + strings.Replace(strings.TrimSuffix(body[4:], "\x00"), "\x00", "=", 1)
	case "K":
		c.key = raw(body)
	case "Z", "C", "d":
		return kind + ":" + strings.ReplaceAll(strings.TrimRight(body, "\x00\n"), " ", "_")
	case "D":
		return kind + ":" + strings.Trim(fmt.Sprintf("%q", body[min(6, len(body)):]), `"`)
	case "E", "N":
		for _, field := range strings.Split(body, "\x00") {
			if strings.HasPrefix(field, "C") || strings.HasPrefix(field, "P") {
				kind += ":" + field[1:]
			}
		}
	}
	return kind
}

// expect sends messages and checks as many replies as want has words.
func (c *client) expect(want string, messages ...[]byte) {
	c.t.Helper()
	if _, err := c.Write(slices.Concat(messages...)); err != nil && len(messages) > 0 {
		c.t.Fatal(err)
	}
	var got []string
	for _, word := range strings.Fields(want) {
		if got = append(got, c.receive()); got[len(got)-1] != word {
			c.t.Fatalf("after %q\n got %s\nwant %s", messages, strings.Join(got, " "), want)
		}
	}
}

func TestStartup(t *testing.T) {
	s := newServer(t)
	c := dial(t, s)
	for _, request := range []int{gssRequest, sslRequest} {
		c.expect("", sized(request))
		if answer, err := c.in.ReadByte(); answer != 'N' {
			t.Fatalf("got %q, %v", answer, err)
		}
	}
	c.expect("v R K Z:I", sized(3<<16|2, "user", "postgres", "_pq_.x", "1", "options", `-c work_mem=8MB --application-name=a\ b`, ""))
	c.expect("T D:8MB C:SHOW Z:I", query("show work_mem"))
	if c.settings["application_name"] != "a b" || c.settings["server_encoding"] != "UTF8" {
		t.Errorf("got settings %v", c.settings)
	}

	dial(t, s).expect("E:0A000 EOF", sized(4<<16, "user", "postgres", ""))
	dial(t, s).expect("E:28000 EOF", sized(3<<16, ""))
	dial(t, s).expect("E:08P01 EOF", sized(3<<16, "user", raw("postgres")))
	dial(t, s).expect("R E:3D000 EOF", sized(3<<16, "user", "postgres", "database", "other", ""))
	dial(t, s).expect("R E:22023 EOF", sized(3<<16, "user", "postgres", "work_mem", "lots", ""))
}

func TestSimpleQuery(t *testing.T) {
	c := connect(t, newServer(t))
	c.expect("I Z:I", query(" ; "))
	c.expect("T D:1 C:SELECT_1 T D: C:SELECT_1 Z:I", query("select 1; select"))
	c.expect("E:42703:13 Z:I", query("select 'é', nope"))
	c.expect("C:CREATE_TABLE E:22012 Z:I", query("create table t (a int); select 1/0"))
	c.expect("C:CREATE_TABLE C:BEGIN Z:T", query("create table t (a int); begin"))
	c.expect("E:42601:1 Z:E E:25P02 Z:E C:ROLLBACK Z:I", query("oops"), query("select 1"), query("commit"))
	c.expect("E:42P01:7 Z:I N:25P01 C:COMMIT Z:I", query("table t"), query("commit"))
}

func TestSettingChangesAreReported(t *testing.T) {
	c := connect(t, newServer(t))
	for _, step := range [][3]string{
		{"begin; set local timezone = 'Asia/Tokyo'", "C:BEGIN C:SET Z:T", "Asia/Tokyo"},
		{"commit", "C:COMMIT Z:I", "UTC"},
	} {
		if c.expect(step[1], query(step[0])); c.settings["TimeZone"] != step[2] {
			t.Errorf("after %q the client has TimeZone %q", step[0], c.settings["TimeZone"])
		}
	}
}

func TestExtendedQuery(t *testing.T) {
	c := connect(t, newServer(t))
	c.expect("1 t T", parse("s", "select $1::int + 1"), frame('D', raw("S"), "s"), frame('H'))
	c.expect(`2 D:\x00\x00\x00* C:SELECT_1 Z:I`, frame('B', "", "s", none, one, 2, raw("41"), one, one), execute("", 0), syncFrame)
	c.expect("2 D:8 C:SELECT_1 Z:I", frame('B', "", "s", one, one, one, 4, 7, none), execute("", 0), syncFrame)
	c.expect("E:42P05 Z:I 3 1 Z:I", parse("s", ""), syncFrame, frame('C', raw("S"), "s"), parse("s", ""), syncFrame)
	c.expect("2 n I Z:I", bind("", "s"), frame('D', raw("P"), ""), execute("", 0), syncFrame)
	c.expect("C:DEALLOCATE Z:I E:26000 Z:I", query("deallocate s"), bind("", "s"), syncFrame)
	c.expect("1 C:DISCARD_ALL Z:I E:26000 Z:I", parse("s", ""), query("discard all"), bind("", "s"), syncFrame)
}

func TestAnErrorUndoesAndSkipsThePipelineUpToSync(t *testing.T) {
	c := connect(t, newServer(t))
	c.expect("C:CREATE_TABLE Z:I", query("create table t (a int primary key)"))
	insert := oneShot("insert into t values (1)")
	c.expect("1 2 C:INSERT_0_1 1 2 E:23505 Z:I 1 2 C:INSERT_0_1 Z:I", insert, insert, insert, syncFrame, insert, syncFrame)
}

func TestPortalsAreSuspendedAndKeepTheirSnapshot(t *testing.T) {
	c := connect(t, newServer(t))
	c.expect("C:SELECT_3 Z:I C:BEGIN Z:T", query("create table t as select generate_series(1, 3) a"), query("begin"))
	c.expect("1 2 D:1 D:2 s Z:T", parse("", "table t"), bind("p", ""), execute("p", 2), syncFrame)
	c.expect("C:DELETE_3 Z:T", query("delete from t"))
	c.expect("D:3 C:SELECT_1 C:SELECT_0 Z:T", execute("p", 2), execute("p", 2), syncFrame)
	c.expect("C:COMMIT Z:I E:34000 Z:I", query("commit"), execute("p", 0), syncFrame)
}

func TestMalformedMessages(t *testing.T) {
	s := newServer(t)
	c := connect(t, s)
	c.expect("E:08P01 Z:I", frame('Q', raw("select 1")))
	c.expect("1 Z:I", parse("s", "select $1::int"), syncFrame)
	for _, bad := range [][]byte{
		frame('P'), frame('P', "", "select 1", one), frame('D', raw("X"), ""), frame('C', raw("X"), ""), frame('E', "", 0, 0),
		bind("", "s"), frame('B', "", "s", none, one, -2, none), frame('B', "", "s", none, one, 1<<30, none),
		frame('B', "", "s", one, one, one, 1, raw("1"), none),
	} {
		c.expect("E:08P01 Z:I", bad, execute("", 0), syncFrame)
	}
	connect(t, s).expect("E:08P01 EOF", frame('?'))
	connect(t, s).expect("E:08P01 EOF", []byte("Q\x7f\xff\xff\xff"))
}

func TestCopy(t *testing.T) {
	c := connect(t, newServer(t))
	copyIn := query("copy t from stdin")
	c.expect("C:CREATE_TABLE Z:I G", query("create table t (a int)"), copyIn)
	c.expect("C:COPY_2 Z:I", frame('d', raw("1\n2")), frame('H'), frame('d'), frame('d', raw("3\n")), frame('c'))
	c.expect("G E:57014 Z:I", copyIn, frame('d', raw("4\n")), frame('f', "no"))
	c.expect("G E:22P02 Z:I", copyIn, frame('d', raw("x\n")), frame('d', raw("5\n")), frame('c'))
	c.expect("1 2 G C:COPY_0 Z:I", oneShot("copy t from stdin"), syncFrame, frame('c'), syncFrame)
	c.expect("H d:a d:1 d:23 c C:COPY_2 Z:I", query("copy t to stdout (format csv, header)"))
}

func TestAClientThatVanishesRollsBack(t *testing.T) {
	s := newServer(t)
	stays := connect(t, s)
	stays.expect("C:CREATE_TABLE Z:I", query("create table t (a int primary key)"))
	for replies, last := range map[string][]byte{
		"":      nil,
		"G":     append(query("copy t from stdin"), frame('d', raw("2\n"))[:6]...),
		"T D:1": query("select 1 from generate_series(1, 10000) a, generate_series(1, 10000) b"),
	} {
		leaves := connect(t, s)
		leaves.expect("C:BEGIN C:INSERT_0_1 Z:T "+replies, query("begin; insert into t values (1)"), last)
		leaves.Close()
		stays.expect("C:INSERT_0_1 C:DELETE_1 Z:I", query("insert into t values (1); delete from t"))
	}
}

func TestCancelNeedsTheKeyAndARunningStatement(t *testing.T) {
	s := newServer(t)
	c := connect(t, s)
	cancel := func(key raw) { dial(t, s).expect("EOF", sized(cancelRequest, key)) }
	cancel(c.key)
	c.expect("C:CREATE_TABLE Z:I G", query("create table t (a int)"), query("copy t from stdin"))
	cancel(c.key[:7] + raw([]byte{^c.key[7]}))
	c.expect("C:COPY_1 Z:I G", frame('d', raw("1\n")), frame('c'), query("copy t from stdin"))
	cancel(c.key)
	c.expect("E:57014 Z:I C:DELETE_1 Z:I", frame('d', raw("1\n")), frame('c'), query("delete from t"))
}

func TestCloseTellsIdleAndBusyClients(t *testing.T) {
	s := newServer(t)
	idle, busy := connect(t, s), connect(t, s)
	busy.expect("C:CREATE_TABLE Z:I G", query("create table t (a int)"), query("copy t from stdin"))
	s.Close()
	for _, c := range []*client{idle, busy} {
		if got := c.receive() + " " + c.receive(); got != "E:57P01 EOF" {
			t.Errorf("got %s", got)
		}
	}
}

func FuzzMessages(f *testing.F) {
	f.Add(slices.Concat(parse("", "select $1::int"), frame('B', "", "", none, one, 1, raw("4"), none),
		frame('D', raw("P"), ""), execute("", 1), syncFrame, query("select 1")))
	f.Fuzz(func(t *testing.T, messages []byte) {
		c := connect(t, newServer(t))
		c.expect("C:SET Z:I", query("set statement_timeout = 100"))
		if c.expect("", messages, frame('X')); c.SetReadDeadline(time.Now().Add(200*time.Millisecond)) != nil {
			t.Fatal("no deadline")
		}
		for reply := ""; reply != "EOF"; {
			if reply = c.receive(); reply == "E:XX000" {
				t.Fatalf("%q is an internal error", messages)
			}
		}
	})
}
