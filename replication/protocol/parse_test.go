package protocol

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

var commands = map[string]Command{
	"  IDENTIFY_SYSTEM ;\n":                                           &IdentifySystem{},
	`SHOW Farm."Size"`:                                                &Show{[]string{"farm", "Size"}},
	"TIMELINE_HISTORY 12":                                             &TimelineHistory{12},
	"READ_REPLICATION_SLOT Barn":                                      &ReadSlot{"barn"},
	`DROP_REPLICATION_SLOT "a""b"`:                                    &DropSlot{Name: `a"b`},
	"DROP_REPLICATION_SLOT a WAIT":                                    &DropSlot{"a", true},
	"START_REPLICATION A1/b2":                                         &StartPhysical{From: 0xa1000000b2},
	"BASE_BACKUP":                                                     &BaseBackup{},
	"BASE_BACKUP (LABEL 'it''s', WAIT 0, Manifest YES, WAL)":          &BaseBackup{[]Option{{"label", new("it's")}, {"wait", new("0")}, {"manifest", new("yes")}, {"wal", nil}}},
	"START_REPLICATION SLOT face PHYSICAL 0/10 TIMELINE 3":            &StartPhysical{"face", 16, 3},
	`START_REPLICATION SLOT s LOGICAL 1/0 (a '1', "B-c")`:             &StartLogical{"s", 1 << 32, []Option{{"a", new("1")}, {"B-c", nil}}},
	"CREATE_REPLICATION_SLOT s TEMPORARY PHYSICAL RESERVE_WAL":        &CreateSlot{Name: "s", Temporary: true, Options: []Option{{"reserve_wal", nil}}},
	"CREATE_REPLICATION_SLOT s LOGICAL p USE_SNAPSHOT TWO_PHASE":      &CreateSlot{Name: "s", Plugin: "p", Logical: true, Options: []Option{{"snapshot", new("use")}, {"two_phase", nil}}},
	"CREATE_REPLICATION_SLOT s LOGICAL p (SNAPSHOT 'use', TWO_PHASE)": &CreateSlot{Name: "s", Plugin: "p", Logical: true, Options: []Option{{"snapshot", new("use")}, {"two_phase", nil}}},
	"": nil, "SELECT 'unfinished": nil, "identify_system": nil, "'": nil,
}

var mistakes = []string{
	"IDENTIFY_SYSTEM;;", "SHOW", "SHOW a.", "TIMELINE_HISTORY 0", "TIMELINE_HISTORY 4294967296", "START_REPLICATION", "START_REPLICATION 100000000/0",
	"START_REPLICATION LOGICAL 0/0", "START_REPLICATION SLOT s LOGICAL 0/0 ()", "START_REPLICATION SLOT s LOGICAL 0/0 (a 1)", "CREATE_REPLICATION_SLOT s",
	`DROP_REPLICATION_SLOT "s`, "BASE_BACKUP (a,)", "BASE_BACKUP (a" + strings.Repeat(",a", maxListLength) + ")",
}

func TestParse(t *testing.T) {
	for text, want := range commands {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for _, text := range mistakes {
		if _, err := Parse(text); !pgerr.Is(err, pgerr.SyntaxError) {
			t.Errorf("%.60s: got %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range commands {
		f.Add(text)
	}
	for _, text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		command, err := Parse(text)
		if err != nil && !pgerr.Is(err, pgerr.SyntaxError) || command != nil && !strings.HasPrefix(strings.TrimSpace(text), command.Tag()) {
			t.Errorf("got %+v, %v", command, err)
		}
		_, _ = ParseStatus([]byte(text))
		_, _ = ParseFeedback([]byte(text))
	})
}
