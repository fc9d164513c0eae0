package settings

// Tablespaces say where new relations and temporary files go. Only the catalog knows which there are.
type Tablespaces struct {
	Default      string
	Temporary    []string
	AllowInPlace bool
}

func tablespaces() []*Setting {
	return []*Setting{
		kept("default_tablespace", "", "The tablespace of new relations.", func(v *Values) *string { return &v.Tablespaces.Default }),
		parsed("temp_tablespaces", "", "The tablespaces of temporary tables and files.", func(v *Values, value string) (string, error) {
			names, ok := SplitIdentifiers(value)
			if !ok {
				return "", errInvalidValue("temp_tablespaces", value).WithDetail("List syntax is invalid.")
			}
			v.Tablespaces.Temporary = names
			return value, nil
		}).with(List | QuotedList),
		boolean("allow_in_place_tablespaces", false, "Whether a tablespace with an empty location is made in pg_tblspc.",
			func(v *Values) *bool { return &v.Tablespaces.AllowInPlace }),
	}
}
