package schemachange

import (
	"reflect"
	"testing"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`[{"Kind":"advance","Schema":"s","Name":"q","State":{"Last":9223372036854775807,"Called":true}},{"Kind":"change","SQL":"DROP TABLE s.t"}]`))
	f.Add([]byte(`[[`))
	f.Fuzz(func(t *testing.T, content []byte) {
		steps, err := Decode(content)
		if err != nil {
			return
		}
		first, err := Encode(steps)
		if err != nil {
			t.Fatal(err)
		}
		again, _ := Decode(first)
		if second, _ := Encode(again); !reflect.DeepEqual(first, second) {
			t.Errorf("%s came back as %s", first, second)
		}
	})
}
