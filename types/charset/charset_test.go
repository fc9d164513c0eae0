package charset

import (
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func TestNamesAndNumbersAgree(t *testing.T) {
	for _, c := range all {
		if ByName(c.Name) != c || ByNumber(c.Number()) != c {
			t.Errorf("%s is not found by its name and its number", c.Name)
		}
	}
	if _, err := ByName("johab").Decode("a"); !pgerr.Is(err, pgerr.FeatureNotSupported) {
		t.Errorf("got %v", err)
	}
}

func FuzzConvert(f *testing.F) {
	for _, seed := range []string{"", "a\x00", "é€牛🐄", "\xe9\x81", "\x95\x5c", "\x8f\xa1", "\x81\x30\x81\x30"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		for _, c := range all {
			text, err := c.Decode(data)
			if err != nil {
				continue
			}
			if err := types.ValidateText(text); err != nil {
				t.Fatalf("%s: %v", c.Name, err)
			}
			if encoded, err := c.AppendEncoded(nil, text); err == nil {
				if back, err := c.Decode(string(encoded)); err != nil || back != text {
					t.Errorf("%s: %q comes back as %q, %v", c.Name, text, back, err)
				}
			}
		}
	})
}
