package standby

import (
	"fmt"
	"testing"
)

func TestABackupHasOnlyWhatWasReplayed(t *testing.T) {
	p := primary(t)
	p.run("CREATE TABLE n (n int)")
	s := p.newStandby()
	p.await("SELECT state FROM pg_stat_replication", "streaming")
	p.run("INSERT INTO n VALUES (1)")
	s.catchUp(p)
	s.configure("recovery_min_apply_delay", "1h")
	p.run("DELETE FROM n")
	s.awaitReplayWait("RecoveryApplyDelay")
	s.await(fmt.Sprintf("SELECT pg_last_wal_receive_lsn() >= '%s'", p.flush()), "t")
	s.backUp(true).start().want("TABLE n", "1")
	s.backUp(true).startAfter(p).agrees(p, "TABLE n")
}
