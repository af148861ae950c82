package browser

import (
	"context"
	"errors"
	"syscall/js"
)

// await blocks until a JavaScript promise settles or ctx is done. A rejection is returned as an error.
func await(ctx context.Context, promise js.Value) (js.Value, error) {
	type outcome struct {
		value js.Value
		err   error
	}
	settled := make(chan outcome, 1)
	var resolve, reject js.Func
	settle := func(as func(js.Value) outcome) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			resolve.Release()
			reject.Release()
			settled <- as(args[0])
			return nil
		})
	}
	resolve = settle(func(v js.Value) outcome { return outcome{value: v} })
	reject = settle(func(v js.Value) outcome {
		return outcome{err: errors.New(js.Global().Call("String", v).String())}
	})
	promise.Call("then", resolve, reject)
	select {
	case o := <-settled:
		return o.value, o.err
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}
