package archive

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

func TestANameMeansNothingToTheShell(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"000000010000000000000001", "a b", "it's", "$HOME;*", "`x`\n", ""} {
		if err := (Command{"archive_command", "printf %%s %f >out"}).Run(t.Context(), dir, Placeholders{'f': name}); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(filepath.Join(dir, "out")); err != nil || string(got) != name {
			t.Errorf("%q arrived as %q, %v", name, got, err)
		}
	}
}

func TestHowCommandsFail(t *testing.T) {
	run := func(text string) error { return Command{"restore_command", text}.Run(t.Context(), t.TempDir(), nil) }
	for text, declined := range map[string]bool{"exit 1": true, "./missing": false, "kill -9 $$": false} {
		if err := run(text); err == nil || Declined(err) != declined {
			t.Errorf("%s: %v", text, err)
		}
	}
	for _, text := range []string{"echo %x", "echo %"} {
		if err := run(text); !pgerr.Is(err, pgerr.InvalidParameterValue) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
