package gofunc

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// A mapping pairs a Go type, or a pointer to one, with a SQL type.
type mapping struct {
	native   reflect.Type
	sql      *types.Type
	nullable bool
}

// mappingOf refuses named types, which leaves them free to mean more in a later release.
func mappingOf(t reflect.Type) (mapping, error) {
	m := mapping{native: t, nullable: t.Kind() == reflect.Pointer && t.Name() == ""}
	if m.nullable {
		m.native = t.Elem()
	}
	switch reflect.Zero(m.native).Interface().(type) {
	case bool:
		m.sql = types.Bool
	case int8, uint8, int16:
		m.sql = types.Int2
	case uint16, int32:
		m.sql = types.Int4
	case uint32, int, uint, int64, uint64:
		m.sql = types.Int8
	case float32:
		m.sql = types.Float4
	case float64:
		m.sql = types.Float8
	case string:
		m.sql = types.Text
	case []byte:
		m.sql = types.Bytea
	case time.Time:
		m.sql = types.Timestamptz
	default:
		return m, fmt.Errorf("no SQL type stands for %s", t)
	}
	return m, nil
}

func (m mapping) toGo(v types.Value) (reflect.Value, error) {
	if v.Null {
		return reflect.Zero(reflect.PointerTo(m.native)), nil
	}
	pointer := reflect.New(m.native)
	switch to := pointer.Elem(); {
	case m.sql == types.Bool:
		to.SetBool(v.Bool())
	case m.sql == types.Text:
		to.SetString(v.Str)
	case m.sql == types.Bytea:
		to.SetBytes([]byte(v.Str))
	case m.sql == types.Timestamptz:
		if !datetime.Timestamp(v.Int).Finite() {
			return to, pgerr.New(pgerr.DatetimeFieldOverflow, "an infinite timestamp is out of range for time.Time")
		}
		epoch := -int64(datetime.FromTime(time.Unix(0, 0))) / datetime.MicrosPerSecond
		to.Set(reflect.ValueOf(time.Unix(epoch+v.Int/datetime.MicrosPerSecond, v.Int%datetime.MicrosPerSecond*1000).UTC()))
	case to.CanFloat():
		to.SetFloat(v.Float())
	case to.CanInt() && !to.OverflowInt(v.Int):
		to.SetInt(v.Int)
	case to.CanUint() && v.Int >= 0 && !to.OverflowUint(uint64(v.Int)):
		to.SetUint(uint64(v.Int))
	default:
		return to, pgerr.New(pgerr.NumericValueOutOfRange, "value %d is out of range for %s", v.Int, m.native)
	}
	if m.nullable {
		return pointer, nil
	}
	return pointer.Elem(), nil
}

func (m mapping) toSQL(from reflect.Value) (types.Value, error) {
	switch from = reflect.Indirect(from); {
	case !from.IsValid():
		return types.Null(), nil
	case m.sql == types.Bool:
		return types.BoolValue(from.Bool()), nil
	case m.sql == types.Timestamptz:
		return timestampOf(from.Interface().(time.Time))
	case from.CanFloat():
		return types.FloatValue(from.Float()), nil
	case from.CanInt():
		return types.IntValue(from.Int()), nil
	case from.CanUint() && from.Uint() > math.MaxInt64:
		return types.Value{}, pgerr.New(pgerr.NumericValueOutOfRange, "bigint out of range")
	case from.CanUint():
		return types.IntValue(int64(from.Uint())), nil
	case from.Len() > types.MaxValueSize:
		return types.Value{}, pgerr.New(pgerr.ProgramLimitExceeded, "a result of %d bytes is too large", from.Len())
	case m.sql == types.Bytea:
		return types.StringValue(string(from.Bytes())), nil
	}
	return types.StringValue(from.String()), types.ValidateText(from.String())
}

func timestampOf(t time.Time) (types.Value, error) {
	const limit = math.MaxInt64 / datetime.MicrosPerSecond // past which microseconds overflow
	if seconds := t.Unix(); seconds >= limit || seconds <= -limit/2 {
		return types.Value{}, pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp out of range")
	}
	instant, err := datetime.NewTimestamp(int64(datetime.FromTime(t)))
	return types.IntValue(int64(instant)), err
}
