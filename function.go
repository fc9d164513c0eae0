package pgcalf

import (
	"fmt"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/gofunc"
	"github.com/pgcalf/pgcalf/session"
)

// Trait is a promise about a function that [Function] registers.
type Trait uint8

const (
	// Immutable promises the same result for the same arguments, in every run of the program. An index needs it.
	Immutable Trait = iota + 1
	// Stable promises the same result for the same arguments within one statement.
	Stable
	// ParallelSafe lets one query call the function from several goroutines at once.
	ParallelSafe
	// ParallelRestricted lets a query that calls the function have workers, which do not call it.
	ParallelRestricted
)

// Function lets SQL call fn by name, in every database and every fork. The name is taken as it is, so
// SQL must quote one with capitals. It may be given again with other parameter types.
//
// Fn returns one value, or one value and an error. Its parameters and its result have these types:
//
//	bool                              boolean
//	int8, uint8, int16                smallint
//	uint16, int32                     integer
//	uint32, int, uint, int64, uint64  bigint
//	float32, float64                  real, double precision
//	string                            text
//	[]byte                            bytea
//	time.Time                         timestamptz, given in UTC
//
// A pointer to any of them is nil for NULL. If any other parameter gets NULL, fn is not called and the
// result is NULL. The first parameter may be a [context.Context], which ends when the statement is
// cancelled. [Open] fails for any other signature, and for the name of a built-in function.
//
// An error or a panic fails only the statement, with SQLSTATE 38000 unless the error has a method
// SQLState() string. So does a value that its new type cannot hold, or text that is not UTF-8.
//
// Different connections may call fn at the same time. With no traits it is volatile, and a query that
// calls it does not run in parallel. Fn must not use the database, which may be waiting for it.
//
// Views, defaults, checks and indexes keep only the name. If a later Open lacks the function, the data
// still opens, statements that need it fail with SQLSTATE 42883, and those objects can be dropped.
func Function(name string, fn any, traits ...Trait) Option {
	return Option{apply: func(config *session.Config) error {
		f, err := gofunc.Declare(name, fn)
		for i := 0; err == nil && i < len(traits); i++ {
			err = traits[i].apply(f)
		}
		if err == nil {
			err = config.AddFunction(f)
		}
		if err != nil {
			return fmt.Errorf("function %q: %w", name, err)
		}
		return nil
	}}
}

func (t Trait) apply(f *expr.Func) error {
	switch t {
	case Immutable:
		f.Volatility = expr.Immutable
	case Stable:
		f.Volatility = min(f.Volatility, expr.Stable)
	case ParallelSafe:
		f.Label(catalog.ParallelSafe)
	case ParallelRestricted:
		f.Label(catalog.ParallelRestricted)
	default:
		return fmt.Errorf("unknown trait %d", t)
	}
	return nil
}
