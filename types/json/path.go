package json

import (
	"strconv"
	"strings"
)

// Path leads from a value to one inside it.
type Path []Step

// Step is a key if it is applied to an object, and an index if to an array.
type Step struct {
	Key     string
	Index   int
	IsIndex bool // Key spells an integer
	Null    bool // it was SQL's NULL
}

// KeyStep returns the step that a text stands for.
func KeyStep(key string) Step {
	digits := strings.TrimLeft(key, " \t\n\v\f\r")
	if digits == "" || !isDigit(digits[len(digits)-1]) { // spares making an error
		return Step{Key: key}
	}
	index, err := strconv.ParseInt(digits, 10, 32)
	return Step{Key: key, Index: int(index), IsIndex: err == nil}
}
