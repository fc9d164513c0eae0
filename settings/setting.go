package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Setting describes one setting, in the terms of pg_settings.
type Setting struct {
	Name        string
	Description string
	Type        string // bool, integer, real, string or enum
	Context     Context
	Unit        string
	Min, Max    string // of a number
	Choices     []string
	Default     string // in canonical form: a number is in Unit

	flags Flag
	// assign checks a value, stores it in its field and returns its canonical form.
	assign func(v *Values, value string) (string, error)
}

// Context says when a setting can be changed.
type Context string

// The contexts, as pg_settings names them.
const (
	Internal   Context = "internal"
	AtStartup  Context = "postmaster"
	PerServer  Context = "sighup"
	PerSession Context = "user"
)

// Flag is a property of a setting.
type Flag uint16

// The flags.
const (
	Reported     Flag = 1 << iota // clients hear of each change through ParameterStatus
	NoEffect                      // a hint that cannot change an answer: checked and stored, never read
	AffectsPlans                  // binding or planning reads it
	List                          // SET takes several values
	QuotedList                    // and quotes each as an identifier
	Secret                        // only privileged roles may see it, and it is never logged
	octal                         // SHOW prints it so
	readOnce                      // it needs a restart here, though not in PostgreSQL
	custom
)

// Is reports whether the setting has the flag.
func (s *Setting) Is(flag Flag) bool { return s.flags&flag != 0 }

// IsCustom reports whether the setting is an application's own, which nothing declares.
func (s *Setting) IsCustom() bool { return s.Is(custom) }

// Raw returns the value in canonical form, as in pg_settings.setting.
func (s *Setting) Raw(v *Values) string {
	if given, ok := v.changed[strings.ToLower(s.Name)]; ok {
		return given.value
	}
	return s.Default
}

// Show returns the value as SHOW prints it, in the largest unit that fits.
func (s *Setting) Show(v *Values) string {
	if s.Is(octal) {
		n, _ := strconv.Atoi(s.Raw(v)) // It is canonical.
		return "0" + strconv.FormatInt(int64(n), 8)
	}
	if s.Unit == "" {
		return s.Raw(v)
	}
	return withUnit(s.Raw(v), s.Unit)
}

func (s *Setting) checkContext(source Source) error {
	var when string
	switch {
	case s.Context == Internal:
	case s.Context == PerSession || source <= FromCommandLine:
		return nil
	case s.Context == AtStartup:
		when = " without restarting the server"
	default:
		when = " now"
	}
	return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed%s`, s.Name, when)
}

func (s *Setting) with(flags Flag) *Setting {
	s.flags |= flags
	return s
}

func (s *Setting) in(context Context) *Setting {
	s.Context = context
	return s
}

// fixed refuses every valid value but the default.
func (s *Setting) fixed() *Setting {
	assign := s.assign
	s.assign = func(v *Values, value string) (string, error) {
		canonical, err := assign(v, value)
		if err == nil && canonical != s.Default {
			return "", errUnsupportedValue(s.Name, value)
		}
		return canonical, err
	}
	return s
}

func errUnsupportedValue(name, value string) error {
	return pgerr.Unsupported(`the value "%s" for parameter "%s"`, value, name)
}

func errInvalidValue(name, value string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, name, value)
}

// A field locates where a setting is kept. It is nil for one that no code reads.
type field[T any] func(*Values) *T

func (f field[T]) store(v *Values, value T) {
	if f != nil {
		*f(v) = value
	}
}

func parsed(name, initial, description string, assign func(*Values, string) (string, error)) *Setting {
	return &Setting{Name: name, Description: description, Type: "string", Context: PerSession, Default: initial, assign: assign}
}

func text(name, initial, description string) *Setting {
	return parsed(name, initial, description, func(_ *Values, value string) (string, error) { return value, nil })
}

func boolean(name string, initial bool, description string, f field[bool]) *Setting {
	s := parsed(name, FormatBool(initial), description, func(v *Values, value string) (string, error) {
		on, ok := parseBool(value)
		if !ok {
			return "", pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" requires a Boolean value`, name)
		}
		f.store(v, on)
		return FormatBool(on), nil
	})
	s.Type = "bool"
	return s
}

// FormatBool returns the canonical form of a Boolean setting.
func FormatBool(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func parseBool(value string) (on, ok bool) {
	value = strings.ToLower(value)
	abbreviates := func(word string) bool { return value != "" && value != "o" && strings.HasPrefix(word, value) }
	on = slices.ContainsFunc([]string{"on", "true", "yes", "1"}, abbreviates)
	return on, on || slices.ContainsFunc([]string{"off", "false", "no", "0"}, abbreviates)
}

func enum(name, initial string, choices []string, description string, f field[string]) *Setting {
	s := parsed(name, initial, description, func(v *Values, value string) (string, error) {
		choice := strings.ToLower(value)
		if on, ok := parseBool(value); ok && slices.Contains(choices, "on") {
			choice = FormatBool(on)
		}
		if !slices.Contains(choices, choice) {
			return "", errInvalidValue(name, value).WithHint("Available values: %s.", strings.Join(choices, ", "))
		}
		f.store(v, choice)
		return choice, nil
	})
	s.Type, s.Choices = "enum", choices
	return s
}

// bounds are the default and the range of an integer setting, in its unit.
type bounds struct {
	initial, min, max int
	unit              string
}

// integer declares a whole number. Its field counts bytes or nanoseconds, whatever the unit.
func integer[T ~int | ~int64](name string, b bounds, description string, f field[T]) *Setting {
	s := parsed(name, strconv.Itoa(b.initial), description, func(v *Values, value string) (string, error) {
		n, err := parseQuantity(name, value, b.unit)
		if err != nil {
			return "", err
		}
		if n < b.min || n > b.max {
			return "", errOutOfRange(name, strings.TrimSpace(strconv.Itoa(n)+" "+b.unit), strconv.Itoa(b.min), strconv.Itoa(b.max))
		}
		f.store(v, T(n)*T(baseUnits[b.unit].size))
		return strconv.Itoa(n), nil
	})
	s.Type, s.Unit, s.Min, s.Max = "integer", b.unit, strconv.Itoa(b.min), strconv.Itoa(b.max)
	return s
}

// realBounds are the default and the range of a real setting, in its unit.
type realBounds struct {
	initial, min, max float64
	unit              string
}

// fractional declares a real number. Its field is in the unit.
func fractional(name string, b realBounds, description string, f field[float64]) *Setting {
	lowest, highest := formatReal(b.min), formatReal(b.max)
	s := parsed(name, formatReal(b.initial), description, func(v *Values, value string) (string, error) {
		x, err := parseReal(name, value, b.unit)
		if err != nil {
			return "", err
		}
		if x < b.min || x > b.max {
			return "", errOutOfRange(name, strings.TrimSpace(formatReal(x)+" "+b.unit), lowest, highest)
		}
		f.store(v, x)
		return formatReal(x), nil
	})
	s.Type, s.Unit, s.Min, s.Max = "real", b.unit, lowest, highest
	return s
}

func cost(name string, initial float64, description string, f field[float64]) *Setting {
	return fractional(name, realBounds{initial, 0, math.MaxFloat64, ""}, description, f)
}

func formatReal(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }

func errOutOfRange(name, value, lowest, highest string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%s .. %s)`, value, name, lowest, highest)
}
