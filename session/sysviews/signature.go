package sysviews

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// signature is a function's name as a regprocedure.
func (n names) signature(id oid) (string, bool) {
	name, found := n.FunctionName(id)
	var inputs []*types.Type
	if found {
		inputs = n.session.Catalog().Function(id).InputTypes()
	} else if f := funcByOID(id); f != nil {
		name, inputs = types.QuoteIdentifier(f.Name), f.Args
	} else {
		return "", false
	}
	list := make([]string, len(inputs))
	for i, t := range inputs {
		list[i] = n.typeName(t)
	}
	return name + "(" + strings.Join(list, ",") + ")", true
}

// signatureOID finds the function that a regprocedure names.
func (n names) signatureOID(written string) (oid, error) {
	name, typeNames, err := splitSignature(written)
	if err != nil {
		return 0, err
	}
	parts, ok := splitName(name)
	if !ok {
		return 0, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	}
	schema, proname, err := n.unqualify(parts)
	if err != nil {
		return 0, err
	}
	inputs := make([]*types.Type, len(typeNames))
	for i, typeName := range typeNames {
		t, err := n.parseType(typeName)
		if err != nil {
			return 0, err
		}
		inputs[i] = t.Typ
	}
	lookup := n.session.Catalog().FindFunctions(n.session.Settings().SearchPath, schema, proname)
	defined := slices.IndexFunc(lookup.Found, func(f *catalog.Function) bool { return slices.Equal(f.InputTypes(), inputs) })
	if (schema == "" || schema == catalog.SystemSchema) && (defined < 0 || defined >= lookup.Ahead) {
		for _, f := range Registry().Funcs(proname) {
			if f.OID != 0 && slices.Equal(f.Args, inputs) {
				return f.OID, nil
			}
		}
	}
	if defined < 0 {
		return 0, pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, written)
	}
	return lookup.Found[defined].OID, nil
}

// splitSignature cuts name(type, ...) at the punctuation that is outside quotes and a type's own brackets.
func splitSignature(written string) (name string, typeNames []string, err error) {
	const maxArgs = 100
	invalid := func(message string) (string, []string, error) {
		return "", nil, pgerr.New(pgerr.InvalidTextRepresentation, "%s", message)
	}
	written = strings.TrimSpace(written)
	quoted, depth, start := false, 0, 0
	for i, r := range written {
		switch {
		case r == '"':
			quoted = !quoted
		case quoted:
		case r == '(' && start == 0:
			name, start = written[:i], i+1
		case start == 0:
		case r == '(' || r == '[':
			depth++
		case depth == 0 && (r == ',' || r == ')' && i == len(written)-1):
			typeName := strings.TrimSpace(written[start:i])
			switch start = i + 1; {
			case len(typeNames) == maxArgs:
				return "", nil, pgerr.New(pgerr.TooManyArguments, "too many arguments")
			case typeName != "":
				typeNames = append(typeNames, typeName)
			case r == ',' || typeNames != nil:
				return invalid("expected a type name")
			}
			if r == ')' {
				return name, typeNames, nil
			}
		case r == ')' || r == ']':
			depth--
		}
	}
	if start == 0 {
		return invalid("expected a left parenthesis")
	}
	if !strings.HasSuffix(written, ")") {
		return invalid("expected a right parenthesis")
	}
	return invalid("improper type name")
}
