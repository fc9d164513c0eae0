package slot

import (
	"testing"

	"github.com/pgcalf/pgcalf/storage/wire"
)

func FuzzState(f *testing.F) {
	seed := State{Name: "herd", Plugin: "pgoutput", Database: 5, Progress: Progress{1, 1 << 40, true, 3}, Copied: true, id: 1 << 63}
	f.Add(seed.append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := readState(wire.NewReader(data))
		if err != nil {
			return
		}
		if again, err := decodeFile(encodeFile(&state)); err != nil || again != state {
			t.Errorf("%+v came back as %+v, %v", state, again, err)
		}
	})
}
