// Package gofunc makes an ordinary Go function a SQL function.
//
// Invariants:
//   - The function shares no mutable memory with the engine.
//   - Whatever it returns is checked as a client's input is, and a panic is an error.
//
// This package is internal to pgcalf; its API may change.
package gofunc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

const maxArgs = 100

type function struct {
	name         string
	code         reflect.Value
	takesContext bool
	params       []mapping
	result       mapping
}

// Declare returns the Func that calls code. It is volatile and PARALLEL UNSAFE, and has no OID yet.
func Declare(name string, code any) (*expr.Func, error) {
	f := &function{name: name, code: reflect.ValueOf(code)}
	if name == "" || len(name) > catalog.MaxNameLength || types.ValidateText(name) != nil {
		return nil, fmt.Errorf("a name must be 1 to %d bytes of text", catalog.MaxNameLength)
	}
	if f.code.Kind() != reflect.Func || f.code.IsNil() {
		return nil, fmt.Errorf("want a function that is not nil, got %T", code)
	}
	if err := f.readSignature(f.code.Type()); err != nil {
		return nil, err
	}
	declared := &expr.Func{Name: name, Result: f.result.sql, Volatility: expr.Volatile, Strict: true}
	declared.Label(catalog.ParallelUnsafe)
	for _, p := range f.params {
		declared.Args, declared.Strict = append(declared.Args, p.sql), declared.Strict && !p.nullable
	}
	declared.NewKernel = func(*expr.Call) expr.Kernel { return expr.LiftValues(f.call) }
	return declared, nil
}

func (f *function) readSignature(t reflect.Type) (err error) {
	if t.IsVariadic() || t.NumIn() > maxArgs {
		return fmt.Errorf("it must have a fixed number of parameters, at most %d", maxArgs)
	}
	if t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()) {
		return errors.New("it must return one value, or one value and an error")
	}
	for i := range t.NumIn() {
		if i == 0 && t.In(i) == reflect.TypeFor[context.Context]() {
			f.takesContext = true
			continue
		}
		p, err := mappingOf(t.In(i))
		if err != nil {
			return fmt.Errorf("parameter %d: %w", i+1, err)
		}
		f.params = append(f.params, p)
	}
	if f.result, err = mappingOf(t.Out(0)); err != nil {
		return fmt.Errorf("result: %w", err)
	}
	return nil
}

func (f *function) call(env *expr.Env, args []types.Value) (result types.Value, err error) {
	for i, p := range f.params {
		if args[i].Null && !p.nullable {
			return types.Null(), nil
		}
	}
	if err := env.Interrupted(); err != nil {
		return result, err
	}
	if result, err = f.run(cmp.Or(env.Context, context.Background()), args); err != nil {
		err = cmp.Or[error](env.Interrupted(), pgerr.From(err).WithContext(`Go function "%s"`, f.name))
	}
	return result, err
}

func (f *function) run(ctx context.Context, args []types.Value) (result types.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = pgerr.New(pgerr.ExternalRoutineException, "panic: %s", asText(fmt.Sprint(cause)))
		}
	}()
	in := make([]reflect.Value, 0, len(args)+1)
	if f.takesContext {
		in = append(in, reflect.ValueOf(ctx))
	}
	for i, p := range f.params {
		arg, err := p.toGo(args[i])
		if err != nil {
			return result, err
		}
		in = append(in, arg)
	}
	out := f.code.Call(in)
	if len(out) == 2 && !out[1].IsNil() {
		return result, reported(out[1].Interface().(error))
	}
	return f.result.toSQL(out[0])
}

// reported turns the function's error into one for the client.
func reported(err error) error {
	code := pgerr.ExternalRoutineException
	var coded interface{ SQLState() string }
	if errors.As(err, &coded) {
		const successful = "00"
		if state := coded.SQLState(); len(state) == 5 && state[:2] != successful && strings.Trim(state, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
			code = pgerr.Code(state)
		}
	}
	return pgerr.New(code, "%s", asText(err.Error()))
}

// asText keeps a message from breaking the protocol.
func asText(message string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(message, "\uFFFD"), "\x00", "\uFFFD")
}
