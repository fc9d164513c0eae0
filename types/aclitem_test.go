package types

import "testing"

func FuzzACLItem(f *testing.F) {
	for _, seed := range []string{"=r/10", "user 7=a*w/ 8", `"1""2"=U`, "group", "5=r/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		style := &Style{}
		v, err := Aclitem.IO.Parse(style, text, NoTypmod)
		if err != nil {
			return
		}
		printed := string(Aclitem.IO.Format(style, nil, v))
		if again, err := Aclitem.IO.Parse(style, printed, NoTypmod); err != nil || again.Str != v.Str {
			t.Errorf("%q prints as %q, which reads as %q, %v", text, printed, again.Str, err)
		}
	})
}
