package settings

import (
	"maps"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Source is what gave a setting its value. Each overrides those before it.
type Source uint8

// The sources.
const (
	FromDefault Source = iota
	FromFile
	FromCommandLine
	FromGlobal // ALTER ROLE ALL SET
	FromDatabase
	FromUser
	FromDatabaseUser
	FromClient
	FromSession
)

// String is pg_settings.source.
func (s Source) String() string {
	return [...]string{"default", "configuration file", "command line", "global", "database", "user", "database user", "client", "session"}[s]
}

// Origin says where a value was given.
type Origin struct {
	Source Source
	File   string
	Line   int
}

// An assignment is a value in canonical form.
type assignment struct {
	value string
	Origin
}

// Origin returns where the setting got its value.
func (s *Setting) Origin(v *Values) Origin { return v.changed[strings.ToLower(s.Name)].Origin }

// NeedsRestart reports whether the setting is read only as the instance opens.
func (s *Setting) NeedsRestart() bool { return s.Context == AtStartup || s.Is(readOnce) }

// CheckStorable refuses the settings that no file, role or database can hold, since they are facts or belong to a transaction.
func (s *Setting) CheckStorable() error {
	if s.Context == Internal || strings.HasPrefix(s.Name, "transaction_") || s.Name == "seed" || s.Name == "session_authorization" {
		return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, s.Name)
	}
	return nil
}

// WithOrigin returns the values with another origin for one setting.
func (v *Values) WithOrigin(s *Setting, origin Origin) *Values {
	if s.Origin(v) == origin {
		return v
	}
	next := *v
	next.record(s.Name, assignment{s.Raw(v), origin})
	return &next
}

// Take returns the values with one setting as another Values has it.
func (v *Values) Take(s *Setting, from *Values) *Values {
	wanted := assignment{s.Raw(from), s.Origin(from)}
	if wanted == (assignment{s.Raw(v), s.Origin(v)}) && !s.Is(custom) {
		return v
	}
	next := *v
	_, _ = s.assign(&next, wanted.value) // It has been checked.
	next.record(s.Name, wanted)
	next.planKey = next.encodePlanKey()
	return &next
}

// Follow returns a session's values after a reload has given the instance new ones. What was set
// for its role, its database or itself stays.
func (v *Values) Follow(instance *Values) *Values {
	names := map[string]assignment{}
	maps.Copy(names, v.changed)
	maps.Copy(names, instance.changed)
	for name := range names {
		if s, err := Lookup(name); err == nil && s.Origin(v).Source <= FromFile && max(s.Origin(v).Source, s.Origin(instance).Source) == FromFile {
			v = v.Take(s, instance)
		}
	}
	return v
}
