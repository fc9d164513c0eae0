// Package settings declares every run-time setting once: its name, type, unit, range and default,
// and the field that it steers. Values are immutable once shared, so that workers read them without
// a lock and a rollback only has to restore a pointer.
//
// This package is internal to pgcalf; its API may change.
package settings

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/charset"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// The role and the database that a new instance has.
const (
	User     = "postgres"
	Database = "postgres"
)

// Values is the state of every setting. Sizes are in bytes.
type Values struct {
	Connections

	Users      Users
	SearchPath []string // with "$user" replaced

	Zone                *time.Location
	DateOrder           datetime.Order
	DateFormat          datetime.Format
	IntervalStyle       datetime.IntervalStyle
	ExtraFloatDigits    int
	Seed                float64
	ByteaOutput         string
	ClientMinMessages   string
	CheckFunctionBodies bool
	RowSecurity         bool
	PLpgSQL             PLpgSQL

	ClientEncoding            *charset.Charset
	StandardConformingStrings bool
	EscapeStringWarning       bool
	BackslashQuote            string

	SessionReplicationRole string
	CreateRoleSelfGrant    []string

	DefaultTransactionIsolation  string
	DefaultTransactionDeferrable bool
	DefaultTransactionReadOnly   bool
	StatementTimeout             time.Duration
	LockTimeout                  time.Duration
	DeadlockTimeout              time.Duration
	LogLockWaits                 bool
	IdleInTransactionTimeout     time.Duration
	IdleSessionTimeout           time.Duration

	InitialLocale           string
	Fsync                   bool
	SynchronousCommit       string
	DefaultToastCompression string

	MaxConnections          int
	SharedBuffers           int
	MaxWalSize              int
	MaxPreparedTransactions int
	CheckpointTimeout       time.Duration
	WorkMem                 int
	MaintenanceWorkMem      int

	Logging        Logging
	StatementStats StatementStats
	TextSearch     TextSearch

	Tablespaces    Tablespaces
	Replication    Replication
	Standby        Standby
	Archive        Archive
	RecoveryTarget RecoveryTarget

	VacuumCost VacuumCost
	Autovacuum Autovacuum

	MaxParallelWorkers            int
	MaxParallelWorkersPerGather   int
	MaxParallelMaintenanceWorkers int
	ParallelSetupCost             float64
	ParallelTupleCost             float64
	MinParallelTableScanSize      int
	MinParallelIndexScanSize      int
	ParallelLeaderParticipation   bool

	EnableSeqScan                bool
	EnableBitmapScan             bool
	EnableIndexScan              bool
	EnableIndexOnlyScan          bool
	EnableMergeJoin              bool
	EnableMemoize                bool
	EnableIncrementalSort        bool
	EnableHashJoin               bool
	EnableNestLoop               bool
	EnableHashAgg                bool
	EnablePartitionPruning       bool
	EnableSort                   bool
	EnableGatherMerge            bool
	EnableParallelAppend         bool
	EnablePartitionwiseJoin      bool
	EnablePartitionwiseAggregate bool
	EnableParallelHash           bool
	ConstraintExclusion          string
	PlanCacheMode                string

	changed map[string]assignment // by lower-case name
	planKey string
}

// ActsAsReplica reports whether foreign keys and ordinary triggers are off.
func (v *Values) ActsAsReplica() bool { return v.SessionReplicationRole == "replica" }

// Defaults returns the built-in values.
func Defaults() *Values { return defaults() }

var defaults = sync.OnceValue(func() *Values {
	v := &Values{Users: Users{Session: UserOID, Chosen: UserOID, Current: UserOID, CurrentName: User}}
	for _, s := range declarations() {
		if _, err := s.assign(v, s.Default); err != nil {
			panic(err)
		}
	}
	return v
})

var byName = sync.OnceValue(func() map[string]*Setting {
	index := map[string]*Setting{}
	for _, s := range declarations() {
		index[strings.ToLower(s.Name)] = s
	}
	return index
})

// All yields the declared settings in the order of their names, as pg_settings lists them.
func All() iter.Seq[*Setting] { return slices.Values(inOrder()) }

var inOrder = sync.OnceValue(func() (list []*Setting) {
	for _, name := range slices.Sorted(maps.Keys(byName())) {
		list = append(list, byName()[name])
	}
	return list
})

// Lookup finds a setting, whatever the case of its name. Any dotted name is a custom setting of type string.
func Lookup(name string) (*Setting, error) {
	if s := byName()[strings.ToLower(name)]; s != nil {
		return s, nil
	}
	if !strings.Contains(name, ".") {
		return nil, errUnrecognized(name)
	}
	for part := range strings.SplitSeq(name, ".") {
		if !isSimpleIdentifier(part) {
			return nil, pgerr.New(pgerr.InvalidName, `invalid configuration parameter name "%s"`, name).
				WithDetail("Custom parameter names must be two or more simple identifiers separated by dots.")
		}
	}
	return text(name, "", "").with(custom), nil
}

func isSimpleIdentifier(s string) bool {
	for i, c := range []byte(s) {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80
		if !letter && (i == 0 || c != '$' && (c < '0' || c > '9')) {
			return false
		}
	}
	return s != ""
}

func errUnrecognized(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

// Set returns the values after a session's SET.
func (v *Values) Set(name, value string) (*Values, error) {
	return v.Give(name, value, Origin{Source: FromSession})
}

// Configure returns the values with a setting that was given at start-up.
func (v *Values) Configure(name, value string) (*Values, error) {
	return v.Give(name, value, Origin{Source: FromCommandLine})
}

// Give checks a value and returns the values with it, unless the setting has one from a stronger source.
func (v *Values) Give(name, value string, origin Origin) (*Values, error) {
	s, err := Lookup(name)
	if err != nil {
		return nil, err
	}
	if err := s.checkContext(origin.Source); err != nil {
		return nil, err
	}
	next := *v
	canonical, err := s.assign(&next, value)
	if err != nil {
		return nil, err
	}
	if was := s.Origin(v); was.Source > origin.Source || was == origin && canonical == s.Raw(v) {
		return v, nil
	}
	next.record(name, assignment{canonical, origin})
	if s.Is(AffectsPlans) {
		next.planKey = next.encodePlanKey()
	}
	return &next, nil
}

// PlanKey is equal for two Values under which a statement binds and plans alike.
func (v *Values) PlanKey() string { return v.planKey }

func (v *Values) encodePlanKey() string {
	var key strings.Builder
	if v.Users.Current != UserOID {
		key.WriteString(strconv.Itoa(int(v.Users.Current)) + "\x00" + v.Users.CurrentName + "\x00")
	}
	for _, name := range slices.Sorted(maps.Keys(v.changed)) {
		if s := byName()[name]; s != nil && s.Is(AffectsPlans) && v.changed[name].value != s.Default {
			key.WriteString(name + "\x00" + v.changed[name].value + "\x00")
		}
	}
	return key.String()
}

// Show returns a setting as SHOW prints it. A custom setting must have been set.
func (v *Values) Show(name string) (string, error) {
	s, err := Lookup(name)
	if err != nil {
		return "", errUnrecognized(name)
	}
	if _, set := v.changed[strings.ToLower(name)]; s.Is(custom) && !set {
		return "", errUnrecognized(name)
	}
	return s.Show(v), nil
}

// Restore returns earlier values. The custom settings that were set since stay defined, but empty.
func (v *Values) Restore(earlier *Values) *Values {
	if v == earlier {
		return v
	}
	restored := earlier
	for name := range v.changed {
		if _, known := restored.changed[name]; !known && byName()[name] == nil {
			next := *restored
			next.record(name, assignment{})
			restored = &next
		}
	}
	return restored
}

// record notes a change in a copy that is not yet shared.
func (v *Values) record(name string, given assignment) {
	changed := map[string]assignment{}
	maps.Copy(changed, v.changed)
	changed[strings.ToLower(name)], v.changed = given, changed
}

// Changed yields the names of the settings that were ever given another value, custom ones included.
func (v *Values) Changed() iter.Seq[string] { return maps.Keys(v.changed) }
