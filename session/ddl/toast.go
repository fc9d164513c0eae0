package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/toast"
)

// defaultSetting is how the parser hands over COMPRESSION DEFAULT and STORAGE DEFAULT.
const defaultSetting = "default"

var strategies = map[string]catalog.Strategy{
	"plain": catalog.Plain, "external": catalog.External, "extended": catalog.Extended, "main": catalog.Main,
}

var methodKinds = map[catalog.MethodKind]string{
	catalog.TableMethod: "TABLE", catalog.IndexMethod: "INDEX", catalog.CompressionMethod: "COMPRESSION",
}

func toastable(column catalog.Column) bool {
	return !column.Dropped && catalog.DefaultStrategy(column.Type) != catalog.Plain
}

func setStrategy(column *catalog.Column, name string) error {
	strategy, known := strategies[strings.ToLower(name)]
	switch {
	case strings.EqualFold(name, defaultSetting):
		strategy = catalog.DefaultStrategy(column.Type)
	case !known:
		return pgerr.New(pgerr.InvalidParameterValue, `invalid storage type "%s"`, name)
	case strategy != catalog.Plain && !toastable(*column):
		return pgerr.New(pgerr.FeatureNotSupported, "column data type %s can only have storage PLAIN", column.Type)
	}
	column.Strategy = strategy
	return nil
}

func (c *command) setCompression(column *catalog.Column, name string, optionList []*pg_query.Node) error {
	column.Compression, column.CompressionOptions = "", nil
	if name == defaultSetting {
		return refuse(clause{len(optionList) > 0, "COMPRESSION DEFAULT with options"})
	}
	if !toastable(*column) {
		return pgerr.New(pgerr.FeatureNotSupported, "column data type %s does not support compression", column.Type)
	}
	method, err := c.lockMethod(name, storage.AccessShare)
	if err != nil {
		return err
	}
	if method == nil || method.Kind != catalog.CompressionMethod {
		return pgerr.New(pgerr.InvalidParameterValue, `invalid compression method "%s"`, name)
	}
	options := toast.Options{}
	for _, node := range optionList {
		option := optionOf(node.GetDefElem())
		if _, repeated := options[option.Name]; repeated {
			return pgerr.New(pgerr.DuplicateObject, `option "%s" provided more than once`, option.Name)
		}
		options[option.Name] = option.Value
		column.CompressionOptions = append(column.CompressionOptions, option)
	}
	column.Compression = name
	_, err = c.Toast.Codecs().Method(method.Handler, options)
	return err
}

// setColumnOptions is ALTER COLUMN ... SET (...). It takes a compression method as attoptions shows one, which is how it is dumped.
func (c *command) setColumnOptions(column *catalog.Column, nodes []*pg_query.Node) (err error) {
	const compression = "compression"
	var method string
	var tuning, others []*pg_query.Node
	for _, node := range nodes {
		switch option := node.GetDefElem(); {
		case option.Defnamespace == "" && option.Defname == compression:
			method = optionOf(option).Value
		case option.Defnamespace == compression && method != "":
			tuning = append(tuning, &pg_query.Node{Node: &pg_query.Node_DefElem{DefElem: &pg_query.DefElem{Defname: option.Defname, Arg: option.Arg}}})
		default:
			others = append(others, node)
		}
	}
	if column.Options, err = setParameters(column.Options, others, columnParameters); err != nil || method == "" {
		return err
	}
	return c.setCompression(column, method, tuning)
}

func (c *command) lockMethod(name string, mode storage.LockMode) (*catalog.AccessMethod, error) {
	return catalog.LockFound(c.editor, mode, func(s *catalog.Snapshot) *catalog.AccessMethod { return s.AccessMethodByName(name) })
}

func undefinedMethod(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}

// checkMethod checks the USING of a table or an index.
func (c *command) checkMethod(name string, kind catalog.MethodKind) error {
	switch method := c.snapshot().AccessMethodByName(name); {
	case name == "" || method != nil && method.Kind == kind:
		return nil
	case method != nil:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `access method "%s" is not of type %s`, name, methodKinds[kind])
	}
	return undefinedMethod(name)
}

func (c *command) createAccessMethod(stmt *pg_query.CreateAmStmt) error {
	method := &catalog.AccessMethod{
		Name: stmt.Amname, Kind: catalog.MethodKind(stmt.Amtype[0]), Handler: strings.Join(words(stmt.HandlerName), "."),
	}
	if method.Kind != catalog.CompressionMethod {
		return pgerr.Unsupported("CREATE ACCESS METHOD of TYPE %s", methodKinds[method.Kind])
	}
	existing, err := c.editor.LockName(method)
	switch {
	case err != nil:
		return err
	case existing != nil:
		return pgerr.New(pgerr.DuplicateObject, `access method "%s" already exists`, method.Name)
	case method.Name == defaultSetting:
		return pgerr.New(pgerr.ReservedName, `access method name "%s" is reserved`, method.Name)
	case !c.Toast.Codecs().Has(method.Handler):
		return pgerr.New(pgerr.UndefinedFunction, `compression handler "%s" does not exist`, method.Handler).
			WithHint("Register a codec under that name when opening the database.")
	}
	if method.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	return c.editor.Put(method)
}
