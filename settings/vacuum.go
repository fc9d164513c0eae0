package settings

import (
	"slices"
	"time"
)

// VacuumCost slows a vacuum down: it sleeps for Delay whenever its work has cost Limit.
type VacuumCost struct {
	Delay                        float64 // in milliseconds; 0 is none
	Limit                        int
	PageHit, PageMiss, PageDirty int
}

// Threshold is a number of rows: Base, and a fraction of the table's.
type Threshold struct {
	Base        int
	ScaleFactor float64
}

// Autovacuum steers the vacuums that run by themselves. A negative CostDelay, CostLimit or WorkMem
// stands for that of VACUUM; a negative Insert.Base or LogMinDuration means never.
type Autovacuum struct {
	Enabled                 bool
	Naptime                 time.Duration
	MaxWorkers              int
	Vacuum, Insert, Analyze Threshold
	CostDelay               float64
	CostLimit               int
	WorkMem                 int
	LogMinDuration          time.Duration
}

func vacuuming() []*Setting {
	page := func(kind string, initial int, description string, f field[int]) *Setting {
		return integer("vacuum_cost_page_"+kind, bounds{initial, 0, 10000, ""}, "The cost to vacuum of 8 kB that "+description+".", f)
	}
	manual := []*Setting{
		fractional("vacuum_cost_delay", realBounds{0, 0, 100, "ms"}, "How long vacuum sleeps when its work has cost vacuum_cost_limit.",
			func(v *Values) *float64 { return &v.VacuumCost.Delay }),
		integer("vacuum_cost_limit", bounds{200, 1, 10000, ""}, "The cost of the work after which vacuum sleeps.",
			func(v *Values) *int { return &v.VacuumCost.Limit }),
		page("hit", 1, "it finds in memory", func(v *Values) *int { return &v.VacuumCost.PageHit }),
		page("miss", 2, "it reads from disk", func(v *Values) *int { return &v.VacuumCost.PageMiss }),
		page("dirty", 20, "it changes", func(v *Values) *int { return &v.VacuumCost.PageDirty }),
		boolean("track_counts", true, "Whether scans and writes are counted.", nil).fixed(),
		enum("stats_fetch_consistency", "none", []string{"none", "cache", "snapshot"},
			"Whether a transaction keeps the counts that it first read.", nil).fixed(),
	}
	return slices.Concat(manual, autovacuum(), flagged(NoEffect, vacuumHints()))
}

func autovacuum() []*Setting {
	list := slices.Concat(
		[]*Setting{
			boolean("autovacuum", true, "Whether tables are vacuumed and analyzed without being asked.",
				func(v *Values) *bool { return &v.Autovacuum.Enabled }),
			integer("autovacuum_naptime", bounds{60, 1, maxInt / 1000, "s"}, "The longest that a table past a threshold waits for autovacuum to start.",
				func(v *Values) *time.Duration { return &v.Autovacuum.Naptime }),
			fractional("autovacuum_vacuum_cost_delay", realBounds{2, -1, 100, "ms"}, "vacuum_cost_delay for autovacuum; -1 is the same.",
				func(v *Values) *float64 { return &v.Autovacuum.CostDelay }),
			integer("autovacuum_vacuum_cost_limit", bounds{-1, -1, 10000, ""}, "vacuum_cost_limit for all autovacuum workers together; -1 is the same.",
				func(v *Values) *int { return &v.Autovacuum.CostLimit }),
			integer("autovacuum_work_mem", bounds{-1, -1, maxInt, "kB"}, "maintenance_work_mem for each autovacuum worker; -1 is the same.",
				func(v *Values) *int { return &v.Autovacuum.WorkMem }),
			integer("log_autovacuum_min_duration", bounds{600_000, -1, maxInt, "ms"}, "How long an autovacuum must take to be logged; -1 is never.",
				func(v *Values) *time.Duration { return &v.Autovacuum.LogMinDuration }),
		},
		threshold("vacuum", bounds{50, 0, maxInt, ""}, 0.2, "dead rows past which a table is vacuumed",
			func(v *Values) *Threshold { return &v.Autovacuum.Vacuum }),
		threshold("vacuum_insert", bounds{1000, -1, maxInt, ""}, 0.2, "inserted rows past which a table is vacuumed",
			func(v *Values) *Threshold { return &v.Autovacuum.Insert }),
		threshold("analyze", bounds{50, 0, maxInt, ""}, 0.1, "changed rows past which a table is analyzed",
			func(v *Values) *Threshold { return &v.Autovacuum.Analyze }),
	)
	for _, s := range list {
		s.in(PerServer)
	}
	return append(list, integer("autovacuum_max_workers", bounds{3, 1, 262143, ""}, "The most tables that autovacuum works on at one time.",
		func(v *Values) *int { return &v.Autovacuum.MaxWorkers }).in(AtStartup))
}

func threshold(name string, base bounds, scaleFactor float64, counted string, f field[Threshold]) []*Setting {
	return []*Setting{
		integer("autovacuum_"+name+"_threshold", base, "The least number of "+counted+".", func(v *Values) *int { return &f(v).Base }),
		fractional("autovacuum_"+name+"_scale_factor", realBounds{scaleFactor, 0, 100, ""},
			"The fraction of its rows that is added to the number of "+counted+".", func(v *Values) *float64 { return &f(v).ScaleFactor }),
	}
}

// vacuumHints tune freezing, which 64-bit transaction ids make needless, and buffers that pgcalf does not have.
func vacuumHints() []*Setting {
	age := func(name string, initial, least, most int) *Setting {
		return integer[int](name, bounds{initial, least, most, ""}, hintDescription, nil)
	}
	return []*Setting{
		age("vacuum_freeze_min_age", 50e6, 0, 1e9),
		age("vacuum_freeze_table_age", 150e6, 0, 2e9),
		age("vacuum_failsafe_age", 1.6e9, 0, 2.1e9),
		age("vacuum_multixact_freeze_min_age", 5e6, 0, 1e9),
		age("vacuum_multixact_freeze_table_age", 150e6, 0, 2e9),
		age("vacuum_multixact_failsafe_age", 1.6e9, 0, 2.1e9),
		age("autovacuum_freeze_max_age", 200e6, 1e5, 2e9).in(AtStartup),
		age("autovacuum_multixact_freeze_max_age", 400e6, 1e4, 2e9).in(AtStartup),
		integer[int]("vacuum_buffer_usage_limit", bounds{256, 0, MaxBufferUsageLimit, "kB"}, hintDescription, nil),
	}
}

// MaxBufferUsageLimit is the most kilobytes that vacuum_buffer_usage_limit may be.
const MaxBufferUsageLimit = 16 << 20

// ParseKilobytes reads an amount of memory, in kilobytes unless it has a unit.
func ParseKilobytes(value string) (kilobytes int, ok bool) {
	kilobytes, err := parseQuantity("", value, "kB")
	return kilobytes, err == nil
}
