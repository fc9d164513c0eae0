package number

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/numeric"
)

var sizePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*$`)
})

// unitBits has the base-2 logarithm of each unit's bytes.
var unitBits = map[string]int{"": 0, "bytes": 0, "b": 0, "kb": 10, "mb": 20, "gb": 30, "tb": 40, "pb": 50}

// sizeInBytes is pg_size_bytes, which reads a number and a unit.
func sizeInBytes(size string) (int64, error) {
	match := sizePattern().FindStringSubmatch(size)
	if match == nil {
		return 0, errInvalidSize(size)
	}
	n, err := numeric.Parse(match[1], numeric.Bounds{})
	if err != nil {
		return 0, err
	}
	bits, known := unitBits[strings.ToLower(match[2])]
	if !known {
		return 0, errInvalidSize(size).WithDetail(`Invalid size unit: "%s".`, match[2]).
			WithHint(`Valid units are "bytes", "B", "kB", "MB", "GB", "TB", and "PB".`)
	}
	return numericToInteger[int64](n.Times(numeric.FromInt(1 << bits)))
}

func errInvalidSize(size string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid size: "%s"`, size)
}
