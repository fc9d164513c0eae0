package catalog

import (
	"reflect"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// storedRecord is a row of format 1. Every later release must read it as sampleRecord.
const storedRecord = "\x01" + `{"Relation":{"OID":16385,"Schema":2200,"Name":"t","Kind":114,"Owner":10,
"Columns":[{"Name":"a","Type":1043,"Typmod":14,"NotNull":true,"Dropped":true,"Default":"'x'","DefaultOID":16386,
"Strategy":120,"Compression":"zlib","CompressionOptions":[{"Name":"level","Value":"4"}]}],"Storage":2,"Toast":3,
"Constraints":[{"OID":16387,"Name":"c","Kind":99,"Columns":[0],"Check":"true","Index":16388}],
"Options":[{"Name":"fillfactor","Value":"50"}],"Query":"SELECT","Uses":[9001],
"Index":{"Table":16389,"Keys":[{"Column":1,"Order":{"Descending":true,"NullsFirst":true}}],"Unique":true,"Primary":true}},
"Schema":{"OID":16390,"Name":"s","Owner":10},"AccessMethod":{"OID":16391,"Name":"m","Kind":99,"Handler":"h"},"OIDLimit":17408}`

var sampleRecord = record{
	Relation: &Relation{
		OID: 16385, Schema: PublicSchemaOID, Name: "t", Kind: KindTable, Owner: SuperuserOID, Storage: 2, Toast: 3,
		Columns: []Column{{
			Name: "a", Type: types.Varchar, Typmod: 14, NotNull: true, Dropped: true, Default: "'x'", DefaultOID: 16386,
			Strategy: Extended, Compression: "zlib", CompressionOptions: []Option{{"level", "4"}},
		}},
		Constraints: []Constraint{{OID: 16387, Name: "c", Kind: Check, Columns: []int{0}, Check: "true", Index: 16388}},
		Options:     []Option{{"fillfactor", "50"}}, Query: "SELECT", Uses: []types.OID{9001},
		Index: &Index{Table: 16389, Keys: []IndexKey{{Column: 1, Order: types.Order{Descending: true, NullsFirst: true}}}, Unique: true, Primary: true},
	},
	Schema:       &Schema{OID: 16390, Name: "s", Owner: SuperuserOID},
	AccessMethod: &AccessMethod{OID: 16391, Name: "m", Kind: CompressionMethod, Handler: "h"},
	OIDLimit:     17408,
}

func TestRowFormat(t *testing.T) {
	written, err := sampleRecord.encode()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{storedRecord, written} {
		if got, err := decodeRecord(row); err != nil || !reflect.DeepEqual(got, sampleRecord) {
			t.Errorf("%s: got %+v, %v", row, got.Relation, err)
		}
	}
	for row, code := range map[string]pgerr.Code{
		"\x02{}": pgerr.ObjectNotInPrerequisiteState,
		"":       pgerr.DataCorrupted,
		"\x01" + `{"Relation":{"Columns":[{"Type":1}]}}`: pgerr.DataCorrupted,
	} {
		if _, err := decodeRecord(row); !pgerr.Is(err, code) {
			t.Errorf("%q: got %v, want %s", row, err, code)
		}
	}
}

func FuzzDecodeRecord(f *testing.F) {
	f.Add(storedRecord)
	f.Fuzz(func(t *testing.T, row string) {
		r, err := decodeRecord(row)
		if err != nil {
			return
		}
		written, err := r.encode()
		if again, _ := decodeRecord(written); err != nil || !reflect.DeepEqual(again.object(), r.object()) {
			t.Errorf("%q changed when written as %q: %v", row, written, err)
		}
	})
}
