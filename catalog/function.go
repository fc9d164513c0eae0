package catalog

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// Function is a function made by CREATE FUNCTION. It is immutable: DDL replaces it with another.
type Function struct {
	OID    types.OID
	Schema types.OID
	Name   string
	Owner  types.OID `json:",omitempty"` // see OwnerOf
	// Procedure marks a routine that only CALL runs. Its Result is void, or record if it has output parameters.
	Procedure bool        `json:",omitempty"`
	Params    []Parameter `json:",omitempty"`
	// Result is record if there are several output parameters, or if RowsOf is set.
	Result     StoredType
	RowsOf     types.OID `json:",omitempty"` // the relation whose columns the result has, if that had no row type
	ReturnsSet bool      `json:",omitempty"`

	Volatility      Volatility
	Parallel        ParallelSafety
	Strict          bool `json:",omitempty"`
	Leakproof       bool `json:",omitempty"`
	SecurityDefiner bool `json:",omitempty"`
	Cost, Rows      float32
	Settings        []Option `json:",omitempty"` // in force during a call

	Language Language `json:",omitempty"`
	Form     BodyForm `json:",omitempty"`
	Body     string
	// Uses lists what the defaults name, and the body unless it is a string.
	Uses []types.OID `json:",omitempty"`

	// Code runs a function of the language Compiled, which has no row. Extension is 0 if the program registered it.
	Code      Code      `json:"-"`
	Extension types.OID `json:"-"`
}

// What COST and ROWS are unless they are given.
const (
	DefaultCost = 100
	DefaultRows = 1000
)

// Language is what a function's body is written in.
type Language uint8

// The languages.
const (
	SQL Language = iota
	PLpgSQL
	Compiled
)

func (l Language) String() string {
	return [...]string{SQL: "sql", PLpgSQL: "plpgsql", Compiled: "c"}[l]
}

// BodyForm is how a function's body was written.
type BodyForm uint8

// The forms of a body. A string is kept as it was given, and its names are resolved when it runs.
// The others are kept as statements with one meaning, RETURN as a SELECT.
const (
	StringBody BodyForm = iota
	ReturnBody
	AtomicBody
)

// Volatility is pg_proc.provolatile.
type Volatility byte

// The volatilities.
const (
	Immutable Volatility = 'i'
	Stable    Volatility = 's'
	Volatile  Volatility = 'v'
)

// ParallelSafety is pg_proc.proparallel.
type ParallelSafety byte

// The labels of PARALLEL.
const (
	ParallelSafe       ParallelSafety = 's'
	ParallelRestricted ParallelSafety = 'r'
	ParallelUnsafe     ParallelSafety = 'u'
)

// Parameter is a parameter of a function, or a column of RETURNS TABLE.
type Parameter struct {
	Name    string `json:",omitempty"`
	Mode    ParameterMode
	Type    StoredType
	Default string `json:",omitempty"` // as SQL with one meaning
}

// ParameterMode is an element of pg_proc.proargmodes.
type ParameterMode byte

// The modes of a parameter.
const (
	In          ParameterMode = 'i'
	Out         ParameterMode = 'o'
	InOut       ParameterMode = 'b'
	Variadic    ParameterMode = 'v'
	TableColumn ParameterMode = 't'
)

// IsInput reports whether a call gives the parameter a value.
func (p Parameter) IsInput() bool { return p.Mode != Out && p.Mode != TableColumn }

// IsOutput reports whether the parameter is a column of the result.
func (p Parameter) IsOutput() bool { return p.Mode != In && p.Mode != Variadic }

// StoredType is a type that the catalog stores as its OID.
type StoredType struct{ *types.Type }

// MarshalJSON writes the OID.
func (t StoredType) MarshalJSON() ([]byte, error) { return json.Marshal(t.OID) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *StoredType) UnmarshalJSON(data []byte) error {
	var oid types.OID
	if err := json.Unmarshal(data, &oid); err != nil {
		return err
	}
	if t.Type = types.ByOID(oid); t.Type == nil && oid < FirstUserOID {
		return fmt.Errorf("unknown type %d", oid)
	} else if t.Type == nil {
		t.Type = unlinked(oid)
	}
	return nil
}

// ID returns the OID.
func (f *Function) ID() types.OID { return f.OID }

// name has the input types after a NUL, so that a function's overloads are neighbours.
func (f *Function) name() name {
	text := append([]byte(f.Name), 0)
	for _, t := range f.InputTypes() {
		text = binary.BigEndian.AppendUint32(text, uint32(t.OID))
	}
	return name{class: functionClass, schema: f.Schema, text: string(text)}
}

func (f *Function) references() []types.OID {
	if f.Extension != 0 {
		return []types.OID{f.Extension}
	}
	references := append([]types.OID{f.Schema}, f.Uses...)
	references = appendDefiner(references, f.Result.Type)
	for _, p := range f.Params {
		references = appendDefiner(references, p.Type.Type)
	}
	if f.RowsOf != 0 {
		references = append(references, f.RowsOf)
	}
	return references
}

// Inputs returns the parameters that a call gives values, of which the first is $1.
func (f *Function) Inputs() []Parameter {
	return slices.DeleteFunc(slices.Clone(f.Params), func(p Parameter) bool { return !p.IsInput() })
}

// Outputs returns the parameters that are columns of the result.
func (f *Function) Outputs() []Parameter {
	return slices.DeleteFunc(slices.Clone(f.Params), func(p Parameter) bool { return !p.IsOutput() })
}

// InputTypes returns the types that tell the function from its overloads.
func (f *Function) InputTypes() (list []*types.Type) {
	for _, p := range f.Params {
		if p.IsInput() {
			list = append(list, p.Type.Type)
		}
	}
	return list
}

// Noun is what messages call the routine.
func (f *Function) Noun() string {
	if f.Procedure {
		return "procedure"
	}
	return "function"
}

// IsPolymorphic reports whether the function's types depend on those of a call's arguments.
func (f *Function) IsPolymorphic() bool {
	return slices.ContainsFunc(f.InputTypes(), func(t *types.Type) bool { return t.Category == types.CategoryPseudo })
}

// Function returns the function with that OID.
func (s *Snapshot) Function(oid types.OID) *Function { return byOID[*Function](s, oid) }

// Overloads yields a schema's functions with a name.
func (s *Snapshot) Overloads(schema types.OID, text string) iter.Seq[*Function] {
	return func(yield func(*Function) bool) {
		prefix := text + "\x00"
		for n, oid := range s.names.from(name{class: functionClass, schema: schema, text: prefix}) {
			if n.class != functionClass || n.schema != schema || !strings.HasPrefix(n.text, prefix) || !yield(s.Function(oid)) {
				return
			}
		}
	}
}

// FunctionLookup is what a name means among the functions that DDL made.
type FunctionLookup struct {
	Path   []string
	Schema string // if the name has one
	Name   string
	Found  []*Function // in the order of the path
	// Ahead is how many of Found come before the built-ins.
	Ahead int
}

// FindFunctions looks a name up, in the schemas of a path if qualifier is "". A temporary function
// is found only by its qualified name.
func (s *Snapshot) FindFunctions(path []string, qualifier, text string) FunctionLookup {
	l := FunctionLookup{Path: path, Schema: qualifier, Name: text}
	for schema := range s.schemasFor(path, qualifier) {
		if schema.OID == SystemSchemaOID {
			l.Ahead = len(l.Found)
		}
		if qualifier != "" || schema.OID != s.temporary {
			l.Found = slices.AppendSeq(l.Found, s.Overloads(schema.OID, text))
		}
	}
	return l
}

// Holds reports whether the name means the same in a snapshot.
func (l FunctionLookup) Holds(s *Snapshot) bool {
	return slices.Equal(l.Found, s.FindFunctions(l.Path, l.Schema, l.Name).Found)
}

// DependentFunctions yields the functions among the objects that cannot outlive one.
func (s *Snapshot) DependentFunctions(oid types.OID) iter.Seq[*Function] {
	return dependentsOf[*Function](s, oid)
}

// DependentObjects yields all that cannot outlive an object, oldest first.
func (s *Snapshot) DependentObjects(oid types.OID) iter.Seq[Object] {
	return dependentsOf[Object](s, oid)
}

func dependentsOf[T Object](s *Snapshot, oid types.OID) iter.Seq[T] {
	return func(yield func(T) bool) {
		for d := range s.dependents.from(dependency{referenced: oid}) {
			if d.referenced != oid {
				return
			}
			if object, ok := s.Object(d.dependent).(T); ok && !yield(object) {
				return
			}
		}
	}
}
