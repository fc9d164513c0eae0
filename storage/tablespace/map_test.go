package tablespace

import (
	"slices"
	"testing"
)

func FuzzMap(f *testing.F) {
	f.Add([]byte("16400 /barn\r\n16401 /a\\\nb\\\\ c\n"))
	f.Add([]byte("16400 barn"))
	f.Add([]byte("1 /\\"))
	f.Fuzz(func(t *testing.T, text []byte) {
		links, err := parseMap(text)
		if err != nil {
			return
		}
		var written []byte
		for _, l := range links {
			written = l.Append(written)
		}
		if again, err := parseMap(written); err != nil || !slices.Equal(again, links) {
			t.Errorf("%v came back as %v, %v", links, again, err)
		}
	})
}
