package query

import "github.com/pgcalf/pgcalf/expr"

// Sample is a TABLESAMPLE clause.
type Sample struct {
	Method  SampleMethod
	Percent expr.Expr // float4
	Seed    expr.Expr // float8, or nil without REPEATABLE
}

// SampleMethod is the name of a way to choose rows.
type SampleMethod string

// The methods.
const (
	Bernoulli SampleMethod = "bernoulli" // each row on its own
	System    SampleMethod = "system"    // runs of neighbouring rows
)

// Exprs lists the arguments of a sample, which may be nil, and of which some may be nil.
func (s *Sample) Exprs() []expr.Expr {
	if s == nil {
		return nil
	}
	return []expr.Expr{s.Percent, s.Seed}
}

func (w *writer) sample(s *Sample) string {
	if s == nil {
		return ""
	}
	sql := " TABLESAMPLE " + string(s.Method) + " (" + w.expr(asWritten(s.Percent)) + ")"
	if s.Seed != nil {
		sql += " REPEATABLE (" + w.expr(asWritten(s.Seed)) + ")"
	}
	return sql
}
