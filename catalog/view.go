package catalog

// ViewRule is the name of the rule that PostgreSQL keeps a view's query in. Here it has the view's OID.
const ViewRule = "_RETURN"

// CheckOption says which conditions a row must meet when it is written through a view.
type CheckOption string

// The values of the option check_option.
const (
	NoCheckOption CheckOption = ""
	CheckLocal    CheckOption = "local"
	CheckCascaded CheckOption = "cascaded"
)
