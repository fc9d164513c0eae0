package catalog

import (
	"math"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// ToastPrefix begins the name of a storage parameter that is meant for a table's TOAST chunks.
const ToastPrefix = "toast."

// Bool reads the value as SQL reads a boolean.
func (o Option) Bool() (value, ok bool) {
	v, err := types.Bool.IO.Parse(nil, o.Value, types.NoTypmod)
	return v.Bool(), err == nil
}

// Number reads the value as a number.
func (o Option) Number() (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(o.Value), 64)
	return value, err == nil && !math.IsNaN(value)
}
