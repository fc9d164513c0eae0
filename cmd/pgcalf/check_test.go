package main

import (
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/storage/wire"
)

func must(t *testing.T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// openSample returns an open database whose last commit is only in the log.
func openSample(t *testing.T) (db *pgcalf.DB, dir string) {
	dir = t.TempDir()
	db, err := pgcalf.Open(dir, pgcalf.Logger(nil))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	for _, sql := range []string{"create table calf (id int primary key, name text)", "insert into calf values (1, 'Clarabelle')", "checkpoint", "create database other"} {
		_, err := db.SQL().Exec(sql)
		must(t, err)
	}
	return db, dir
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(name) // a directory has none
		files[name] = string(data)
		return err
	}))
	return files
}

// wantCheck also makes sure that the directory stays as it was.
func wantCheck(t *testing.T, dir string, status int, pattern string) {
	t.Helper()
	before := contents(t, dir)
	var output strings.Builder
	if got := run(t.Context(), []string{"check", dir}, &output, &output); got != status || !regexp.MustCompile(pattern).MatchString(output.String()) {
		t.Errorf("status %d, output %q", got, output.String())
	}
	if !maps.Equal(contents(t, dir), before) {
		t.Error("the directory has changed")
	}
}

func edit(t *testing.T, name string, f func(data []byte)) {
	data, err := os.ReadFile(name)
	must(t, err)
	f(data)
	must(t, os.WriteFile(name, data, 0o600))
}

func TestCheckRecoversWithoutWriting(t *testing.T) {
	_, dir := openSample(t)
	wantCheck(t, dir, 1, "another instance of pgcalf.* is using it")
	crashed := t.TempDir()
	must(t, os.CopyFS(crashed, os.DirFS(dir)))
	wantCheck(t, crashed, 0, "^databases: 2, tables: 1, indexes: 1, problems: 0\n$")
}

func TestCheckNamesTheRelationAndTheFile(t *testing.T) {
	db, dir := openSample(t)
	must(t, db.Close())
	edit(t, dir+"/pgcalf.data", func(data []byte) { data[strings.Index(string(data), "Clarabelle")] ^= 1 })
	wantCheck(t, dir, 1, `block 0 of relation "calf" of database "postgres": file ".*pgcalf.data".*XX001.*\n.*problems: 1\n`)
}

func TestNewerFormatIsRefused(t *testing.T) {
	db, dir := openSample(t)
	must(t, db.Close())
	edit(t, dir+"/pgcalf.manifest", func(data []byte) {
		data[len("pgcalf manifest\n")]++
		binary.LittleEndian.PutUint32(data[len(data)-4:], wire.Checksum(0, data[:len(data)-4]))
	})
	wantCheck(t, dir, 1, `55000.*\nDETAIL:  It uses format \d+; this build reads up to \d+.\nHINT:  Open it with a newer pgcalf.`)
}
