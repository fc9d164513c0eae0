package protocol

import (
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Command is a replication command.
type Command interface {
	// Tag is the word with which it begins.
	Tag() string
}

// The commands.
type (
	IdentifySystem struct{}
	// Show has the parts of a setting's name.
	Show struct{ Name []string }
	// CreateSlot has its options in the new form, however they were written.
	CreateSlot struct {
		Name, Plugin       string
		Temporary, Logical bool
		Options            []Option
	}
	ReadSlot struct{ Name string }
	DropSlot struct {
		Name string
		Wait bool
	}
	TimelineHistory struct{ Timeline wal.Timeline }
	// StartPhysical need name no slot, and with Timeline 0 asks for the current one.
	StartPhysical struct {
		Slot     string
		From     wal.LSN
		Timeline wal.Timeline
	}
	StartLogical struct {
		Slot    string
		From    wal.LSN
		Options []Option
	}
	BaseBackup struct{ Options []Option }
)

func (*IdentifySystem) Tag() string  { return "IDENTIFY_SYSTEM" }
func (*Show) Tag() string            { return "SHOW" }
func (*CreateSlot) Tag() string      { return "CREATE_REPLICATION_SLOT" }
func (*ReadSlot) Tag() string        { return "READ_REPLICATION_SLOT" }
func (*DropSlot) Tag() string        { return "DROP_REPLICATION_SLOT" }
func (*TimelineHistory) Tag() string { return "TIMELINE_HISTORY" }
func (*StartPhysical) Tag() string   { return "START_REPLICATION" }
func (*StartLogical) Tag() string    { return "START_REPLICATION" }
func (*BaseBackup) Tag() string      { return "BASE_BACKUP" }

// Bool reads the option as a Boolean, which is true if it has no value.
func (o Option) Bool() (bool, error) {
	if o.Value == nil {
		return true, nil
	}
	switch strings.ToLower(*o.Value) {
	case "true", "on", "1":
		return true, nil
	case "false", "off", "0":
		return false, nil
	}
	return false, pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", o.Name)
}

// Text returns the option's value, which it must have.
func (o Option) Text() (string, error) {
	if o.Value == nil {
		return "", pgerr.New(pgerr.SyntaxError, "%s requires a parameter", o.Name)
	}
	return *o.Value, nil
}
