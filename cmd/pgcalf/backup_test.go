package main

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

func TestBackup(t *testing.T) {
	db, dir := openSample(t)
	for _, sql := range []string{"create tablespace barn location '" + t.TempDir() + "'", "alter table calf set tablespace barn"} {
		_, err := db.SQL().Exec(sql)
		must(t, err)
	}
	url, err := db.Listen("127.0.0.1:0")
	must(t, err)
	backUp := func(source string, status int, want string) string {
		t.Helper()
		var output strings.Builder
		copied := filepath.Join(t.TempDir(), "copy")
		if got := run(t.Context(), []string{"backup", "--progress", source, copied}, &output, &output); got != status || !strings.Contains(output.String(), want) {
			t.Fatalf("status %d, output %q", got, output.String())
		}
		return copied
	}
	const sound = "databases: 2, tables: 1, indexes: 1, problems: 0"
	online := backUp(url, 0, "100%")
	wantCheck(t, online, 0, sound)
	wantCheck(t, backUp(online, 0, ", verified"), 0, sound)
	backUp("host=127.0.0.1 user=postgres port="+url[strings.LastIndex(url, ":")+1:strings.LastIndex(url, "/")], 0, ", verified")
	backUp(dir, 1, "is in use")
	backUp(t.TempDir(), 1, "is not a data directory")
	must(t, db.Close())
	before := contents(t, dir)
	if wantCheck(t, backUp(dir, 0, ", verified"), 0, sound); !maps.Equal(contents(t, dir), before) {
		t.Error("the directory has changed")
	}
	wantCheck(t, dir, 0, sound)
}
