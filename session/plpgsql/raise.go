package plpgsql

import (
	"cmp"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

type raising struct {
	*syntax.Raise
	args, options []*expression
}

func raise(stmt *syntax.Raise) step {
	if stmt.Code == "" && stmt.Format == nil && stmt.Options == nil {
		return proceed(raiseAgain)
	}
	r := &raising{Raise: stmt, args: newExpressions(stmt.Args)}
	for _, option := range stmt.Options {
		r.options = append(r.options, newExpression(option.Value))
	}
	return proceed(r.raise)
}

const errNoHandler pgerr.Code = "0Z002"

func raiseAgain(a *activation) error {
	if a.handling == nil {
		return pgerr.New(errNoHandler, "RAISE without parameters cannot be used outside an exception handler")
	}
	a.located = a.handling
	return a.handling
}

func (r *raising) raise(a *activation) (err error) {
	e, condition := &pgerr.Error{Code: r.Code}, r.Condition
	given := map[string]bool{"ERRCODE": r.Code != "", "MESSAGE": r.Format != nil}
	if e.Message, err = r.message(a); err != nil {
		return err
	}
	for i, option := range r.Options {
		text, null, err := r.options[i].text(a)
		switch {
		case err != nil:
			return err
		case null:
			return pgerr.New(pgerr.NullValueNotAllowed, "RAISE statement option cannot be null")
		case given[option.Name]:
			return pgerr.New(pgerr.SyntaxError, "RAISE option already specified: %s", option.Name)
		case option.Name != "ERRCODE":
			*fieldOf(e, option.Name) = text
		case syntax.IsSQLState(text):
			e.Code, condition = pgerr.Code(text), text
		default:
			codes, err := syntax.ConditionCodes(text)
			if err != nil {
				return err
			}
			e.Code, condition = codes[0], text
		}
		given[option.Name] = true
	}
	if e.Code == "" || e.Code == pgerr.SuccessfulCompletion {
		e.Code = cmp.Or(map[string]pgerr.Code{"exception": pgerr.RaiseException, "warning": pgerr.Warning}[r.Level], pgerr.SuccessfulCompletion)
	}
	if !given["MESSAGE"] {
		e.Message = cmp.Or(condition, string(e.Code))
	}
	if r.Level == "exception" {
		return e
	}
	e.Where = a.stack(a.where())
	a.host.Notice(r.Level, e)
	return nil
}

func (r *raising) message(a *activation) (string, error) {
	var message strings.Builder
	for i, piece := range r.Format {
		if message.WriteString(piece); i == len(r.args) {
			break
		}
		text, null, err := r.args[i].text(a)
		switch {
		case err != nil:
			return "", err
		case null:
			text = "<NULL>"
		case message.Len()+len(text) > types.MaxValueSize:
			return "", pgerr.New(pgerr.ProgramLimitExceeded, "out of memory")
		}
		message.WriteString(text)
	}
	return message.String(), nil
}

// fieldOf returns the field of an error that an option of RAISE or an item of GET STACKED DIAGNOSTICS names.
func fieldOf(e *pgerr.Error, name string) *string {
	switch name {
	case "MESSAGE", "MESSAGE_TEXT":
		return &e.Message
	case "DETAIL", "PG_EXCEPTION_DETAIL":
		return &e.Detail
	case "HINT", "PG_EXCEPTION_HINT":
		return &e.Hint
	case "COLUMN", "COLUMN_NAME":
		return &e.Column
	case "CONSTRAINT", "CONSTRAINT_NAME":
		return &e.Constraint
	case "DATATYPE", "PG_DATATYPE_NAME":
		return &e.DataType
	case "TABLE", "TABLE_NAME":
		return &e.Table
	default:
		return &e.Schema
	}
}

func assert(stmt *syntax.Assert) step {
	condition, message := newExpression(stmt.Condition), newExpression(stmt.Message)
	return proceed(func(a *activation) error {
		if !a.runtime.settings.PLpgSQL.CheckAsserts {
			return nil
		}
		if holds, err := condition.isTrue(a); holds || err != nil {
			return err
		}
		if message != nil {
			if text, null, err := message.text(a); err != nil {
				return err
			} else if !null {
				return pgerr.New(pgerr.AssertFailure, "%s", text)
			}
		}
		return pgerr.New(pgerr.AssertFailure, "assertion failed")
	})
}

func getDiagnostics(stmt *syntax.GetDiagnostics) step {
	var targets []*target
	for _, item := range stmt.Items {
		targets = append(targets, newTarget(item.Target))
	}
	return proceed(func(a *activation) error {
		if stmt.Stacked && a.handling == nil {
			return pgerr.New(errNoHandler, "GET STACKED DIAGNOSTICS cannot be used outside an exception handler")
		}
		for i, item := range stmt.Items {
			value, t := a.diagnostic(item.Name)
			if err := targets[i].assign(a, value, expr.Of(t)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *activation) diagnostic(name string) (types.Value, *types.Type) {
	var text string
	switch name {
	case "ROW_COUNT":
		return types.IntValue(a.rowCount), types.Int8
	case "PG_ROUTINE_OID":
		return types.IntValue(int64(a.definition.OID)), types.Oid
	case "PG_CONTEXT":
		text = a.stack(a.where())
	case "PG_EXCEPTION_CONTEXT":
		text = a.stack(a.handling.Where)
	case "RETURNED_SQLSTATE":
		text = string(a.handling.Code)
	default:
		text = *fieldOf(a.handling, name)
	}
	return types.StringValue(text), types.Text
}
