package executor_test

import (
	"context"
	"reflect"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/task"
)

// Tasks with the same options share one record of them. A field that the
// comparison missed would give a task the setting of another.
func TestOptionsThatDifferInAnyFieldAreNotShared(t *testing.T) {
	samples := []any{"x", true, 1, time.Unix(1, 0), t.Context(), func(error) {}, retries{}}
	var zero task.Options
	require.True(t, zero.Reusable())
	for field := range reflect.TypeFor[task.Options]().Fields() {
		if field.Name == "Key" { // a spec has it beside the shared options
			continue
		}
		var changed task.Options
		value := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index)
		for _, sample := range samples {
			if sample := reflect.ValueOf(sample); value.IsZero() && sample.CanConvert(field.Type) {
				value.Set(sample.Convert(field.Type))
			}
		}
		require.False(t, value.IsZero(), "add a sample for %s", field.Name)
		if twin := changed; changed.Reusable() {
			assert.False(t, changed.Same(&zero), "Same or Reusable must look at %s", field.Name)
			assert.True(t, changed.Same(&twin), field.Name)
		}
	}
}

func TestMoreSetsOfOptionsThanAreRememberedStayApart(t *testing.T) {
	r := newRig(t, config{Workers: 2})
	var submitters sync.WaitGroup
	for range 4 {
		submitters.Go(func() {
			for i := range uint32(1000) {
				name, flags, key := strconv.Itoa(int(i%200)), i%3, "abcdef"[:i%7]
				r.post(func(ctx context.Context) error {
					info := infoOf(ctx)
					assert.Equal(t, name, info.Name)
					assert.Equal(t, flags, info.Flags)
					assert.Equal(t, key, info.Key)
					return nil
				}, executor.WithName(name), executor.WithFlags(flags), executor.WithKey(key))
			}
		})
	}
	submitters.Wait()
	assert.EqualValues(t, 4000, r.idle().Completed)
}

type holder[T any] struct{ err error }

func (h holder[T]) byValue(context.Context) error    { return h.err }
func (h *holder[T]) byPointer(context.Context) error { return h.err }
func (h holder[T]) closure() job                     { return func(context.Context) error { return h.err } }

func zeroOf[T any](context.Context) (zero T, err error) { return zero, nil }

func instance[T any](ctx context.Context) error {
	_, err := zeroOf[T](ctx)
	return err
}

func assertCellCode[T any](t *testing.T, fn func(context.Context) (T, error)) {
	t.Helper()
	assert.Equal(t, reflect.ValueOf(fn).Pointer(), task.NewCell(fn).Code())
}

// The address is read from the func value directly, so this guards against a Go
// release that lays that out differently.
func TestAddressOfATasksFunctionIsWhatReflectGives(t *testing.T) {
	var h holder[string]
	var boxed interface{ byValue(context.Context) error } = h
	var made job
	reflect.ValueOf(&made).Elem().Set(reflect.MakeFunc(reflect.TypeFor[job](), nil))
	each(t, map[string]job{
		"nil": nil, "function": nothing, "closure": takes(time.Second), "made by reflect": made,
		"method value": h.byValue, "pointer method value": h.byPointer, "interface method value": boxed.byValue,
		"generic instance": instance[int], "generic instance of a pointer": instance[*rig], "generic closure": h.closure(),
	}, func(t *testing.T, fn job) {
		assert.Equal(t, reflect.ValueOf(fn).Pointer(), task.Func(fn).Code())
	})
	assertCellCode(t, valued(nothing))
	assertCellCode(t, zeroOf[payload])
	assertCellCode[int](t, nil)
}
