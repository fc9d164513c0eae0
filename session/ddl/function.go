package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Functions is what defining a function needs of the session.
type Functions interface {
	// SettingValue returns the value that a SET clause gives.
	SettingValue(*pg_query.VariableSetStmt) (string, error)
	// CheckBody binds a function's statements as a call would.
	CheckBody(*catalog.Function) error
}

func invalidFunction(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

func (c *command) createFunction(stmt *pg_query.CreateFunctionStmt) error {
	name, err := relationNamed(words(stmt.Funcname))
	if err != nil {
		return err
	}
	if err := c.checkDatabase(name); err != nil {
		return err
	}
	schema, err := c.creationSchema(name)
	if err != nil {
		return err
	}
	f := &catalog.Function{
		Schema: schema.OID, Name: name.Relname, Owner: c.user(), Procedure: stmt.IsProcedure, ReturnsSet: stmt.ReturnType.GetSetof(),
		Volatility: catalog.Volatile, Parallel: catalog.ParallelUnsafe, Cost: catalog.DefaultCost,
	}
	if f.ReturnsSet {
		f.Rows = catalog.DefaultRows
	}
	options, err := c.setFunctionOptions(f, stmt.Options)
	if err != nil {
		return err
	}
	if f.Language, err = functionLanguage(options["language"].GetString_().GetSval(), stmt.SqlBody != nil); err != nil {
		return err
	}
	if err := CheckLanguage(c.authority(), c.snapshot(), f.Language); err != nil {
		return err
	}
	if err := c.defineSignature(f, stmt); err != nil {
		return err
	}
	if err := c.defineBody(f, options["as"].GetList().GetItems(), stmt.SqlBody); err != nil {
		return err
	}
	if err := c.placeFunction(f, stmt.Replace); err != nil {
		return err
	}
	if err := c.editor.Put(f); err != nil || !c.Settings.CheckFunctionBodies {
		return err
	}
	return c.Functions.CheckBody(f)
}

// setFunctionOptions applies the clauses that ALTER FUNCTION has too, and returns all by their names.
func (c *command) setFunctionOptions(f *catalog.Function, nodes []*pg_query.Node) (map[string]*pg_query.Node, error) {
	given := map[string]*pg_query.Node{}
	for _, node := range nodes {
		option := node.GetDefElem()
		if given[option.Defname] != nil && option.Defname != "set" {
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		if f.Procedure && !slices.Contains([]string{"as", "language", "security", "set", "transform"}, option.Defname) {
			return nil, invalidFunction("invalid attribute in procedure definition").At(option.Location)
		}
		given[option.Defname] = option.Arg
		if err := c.setFunctionOption(f, option.Defname, option.Arg); err != nil {
			return nil, err
		}
	}
	return given, nil
}

func (c *command) setFunctionOption(f *catalog.Function, name string, arg *pg_query.Node) (err error) {
	switch word, on := arg.GetString_().GetSval(), arg.GetBoolean().GetBoolval(); name {
	case "as", "language":
	case "volatility":
		f.Volatility = catalog.Volatility(word[0])
	case "strict":
		f.Strict = on
	case "leakproof":
		if f.Leakproof = on; on && !c.authority().Superuser() {
			return pgerr.New(pgerr.InsufficientPrivilege, "only superuser can define a leakproof function")
		}
	case "security":
		f.SecurityDefiner = on
	case "parallel":
		if word != "safe" && word != "restricted" && word != "unsafe" {
			return pgerr.New(pgerr.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
		f.Parallel = catalog.ParallelSafety(word[0])
	case "cost":
		f.Cost, err = positive("COST", arg)
	case "rows":
		if f.Rows, err = positive("ROWS", arg); err == nil && !f.ReturnsSet {
			return pgerr.New(pgerr.InvalidParameterValue, "ROWS is not applicable when function does not return a set")
		}
	case "set":
		return c.setFunctionSetting(f, arg.GetVariableSetStmt())
	default:
		return pgerr.Unsupported("a function with %s", sqlWords(name))
	}
	return err
}

func positive(keyword string, arg *pg_query.Node) (float32, error) {
	number, err := strconv.ParseFloat(cmp.Or(arg.GetFloat().GetFval(), strconv.Itoa(int(arg.GetInteger().GetIval()))), 32)
	if err != nil || number <= 0 {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "%s must be positive", keyword)
	}
	return float32(number), nil
}

func (c *command) setFunctionSetting(f *catalog.Function, stmt *pg_query.VariableSetStmt) error {
	name := stmt.Name
	if setting, err := settings.Lookup(name); err == nil {
		if err := c.authority().CheckSetting(setting); err != nil {
			return err
		}
		name = setting.Name
	}
	f.Settings = slices.DeleteFunc(slices.Clone(f.Settings), func(o catalog.Option) bool {
		return o.Name == name || stmt.Kind == pg_query.VariableSetKind_VAR_RESET_ALL
	})
	if stmt.Kind != pg_query.VariableSetKind_VAR_SET_VALUE && stmt.Kind != pg_query.VariableSetKind_VAR_SET_CURRENT {
		return refuse(clause{stmt.Kind == pg_query.VariableSetKind_VAR_SET_MULTI, "a function with SET " + stmt.Name})
	}
	value, err := c.Functions.SettingValue(stmt)
	if err == nil {
		_, err = c.Settings.Set(stmt.Name, value)
	}
	f.Settings = append(f.Settings, catalog.Option{Name: name, Value: value})
	return err
}

func (c *command) defineBody(f *catalog.Function, as []*pg_query.Node, standard *pg_query.Node) error {
	switch {
	case as == nil && standard == nil:
		return invalidFunction("no function body specified")
	case as != nil && standard != nil:
		return invalidFunction("duplicate function body specified")
	case len(as) > 1:
		return invalidFunction(`only one AS item needed for language "%s"`, f.Language)
	case standard == nil:
		f.Body = words(as)[0]
		return nil
	case f.IsPolymorphic():
		return invalidFunction("SQL function with unquoted function body cannot have polymorphic arguments")
	}
	statements := []*pg_query.Node{standard}
	if f.Form = catalog.ReturnBody; standard.GetList() != nil {
		f.Form, statements = catalog.AtomicBody, slices.Clone(standard.GetList().Items[0].GetList().GetItems())
	}
	for i, node := range statements {
		switch n := node.Node.(type) {
		case *pg_query.Node_ReturnStmt:
			statements[i] = &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: &pg_query.SelectStmt{
				TargetList: []*pg_query.Node{pg_query.MakeResTargetNodeWithVal(n.ReturnStmt.Returnval, -1)}, Op: pg_query.SetOperation_SETOP_NONE,
			}}}
		case *pg_query.Node_SelectStmt, *pg_query.Node_InsertStmt, *pg_query.Node_UpdateStmt, *pg_query.Node_DeleteStmt, *pg_query.Node_MergeStmt:
		default:
			return pgerr.New(pgerr.FeatureNotSupported, "%s is not yet supported in unquoted SQL function body", CommandWords(node))
		}
	}
	body, err := binder.DefineBody(c.Binder, f, statements)
	f.Body, f.Uses = body.SQL, append(f.Uses, body.Uses...)
	return err
}

// placeFunction locks a function's name and gives it an OID: that of the one which it replaces, if any.
func (c *command) placeFunction(f *catalog.Function, replace bool) error {
	if replace { // DROP locks the function before its name.
		if _, err := catalog.LockFound(c.owning().editor, storage.ShareUpdateExclusive, func(s *catalog.Snapshot) *catalog.Function {
			return withInputs(slices.Collect(s.Overloads(f.Schema, f.Name)), f.InputTypes())
		}); err != nil {
			return err
		}
	}
	existing, err := c.editor.LockName(f)
	switch {
	case err != nil:
		return err
	case existing == nil:
		f.OID, err = c.editor.NewOID()
		return err
	case !replace:
		return duplicateFunction(f)
	}
	if err := c.checkOwner(existing); err != nil {
		return err
	}
	f.OID, f.Owner = existing.ID(), catalog.OwnerOf(existing)
	f.Uses = slices.DeleteFunc(f.Uses, func(oid types.OID) bool { return oid == f.OID })
	old := existing.(*catalog.Function)
	if old.Procedure != f.Procedure {
		return pgerr.New(pgerr.WrongObjectType, "cannot change routine kind").WithDetail(`"%s" is a %s.`, f.Name, old.Noun())
	}
	if err := c.checkFunctionReplacement(old, f); err != nil {
		return err.WithHint("Use DROP %s %s first.", strings.ToUpper(f.Noun()), c.signature(f))
	}
	return c.editor.Lock(existing, storage.ShareUpdateExclusive)
}

// checkFunctionReplacement keeps all that a stored call may rest on.
func (c *command) checkFunctionReplacement(old, f *catalog.Function) *pgerr.Error {
	const otherResult = "cannot change return type of existing function"
	sameColumn := func(a, b catalog.Parameter) bool { return a.Name == b.Name && a.Type == b.Type }
	switch {
	case f.Procedure && old.Result != f.Result:
		return invalidFunction("cannot change whether a procedure has output parameters")
	case old.Result != f.Result || old.ReturnsSet != f.ReturnsSet || old.RowsOf != f.RowsOf:
		return invalidFunction(otherResult)
	case f.Result.Type == types.Record && !slices.EqualFunc(old.Outputs(), f.Outputs(), sameColumn):
		return invalidFunction(otherResult).WithDetail("Row type defined by OUT parameters is different.")
	}
	inputs := f.Inputs()
	for i, was := range old.Inputs() {
		if was.Name != "" && was.Name != inputs[i].Name {
			return invalidFunction(`cannot change name of input parameter "%s"`, was.Name)
		}
		if was.Default != "" && inputs[i].Default == "" {
			return invalidFunction("cannot remove parameter defaults from existing function")
		}
		if was.Default != "" && isPseudo(was.Type.Type) {
			if same, err := binder.SameDefaultType(c.Binder, was, inputs[i]); err != nil {
				return pgerr.From(err)
			} else if !same {
				return invalidFunction("cannot change data type of existing parameter default value")
			}
		}
	}
	return nil
}

func (c *command) alterFunction(stmt *pg_query.AlterFunctionStmt) error {
	old, err := c.owning().lockFunction(stmt.Objtype, stmt.Func, storage.ShareUpdateExclusive)
	if err != nil {
		return err
	}
	f := new(*old)
	if _, err := c.setFunctionOptions(f, stmt.Actions); err != nil {
		return err
	}
	return c.editor.Put(f)
}
