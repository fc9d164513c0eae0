package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// standby compares the rate at which a standby replays pgbench with that at which its primary
// commits it. They share the cores, so each is timed while the other has little to do.
func standby(b *bench) error {
	primaries, standbys, of := b.servers(), b.servers(), map[*server]*server{}
	for i, s := range primaries {
		of[s] = standbys[i]
		of[s].dir, of[s].logSuffix = s.dir+"-standby", "-standby"
		s.settings = append(s.settings, "wal_keep_size=8GB")
		s.broken = s.startWithStandby(of[s])
	}
	for _, syncCommit := range []string{"on", "off"} {
		b.measure(primaries, benchCase{name: "tpcb/synchronous_commit=" + syncCommit,
			metrics: []metric{
				{name: "commit", unit: "tps", higher: true}, {name: "replay", unit: "tps", group: "rate of replay", higher: true},
				{name: "replay over commit", unit: "x", higher: true},
			},
			run: func(s *server) (sample, error) { return s.replayBacklog(of[s], syncCommit) }})
	}
	return nil
}

func (s *server) startWithStandby(standby *server) error {
	if err := s.start(); err != nil {
		return err
	}
	if _, err := s.pgbenchInit(); err != nil {
		return err
	}
	s.stop()
	if out, err := exec.Command("cp", "-a", s.dir, standby.dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%s (%w)", out, err)
	}
	if err := errors.Join(os.WriteFile(filepath.Join(standby.dir, "standby.signal"), nil, 0o644), s.start()); err != nil {
		return err
	}
	standby.settings = append(standby.settings, fmt.Sprintf("primary_conninfo=host=127.0.0.1 port=%d user=postgres sslmode=disable", s.port))
	return standby.start()
}

// replayBacklog runs pgbench while the standby only receives, and then times its replay.
func (s *server) replayBacklog(standby *server, syncCommit string) (sample, error) {
	before, err := s.number("SELECT count(*) FROM pgbench_history")
	if err == nil {
		_, err = standby.exec("SELECT pg_wal_replay_pause()")
	}
	if err != nil {
		return sample{}, err
	}
	run, err := s.pgbench(s.b.timeout+time.Duration(s.b.seconds)*time.Second, syncCommit, append(clientArgs("prepared", 16), "-T", strconv.Itoa(s.b.seconds))...)
	if err == nil { // A synchronous commit flushes the others.
		_, err = s.exec("UPDATE pgbench_branches SET bbalance = bbalance")
	}
	end, errEnd := s.value("SELECT pg_current_wal_flush_lsn()")
	if err := errors.Join(err, errEnd); err != nil {
		return sample{}, err
	}
	if err := standby.await("SELECT pg_last_wal_receive_lsn() >= '"+end+"'", "t"); err != nil {
		return sample{}, err
	}
	begin := time.Now()
	if _, err := standby.exec("SELECT pg_wal_replay_resume()"); err != nil {
		return sample{}, err
	}
	if err := standby.await("SELECT pg_last_wal_replay_lsn() >= '"+end+"'", "t"); err != nil {
		return sample{}, err
	}
	replayed := run.transactions / time.Since(begin).Seconds()
	return values(run.tps, replayed, replayed/run.tps), standby.checkBooks(before+run.transactions, sumOfAccounts)
}
