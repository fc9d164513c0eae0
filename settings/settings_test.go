package settings

import (
	"slices"
	"testing"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

func mustSet(t *testing.T, v *Values, name, value string) *Values {
	t.Helper()
	next, err := v.Set(name, value)
	if err != nil {
		t.Fatalf("SET %s = %q: %v", name, value, err)
	}
	return next
}

func TestValuesAreShownAsPostgreSQLShowsThem(t *testing.T) {
	for _, c := range [][3]string{
		{"work_mem", "65536", "64MB"},
		{"WORK_MEM", " 1.5 MB ", "1536kB"},
		{"work_mem", "0x400", "1MB"},
		{"statement_timeout", "90000", "90s"},
		{"statement_timeout", "2500us", "2ms"},
		{"statement_timeout", "0s", "0"},
		{"min_parallel_table_scan_size", "1", "8kB"},
		{"parallel_setup_cost", "1e7", "1e+07"},
		{"vacuum_cost_delay", "0.5", "500us"},
		{"vacuum_cost_delay", "0.02s", "20ms"},
		{"enable_seqscan", "F", "off"},
		{"synchronous_commit", "false", "off"},
		{"synchronous_commit", "LOCAL", "local"},
		{"datestyle", "european", "ISO, DMY"},
		{"timezone", "europe/paris", "Europe/Paris"},
		{"client_encoding", "utf-8", "UTF8"},
		{"App.Tenant", "", ""},
	} {
		if got, err := mustSet(t, Defaults(), c[0], c[1]).Show(c[0]); got != c[2] || err != nil {
			t.Errorf("%s = %q is shown as %q, %v; want %q", c[0], c[1], got, err, c[2])
		}
	}
}

func TestRefusedValues(t *testing.T) {
	for code, cases := range map[pgerr.Code][][2]string{
		pgerr.InvalidParameterValue: {
			{"work_mem", "1kB"}, {"work_mem", "4mb"}, {"work_mem", "9TB"}, {"work_mem", ""}, {"statement_timeout", "1GB"},
			{"extra_float_digits", "1s"}, {"enable_sort", "o"}, {"parallel_tuple_cost", "-1"}, {"bytea_output", "octal"},
			{"search_path", "a,,b"}, {"search_path", `"a`}, {"datestyle", "ymd, dmy"}, {"timezone", "Nowhere/Else"},
		},
		pgerr.FeatureNotSupported: {
			{"timezone_abbreviations", "India"}, {"client_encoding", "JOHAB"}, {"array_nulls", "off"},
		},
		pgerr.CantChangeRuntimeParam: {{"server_version", "9"}, {"shared_buffers", "1GB"}, {"fsync", "off"}},
		pgerr.UndefinedObject:        {{"no_such_setting", "1"}},
		pgerr.InvalidName:            {{"a.", "1"}, {"a.1b", "1"}},
	} {
		for _, c := range cases {
			if _, err := Defaults().Set(c[0], c[1]); !pgerr.Is(err, code) {
				t.Errorf("%s = %q: got %v, want SQLSTATE %s", c[0], c[1], err, code)
			}
		}
	}
}

func TestSetFillsFieldsOfACopy(t *testing.T) {
	v := mustSet(t, mustSet(t, Defaults(), "lock_timeout", "2s"), "search_path", `"$user", Sales , "My ""Own"""`)
	if want := []string{User, "sales", `My "Own"`}; !slices.Equal(v.SearchPath, want) || v.LockTimeout != 2*time.Second {
		t.Errorf("got path %q and timeout %v", v.SearchPath, v.LockTimeout)
	}
	if d := Defaults(); d.LockTimeout != 0 || d.WorkMem != 4<<20 {
		t.Errorf("the defaults are now %+v", d)
	}
}

func TestPlanKeyFollowsOnlyWhatPlansRead(t *testing.T) {
	off := mustSet(t, Defaults(), "enable_sort", "off")
	if off.PlanKey() == Defaults().PlanKey() {
		t.Error("enable_sort is not in the key")
	}
	if back := mustSet(t, mustSet(t, off, "application_name", "x"), "enable_sort", "on"); back.PlanKey() != Defaults().PlanKey() {
		t.Errorf("the key is %q", back.PlanKey())
	}
}

func TestDefaultsAreCanonical(t *testing.T) {
	for s := range All() {
		if canonical, err := s.assign(&Values{}, s.Show(Defaults())); canonical != s.Default || err != nil {
			t.Errorf("%s: %q reads back as %q, %v", s.Name, s.Default, canonical, err)
		}
	}
}
