package isolation

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A schedule is an interleaving of statements.
type schedule struct {
	name       string
	levels     []string
	setup      []string
	victimCode string
	victims    []string
	steps      []*step
}

type step struct {
	line        int
	player, sql string
	detached    bool              // sent without waiting to see whether it blocks
	want        map[string]string // by level
}

var (
	stepLine    = regexp.MustCompile(`^([a-z])([:&]) (.*?)(?: +=> (.*))?$`)
	outcomeLine = regexp.MustCompile(`^ +([a-z ]+?) +=> (.*)$`)
)

func parseSchedules(lines []string) (all []*schedule, err error) {
	common := &schedule{}
	s := common
	for i, line := range lines {
		words := strings.Fields(line)
		if len(words) == 0 || line[0] == '#' {
			continue
		}
		if m := stepLine.FindStringSubmatch(line); m != nil && s != common {
			st := &step{line: i + 1, player: m[1], detached: m[2] == "&", sql: m[3], want: map[string]string{}}
			for _, level := range s.levels {
				st.want[level] = m[4]
			}
			s.steps = append(s.steps, st)
		} else if m := outcomeLine.FindStringSubmatch(line); m != nil && len(s.steps) > 0 {
			for level := range strings.FieldsSeq(m[1]) {
				s.steps[len(s.steps)-1].want[level] = m[2]
			}
		} else if words[0] == "setup" {
			s.setup = append(s.setup, strings.TrimPrefix(line, "setup "))
		} else if words[0] == "victim" && len(words) > 2 {
			s.victimCode, s.victims = words[1], words[2:]
		} else if words[0] == "schedule" && len(words) > 2 {
			s = &schedule{name: words[1], levels: words[2:], setup: slices.Clone(common.setup)}
			all = append(all, s)
		} else {
			return nil, fmt.Errorf("line %d: cannot understand %q", i+1, line)
		}
	}
	return all, nil
}

// recorded returns a file's text with each step's outcomes replaced by those in memory.
func recorded(lines []string, schedules []*schedule) []byte {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if outcomeLine.MatchString(line) {
			lines[i] = "\x00"
		}
	}
	for _, s := range schedules {
		for _, st := range s.steps {
			if st.detached {
				continue
			}
			var outcomes []string
			levels := map[string][]string{}
			for _, level := range s.levels {
				outcome := st.want[level]
				if levels[outcome] == nil {
					outcomes = append(outcomes, outcome)
				}
				levels[outcome] = append(levels[outcome], level)
			}
			text := st.player + ": " + st.sql
			for _, outcome := range outcomes {
				if len(outcomes) == 1 {
					text = fmt.Sprintf("%-70s => %s", text, outcome)
				} else {
					text += fmt.Sprintf("\n%70s => %s", strings.Join(levels[outcome], " "), outcome)
				}
			}
			lines[st.line-1] = text
		}
	}
	return []byte(strings.Join(slices.DeleteFunc(lines, func(l string) bool { return l == "\x00" }), "\n"))
}
