package server

import "testing"

func TestClientEncoding(t *testing.T) {
	c := dial(t, newServer(t))
	c.expect("R K Z:I", sized(3<<16, "user", "postgres", "client_encoding", "iso-8859-1", ""))
	if got := c.settings["client_encoding"]; got != "LATIN1" {
		t.Errorf("the encoding is reported as %s", got)
	}
	c.expect(`T D:\xe92 C:SELECT_1 Z:I`, query("select '\xe9' || octet_length('\xe9')"))
	c.expect("T E:22P05 Z:I", query("select chr(8364)"))
	c.expect("E:42703:13 Z:I", query("select '\xe9', nope"))
	c.expect("C:LISTEN C:NOTIFY A:\xe9=\xe8 Z:I", query("listen \xe9; notify \xe9, '\xe8'"))
	for _, format := range []int16{0, 1} {
		c.expect(`1 2 D:\xc9 C:SELECT_1 Z:I`, parse("", "select upper($1)"),
			frame('B', "", "", one, format, one, 1, raw("\xe9"), one, format), execute("", 0), syncFrame)
	}
	c.expect("H d:\xe9 c C:COPY_1 Z:I", query("copy (select chr(233)) to stdout"))
	inBinary := frame('B', "", "", none, none, one, one)
	c.expect(`1 2 D:\xe9 C:SELECT_1 Z:I`, parse("", `select '\xe9'::bytea`), inBinary, execute("", 0), syncFrame)
	c.expect("1 2 E:0A000 Z:I", parse("", "select array['a']"), inBinary, execute("", 0), syncFrame)

	// The second byte of this character is a backslash in ASCII.
	c.expect("C:SET Z:I T D:1 C:SELECT_1 Z:I", query("set client_encoding = sjis"), query("select length(E'\x95\x5c')"))
	c.expect("E:22P06:8 Z:I E:22021 Z:I", query(`select E'\''`), query("select '\x95'"))
}
