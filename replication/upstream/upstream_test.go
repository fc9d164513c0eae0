package upstream

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

func TestBothFormsOfConnectionString(t *testing.T) {
	for text, want := range map[string]string{
		` host = a  password='it\'s so' dbname=x\ y`:       `dbname='x y' host=a password=********`,
		"postgres://u:p%40@a:1,[::1]:2/d?sslmode=disable":  "dbname=d host=a,::1 password=******** port=1,2 sslmode=disable user=u",
		"postgresql://%2Ftmp/?application_name=x&ssl=true": "application_name=x host=/tmp sslmode=require",
	} {
		if info, err := ParseConnInfo(text); err != nil || info.Redacted() != want {
			t.Errorf("%s: got %s, %v", text, info.Redacted(), err)
		}
	}
}

func TestErrorsQuoteNoPassword(t *testing.T) {
	for _, text := range []string{
		"password=top secret", "password=top secret=1", "password='secret", "postgres://u:secret%zz@h", "postgre://u:secret@h",
		"postgre://u:secret@h?a=b", "password=secret port=x", "host=a password=secret sslmode=x",
	} {
		if _, err := (Config{ConnInfo: text}).forPgconn(); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestUntrustedStringsGetNothingFromTheHost(t *testing.T) {
	for _, name := range []string{"PGPASSWORD", "PGUSER", "PGHOST", "PGDATABASE", "PGOPTIONS", "PGSSLKEY", "PGSSLCERT", "PGAPPNAME"} {
		t.Setenv(name, "hosts-own")
	}
	config, err := Config{ConnInfo: "password=given", Untrusted: true}.forPgconn()
	if err != nil {
		t.Fatal(err)
	}
	if config.Password != "given" || config.User != "postgres" || config.Host != "localhost" || config.Database != "" ||
		config.SSLCertMode != "disable" || config.RequireAuth != "password,md5,scram-sha-256" || len(config.RuntimeParams) != 1 {
		t.Errorf("got %+v", config)
	}
	for text, code := range map[string]pgerr.Code{
		"host=a": "2F003", "password=a require_auth=none": "2F003",
		"password=a passfile=f": pgerr.InsufficientPrivilege, "password=a service=s": pgerr.InsufficientPrivilege, "password=a sslkey=k": pgerr.InsufficientPrivilege,
	} {
		if _, err := (Config{ConnInfo: text, Untrusted: true}).forPgconn(); !pgerr.Is(err, code) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzConnInfo(f *testing.F) {
	f.Add(`host=a password='b\' c'`)
	f.Add("postgres://u:p@a:1,b/d?port=3")
	f.Fuzz(func(t *testing.T, text string) {
		if info, err := ParseConnInfo(text); err == nil {
			if again, err := ParseConnInfo(info.text()); err != nil || !maps.Equal(again, info) {
				t.Errorf("%q reads back as %q, %v", info, again, err)
			}
		}
	})
}

func FuzzFrames(f *testing.F) {
	f.Add([]byte("D\x00\x00\x00\x0b\x00\x01\x00\x00\x00\x01xE\x00\x00\x00\x0cC42601\x00\x00Z\x00\x00\x00\x05I"))
	f.Add([]byte("d\x3f\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c := &Conn{frames: frameReader{source: bytes.NewReader(data)}}
		_, _, _ = c.result(t.Context(), 'W')
		if cap(c.frames.unread) > max(bufferSize, 4*len(data)) {
			t.Errorf("%d bytes took a buffer of %d", len(data), cap(c.frames.unread))
		}
	})
}
