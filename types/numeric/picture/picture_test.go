package picture

import (
	"math"
	"testing"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/numeric"
)

func FuzzTemplates(f *testing.F) {
	for _, template := range []string{"FM9G990D00S", `"é\"" 99V99TH`, "9.99EEEE", "rn", "L0999PR", ".", "MI9SG"} {
		f.Add(template, "<1,234.5>", -12.5)
	}
	f.Fuzz(func(t *testing.T, text, input string, x float64) {
		check := func(out []byte, err error) {
			if err != nil && pgerr.From(err).Code == pgerr.InternalError || utf8.ValidString(text) && !utf8.Valid(out) {
				t.Fatalf("template %q gave %q, %v", text, out, err)
			}
		}
		template, err := Compile(text)
		if check(nil, err); err != nil {
			return
		}
		check(template.AppendFloat(nil, x, 15))
		check(template.AppendNumber(nil, numeric.FromFloat(x, 15)))
		_, err = template.Read(input)
		check(nil, err)
	})
}

func FuzzReadingUndoesWriting(f *testing.F) {
	f.Add(int64(-1234567))
	f.Add(int64(5))
	f.Fuzz(func(t *testing.T, cents int64) {
		n := numeric.FromScaled(cents%math.MaxInt32, 2)
		for _, text := range []string{"S00G000G000D00", "99999999.99PR", "00000000.00MI"} {
			template, _ := Compile(text)
			written, _ := template.AppendNumber(nil, n)
			if read, err := template.Read(string(written)); err != nil || read.Compare(n) != 0 {
				t.Errorf("%s by %s is %q, which reads as %s, %v", n, text, written, read, err)
			}
		}
	})
}
