package pgerr

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
)

// tracers counts those who want stacks. It is shared by the process, since New knows no session, and
// changes only what an error costs to make.
var tracers atomic.Int32

// StartTracing has every new error record its stack, until StopTracing is called as often.
func StartTracing() { tracers.Add(1) }

// StopTracing ends one StartTracing.
func StopTracing() { tracers.Add(-1) }

// A stack is the innermost calls that led to an error.
type stack struct {
	calls [48]uintptr
	depth int
}

// traced records the caller of New, if the error is internal or anybody is tracing.
func (e *Error) traced() *Error {
	if tracers.Load() > 0 || e.IsInternal() {
		e.stack = new(stack)
		e.stack.depth = runtime.Callers(3, e.stack.calls[:])
	}
	return e
}

// IsInternal reports whether the error is a fault in pgcalf or damage to its data.
func (e *Error) IsInternal() bool {
	return strings.HasPrefix(string(e.Code), string(InternalError[:2]))
}

func (s *stack) frames(yield func(runtime.Frame) bool) {
	if s == nil {
		return
	}
	for frames := runtime.CallersFrames(s.calls[:s.depth]); ; {
		if frame, more := frames.Next(); !yield(frame) || !more {
			return
		}
	}
}

// Stack returns the calls that led to the error, or "" if they were not recorded.
func (e *Error) Stack() string {
	if e.Backtrace != "" {
		return e.Backtrace
	}
	var text strings.Builder
	for frame := range e.stack.frames {
		fmt.Fprintf(&text, "%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	return text.String()
}

// CameFrom reports whether one of the named functions is on the error's stack. A name may have its
// package or its receiver before it, as in "ddl.command.createTable".
func (e *Error) CameFrom(functions []string) bool {
	if len(functions) == 0 {
		return false
	}
	plain := strings.NewReplacer("(", "", "*", "", ")", "", "[...]", "")
	for frame := range e.stack.frames {
		parts := "." + plain.Replace(frame.Function[strings.LastIndexByte(frame.Function, '/')+1:]) + "."
		for _, name := range functions {
			if strings.Contains(parts, "."+name+".") {
				return true
			}
		}
	}
	return false
}
