package subscribing

import (
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var tools = flag.String("tools", "", "the directory of psql and pg_dump")

func TestPsqlAndPgDumpSayWhatTheyDoOfPostgres(t *testing.T) {
	if *tools == "" || *postgres == "" {
		t.Skip("it needs PostgreSQL: see the script run")
	}
	varying := regexp.MustCompile(`(?m)^(-- Dumped |\\(un)?restrict).*$`)
	describe := func(n *node) (text string) {
		n.run(`create subscription herd connection 'dbname=farm password=''a b''' publication p, "Q q"
			with (connect = false, slot_name = none, binary, streaming = parallel, two_phase, origin = none, run_as_owner, synchronous_commit = local)`,
			"comment on subscription herd is 'cattle'")
		defer n.run("drop subscription herd")
		for _, args := range [][]string{{"psql", "-X", "-c", `\dRs+`}, {"pg_dump"}} {
			out, err := exec.Command(filepath.Join(*tools, args[0]), append(args[1:], n.connInfo())...).CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s", args[0], err, out)
			}
			text += varying.ReplaceAllString(string(out), "")
		}
		return text
	}
	if got, want := describe(startPgcalf(t)), describe(usePostgres(t)); got != want || !strings.Contains(got, "CREATE SUBSCRIPTION herd") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
