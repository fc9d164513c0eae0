package settings

import (
	"reflect"
	"testing"
)

var standbyLists = map[string]*Standbys{
	"":                         nil,
	"east":                     {1, false, []string{"east"}},
	` East, "we""st" ,*, 7`:    {1, false, []string{"East", `we"st`, "*", "7"}},
	"2 (a, b)":                 {2, false, []string{"a", "b"}},
	`first 3(a,"any")`:         {3, false, []string{"a", "any"}},
	"ANY 2 (anything, a$1, *)": {2, true, []string{"anything", "a$1", "*"}},
}

func TestStandbyLists(t *testing.T) {
	for text, want := range standbyLists {
		if v, err := Defaults().Configure("synchronous_standby_names", text); err != nil || !reflect.DeepEqual(v.Replication.SynchronousStandbys, want) {
			t.Errorf("%q: %v", text, err)
		}
	}
	for _, text := range []string{" ", "a,", "a b", "any", "ANY (a)", "0 (a)", "1 (a", "1 ()", "(a)", `"a`, "a-b", "2 (a) b", "99999999999 (a)"} {
		if _, err := Defaults().Configure("synchronous_standby_names", text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzStandbyLists(f *testing.F) {
	for text := range standbyLists {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var v Values
		if _, err := assignStandbys(&v, text); err == nil && text != "" {
			if list := v.Replication.SynchronousStandbys; list.Count < 1 || list.Priority(list.Names[0]) != 1 {
				t.Errorf("got %+v", list)
			}
		}
	})
}
