package settings

import (
	"slices"
	"strings"
)

// cLocale declares a category of locale, and accepts only the names of the C locale.
func cLocale(name, description string) *Setting {
	return parsed(name, "C.UTF-8", description, func(_ *Values, value string) (string, error) {
		if !slices.Contains([]string{"", "c", "posix", "c.utf-8", "c.utf8"}, strings.ToLower(value)) {
			return "", errUnsupportedValue(name, value)
		}
		return value, nil
	})
}
