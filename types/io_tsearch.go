package types

import (
	"bytes"

	"github.com/pgcalf/pgcalf/types/tsearch"
)

// The types of text search.
var (
	TSVector      = scalar(3614, 3643, "tsvector", "tsvector", KindBytes, -1, CategoryUser, ordinary, tsvectorIO{})
	TSQuery       = scalar(3615, 3645, "tsquery", "tsquery", KindBytes, -1, CategoryUser, ordinary, tsqueryIO{})
	Regconfig     = objectType(3734, 3735, "regconfig")
	Regdictionary = objectType(3769, 3770, "regdictionary")
)

func compareSortForms(io Ordering, a, b string) int {
	if a == b {
		return 0
	}
	return bytes.Compare(io.AppendSortForm(nil, a), io.AppendSortForm(nil, b))
}

type tsvectorIO struct{}

func (tsvectorIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	v, err := tsearch.ParseVector(text)
	return StringValue(string(v)), err
}

func (tsvectorIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	v, err := tsearch.ReceiveVector(data)
	return StringValue(string(v)), err
}

func (tsvectorIO) Format(_ *Style, dst []byte, v Value) []byte {
	return tsearch.Vector(v.Str).AppendText(dst)
}

func (tsvectorIO) Send(dst []byte, v Value) []byte { return tsearch.Vector(v.Str).AppendWire(dst) }
func (io tsvectorIO) Compare(a, b string) int      { return compareSortForms(io, a, b) }

func (tsvectorIO) AppendSortForm(dst []byte, s string) []byte {
	return tsearch.Vector(s).AppendSortForm(dst)
}

type tsqueryIO struct{ verbatim }

func (tsqueryIO) Parse(_ *Style, text string, _ int32) (Value, error) {
	q, err := tsearch.ParseQuery(text)
	return StringValue(string(q)), err
}

func (tsqueryIO) Receive(_ *Style, data string, _ int32) (Value, error) {
	q, err := tsearch.ReceiveQuery(data)
	return StringValue(string(q)), err
}

func (tsqueryIO) Format(_ *Style, dst []byte, v Value) []byte {
	return tsearch.Query(v.Str).Tree().AppendText(dst)
}

func (io tsqueryIO) Compare(a, b string) int { return compareSortForms(io, a, b) }

func (tsqueryIO) AppendSortForm(dst []byte, s string) []byte {
	return tsearch.Query(s).AppendSortForm(dst)
}
