package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestHangupReloads(t *testing.T) {
	dir := t.TempDir()
	command := exec.CommandContext(t.Context(), os.Args[0], "serve", "-D", dir, "-p", "0")
	command.Env = append(os.Environ(), asCommand+"=1")
	output, err := command.StdoutPipe()
	must(t, err)
	command.Stderr = command.Stdout
	must(t, command.Start())
	lines := bufio.NewScanner(output)
	await := func(text string) {
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) {
				return
			}
		}
		t.Fatalf("the server ended before it said %q", text)
	}
	await("postgres://")
	for line, logged := range map[string]string{"work_mem = 7MB": "name=work_mem value=7MB", "work_mem = lots": "line 1"} {
		must(t, os.WriteFile(dir+"/postgresql.conf", []byte(line), 0o600))
		must(t, command.Process.Signal(syscall.SIGHUP))
		await(logged)
	}
	must(t, command.Process.Signal(syscall.SIGTERM))
	must(t, command.Wait())
}

func TestCheckIgnoresTheConfiguration(t *testing.T) {
	db, dir := openSample(t)
	must(t, db.Close())
	must(t, os.WriteFile(dir+"/postgresql.conf", []byte("not a setting"), 0o600))
	wantCheck(t, dir, 0, "problems: 0\n$")
}
