package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
)

var (
	errSkip    = errors.New("does not apply to this server")
	errVerdict = errors.New("not passed")
)

// A metric is one figure that a case yields, and so one row of the table.
type metric struct {
	name   string
	unit   string
	group  string // rows of a group are summed up by their geometric mean
	higher bool   // more is better
}

// A sample is one run of a case on one server: a value per metric and,
// optionally, an answer that must agree with the first peer's.
type sample struct {
	values []float64
	answer *result
}

func values(v ...float64) sample { return sample{values: v} }

type cell struct {
	Median  float64   `json:"median,omitempty"`
	Samples []float64 `json:"samples,omitempty"`
	Error   string    `json:"error,omitempty"`
}

type row struct {
	Name   string             `json:"name"`
	Unit   string             `json:"unit"`
	Group  string             `json:"group,omitempty"`
	Higher bool               `json:"higher_is_better"`
	Cells  map[string]cell    `json:"servers"`
	Ratios map[string]float64 `json:"ratios,omitempty"` // by peer; above 1, pgcalf is better
}

type report struct {
	Workload      string   `json:"workload"`
	Options       []string `json:"options"`
	Scale         float64  `json:"scale"`
	Reps          int      `json:"reps"`
	Peers         []string `json:"peers"`
	Rows          []*row   `json:"rows"`
	Summary       []*row   `json:"summary"`
	PeakRSSMB     float64  `json:"pgcalf_peak_rss_mb,omitempty"`
	ForeignCores  float64  `json:"cores_used_by_other_programs"`
	Failures      []string `json:"failures,omitempty"`
	HeadlineGroup string   `json:"headline_group"`
	Headline      float64  `json:"headline,omitempty"` // absent after a failure

	withPgcalf bool
}

// fail records something that denies the run its headline.
func (rep *report) fail(s *server, what string, err error) {
	text := fmt.Sprintf("%s, %s: %.300s", s.name, what, strings.Join(strings.Fields(err.Error()), " "))
	rep.Failures = append(rep.Failures, text)
	fmt.Println("  FAIL", text)
}

// A benchCase is measured on each server in turn, round after round.
type benchCase struct {
	name    string
	metrics []metric
	warmUp  bool // run once more first, checked but not timed
	reps    int  // 0: --reps
	always  bool // run whatever --only says
	want    *result
	setUp   func(*server) error // untimed, once per server
	run     func(*server) (sample, error)
}

// measure runs c and adds its rows. It returns the agreed answer, if any.
func (b *bench) measure(servers []*server, c benchCase) *result {
	if !c.always && !b.wants(c.name) {
		return nil
	}
	first := 0
	if c.warmUp {
		first = -1
	}
	samples, failed := map[*server][]sample{}, map[*server]error{}
	for round := first; round < cmp.Or(c.reps, b.reps); round++ {
		for _, s := range servers {
			if failed[s] != nil {
				continue
			}
			got, err := sample{}, s.broken
			if err == nil && c.setUp != nil && round == first {
				err = c.setUp(s)
			}
			if err == nil {
				got, err = c.run(s)
			}
			if interrupted.Load() {
				select {} // The process is about to exit.
			}
			for i, m := range c.metrics {
				if err == nil && m.group != "" && !(got.values[i] > 0) {
					err = fmt.Errorf("impossible figure: %s %g %s", m.name, got.values[i], m.unit)
				}
			}
			if err == nil && got.answer != nil {
				if c.want != nil {
					err = c.want.differs(got.answer)
				} else if !s.isPgcalf() {
					c.want = got.answer
				}
			}
			if failed[s] = err; err != nil && !errors.Is(err, errSkip) {
				s.recoverFrom(err)
			} else if err == nil && round >= 0 {
				samples[s] = append(samples[s], got)
			}
		}
	}
	for i, m := range c.metrics {
		r := &row{Name: strings.TrimSpace(c.name + " " + m.name), Unit: m.unit, Group: m.group, Higher: m.higher, Cells: map[string]cell{}}
		for _, s := range servers {
			if err := failed[s]; err == nil {
				var v []float64
				for _, got := range samples[s] {
					v = append(v, got.values[i])
				}
				r.Cells[s.name] = cell{Median: median(v), Samples: v}
			} else if !errors.Is(err, errSkip) {
				r.Cells[s.name] = cell{Error: err.Error()}
			}
		}
		b.report.Rows = append(b.report.Rows, r)
		b.report.print(r)
	}
	for _, s := range servers {
		if err := failed[s]; err != nil && !errors.Is(err, errSkip) {
			b.report.fail(s, c.name, err)
		}
	}
	return c.want
}

func median(v []float64) float64 {
	v = slices.Sorted(slices.Values(v))
	return (v[len(v)/2] + v[(len(v)-1)/2]) / 2
}

func (rep *report) columns() []string {
	if rep.withPgcalf {
		return append([]string{"pgcalf"}, rep.Peers...)
	}
	return rep.Peers
}

func (rep *report) printHeader() {
	fmt.Printf("%-46s %-6s", fmt.Sprintf("%s, scale %g", rep.Workload, rep.Scale), "")
	for _, name := range rep.columns() {
		fmt.Printf(" %9s", name)
	}
	for _, peer := range rep.Peers {
		if rep.withPgcalf {
			fmt.Printf(" %9s", "vs "+peer)
		}
	}
	fmt.Println()
}

// print works out r's ratios and prints it.
func (rep *report) print(r *row) {
	fmt.Printf("%-46s %-6s", r.Name, r.Unit)
	for _, name := range rep.columns() {
		text := "-"
		if c, ok := r.Cells[name]; c.Error != "" {
			text = "FAIL"
		} else if ok {
			text = formatNumber(c.Median)
		}
		fmt.Printf(" %9s", text)
	}
	r.Ratios = map[string]float64{}
	for _, peer := range rep.Peers {
		if ours, theirs := r.Cells["pgcalf"].Median, r.Cells[peer].Median; ours > 0 && theirs > 0 {
			if r.Ratios[peer] = theirs / ours; r.Higher {
				r.Ratios[peer] = ours / theirs
			}
			fmt.Printf(" %8.2fx", r.Ratios[peer])
		} else if rep.withPgcalf {
			fmt.Printf(" %9s", "-")
		}
	}
	fmt.Println()
}

func formatNumber(v float64) string {
	switch {
	case v >= 100:
		return fmt.Sprintf("%.0f", v)
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}

// geomean sums up a group. A server that failed any of its rows fails it too.
func (rep *report) geomean(group string) *row {
	sum := &row{Name: "geomean " + group, Group: group, Cells: map[string]cell{}}
	for _, name := range rep.columns() {
		var logs, n float64
		for _, r := range rep.Rows {
			if c, ok := r.Cells[name]; ok && r.Group == group && group != "" {
				sum.Unit, sum.Higher = r.Unit, r.Higher
				logs, n = logs+math.Log(max(c.Median, 0)), n+1
			}
		}
		if math.IsInf(logs, 0) {
			sum.Cells[name] = cell{Error: "a row failed"}
		} else if n > 0 {
			sum.Cells[name] = cell{Median: math.Exp(logs / n)}
		}
	}
	return sum
}

// finish prints the summary, the headline last, and gives the verdict.
func (rep *report) finish(minRatio float64, jsonFile string) error {
	headline := rep.HeadlineGroup
	groups := []string{"", headline}
	for _, r := range rep.Rows {
		if !slices.Contains(groups, r.Group) {
			groups = append(groups, r.Group)
			rep.Summary = append(rep.Summary, rep.geomean(r.Group))
		}
	}
	top := rep.geomean(headline)
	if len(top.Cells) > 0 {
		rep.Summary = append(rep.Summary, top)
	}
	fmt.Println()
	for _, r := range rep.Summary {
		rep.print(r)
	}
	fmt.Printf("other programs used %.2f cores meanwhile (above 0.2, distrust the timings)\n", rep.ForeignCores)
	if rep.PeakRSSMB > 0 {
		fmt.Printf("pgcalf peak RSS: %.0f MB\n", rep.PeakRSSMB)
	}
	var verdict error
	switch peer := rep.Peers[0]; {
	case len(rep.Failures) > 0:
		fmt.Printf("HEADLINE %s: FAIL\n", rep.Workload)
		verdict = fmt.Errorf("%w: %d failed", errVerdict, len(rep.Failures))
	case top.Ratios[peer] > 0:
		rep.Headline = top.Ratios[peer]
		fmt.Printf("HEADLINE %s: %.2fx %s (%s)\n", rep.Workload, rep.Headline, peer, headline)
	case rep.withPgcalf:
		fmt.Printf("HEADLINE %s: none (nothing in the group %q was measured)\n", rep.Workload, headline)
	}
	if verdict == nil && rep.Headline < minRatio {
		verdict = fmt.Errorf("%w: %.3f is below --min %g", errVerdict, rep.Headline, minRatio)
	}
	if jsonFile != "" {
		data, err := json.MarshalIndent(rep, "", " ")
		if err == nil {
			err = os.WriteFile(jsonFile, append(data, '\n'), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return verdict
}
