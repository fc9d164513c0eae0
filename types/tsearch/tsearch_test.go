package tsearch

import (
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

func FuzzVectorsKeepTheirForms(f *testing.F) {
	f.Add(`calf:1A,3 'tall ''grass' a\ b`)
	f.Add("\x00\x00\x00\x01a\x00\x00\x01\x40\x02")
	f.Fuzz(func(t *testing.T, input string) {
		v, err := ReceiveVector(input)
		if err != nil {
			if v, err = ParseVector(input); err != nil {
				return
			}
		}
		if again, err := ParseVector(string(v.AppendText(nil))); err != nil || again != v {
			t.Errorf("%q reads back as %q, %v", v, again, err)
		}
	})
}

func FuzzQueriesKeepTheirForms(f *testing.F) {
	f.Add(`!(a:*B | 'b c') <2> (d <-> e)`)
	f.Add("\x00\x00\x00\x02\x02\x01\x01\x00\x00a\x00")
	f.Fuzz(func(t *testing.T, input string) {
		q, err := ReceiveQuery(input)
		if err != nil {
			if q, err = ParseQuery(input); err != nil || q.Tree() == nil {
				return
			}
		}
		text := string(q.Tree().AppendText(nil))
		if again, err := ParseQuery(text); err != nil || string(again.Tree().AppendText(nil)) != text {
			t.Errorf("%q reads back as %q, %v", text, again, err)
		}
	})
}

func FuzzADocumentMatchesItsOwnPhrase(f *testing.F) {
	f.Add(`A well-fed calf <b x="y">at</b> farm.org/a?b, -1.5e3 ../x &amp; ann@farm.org`, "MaxFragments=2")
	f.Fuzz(func(t *testing.T, text, options string) {
		var mapping Mapping
		for kind := range mapping {
			if token.Type(kind) != token.Blank {
				mapping[kind] = []Dictionary{{Stops: true, Stems: true}}
			}
		}
		a := Analyzer{Notice: func(*pgerr.Error) {}, Interrupted: func() error { return nil }}
		a.SetMapping(&mapping)
		text = string([]rune(text[:min(len(text), 200)]))
		phrase, err := a.PhraseQuery(text)
		if err != nil || a.Add(text, false) != nil {
			t.Fatal("the text was refused")
		}
		if v, err := a.Finish(); err != nil || phrase != nil && !new(Matcher).Matches(v, phrase) {
			t.Errorf("%s does not match %s: %v", v.AppendText(nil), phrase.AppendText(nil), err)
		}
		web, err := a.WebQuery(text)
		if o, invalid := ParseHeadlineOptions(options); err == nil && invalid == nil {
			_, err = a.Headline(text, web, o)
		}
		if err != nil {
			t.Error(err)
		}
	})
}
