package settings

import (
	"slices"
	"strings"
)

// PLpgSQL is the settings whose names begin with "plpgsql.".
type PLpgSQL struct {
	VariableConflict                string
	PrintStrictParams, CheckAsserts bool
	ExtraWarnings, ExtraErrors      ExtraChecks
}

// ExtraChecks is a set of PL/pgSQL's optional checks.
type ExtraChecks uint8

// The optional checks.
const (
	ShadowedVariables ExtraChecks = 1 << iota
	TooManyRows
	StrictMultiAssignment
)

func plpgsql() []*Setting {
	return []*Setting{
		enum("plpgsql.variable_conflict", "error", []string{"error", "use_variable", "use_column"}, "What a name means that is both a variable and a column.",
			func(v *Values) *string { return &v.PLpgSQL.VariableConflict }),
		boolean("plpgsql.print_strict_params", false, "Whether the errors of INTO STRICT show the parameters.",
			func(v *Values) *bool { return &v.PLpgSQL.PrintStrictParams }),
		boolean("plpgsql.check_asserts", true, "Whether ASSERT checks its condition.", func(v *Values) *bool { return &v.PLpgSQL.CheckAsserts }),
		extraChecks("plpgsql.extra_warnings", "The optional checks that give warnings.", func(v *Values) *ExtraChecks { return &v.PLpgSQL.ExtraWarnings }),
		extraChecks("plpgsql.extra_errors", "The optional checks that give errors.", func(v *Values) *ExtraChecks { return &v.PLpgSQL.ExtraErrors }),
	}
}

func extraChecks(name, description string, f field[ExtraChecks]) *Setting {
	return parsed(name, "none", description, func(v *Values, value string) (string, error) {
		var checks ExtraChecks
		switch words, ok := SplitIdentifiers(value); {
		case strings.EqualFold(value, "all"):
			checks = ShadowedVariables | TooManyRows | StrictMultiAssignment
		case strings.EqualFold(value, "none"):
		case !ok:
			return "", errInvalidValue(name, value).WithDetail("List syntax is invalid.")
		default:
			for _, word := range words {
				bit := slices.Index([]string{"shadowed_variables", "too_many_rows", "strict_multi_assignment"}, strings.ToLower(word))
				if bit < 0 {
					return "", errInvalidValue(name, value).WithDetail(`Unrecognized key word: "%s".`, word)
				}
				checks |= 1 << bit
			}
		}
		f.store(v, checks)
		return value, nil
	}).with(List)
}
