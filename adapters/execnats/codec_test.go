package execnats_test

import (
	"context"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

type audit struct{ _ int }

// encoding/json does not call this for a map's key, and v2 by default does.
type level int

func (level) MarshalJSON() ([]byte, error) { return []byte(`"high"`), nil }

func TestValueCrossesTheWireUnchanged(t *testing.T) {
	type order struct {
		audit
		Total  big.Int
		Shares map[level]int
		Wait   time.Duration
		Note   *string `json:"note,omitempty"`
		Unset  []int
		Empty  []int
		Raw    []byte
		Markup string
	}
	want := order{
		audit: audit{}, Total: *big.NewInt(42), Shares: map[level]int{1: 7}, Wait: time.Second, Note: new(""),
		Empty: []int{}, Raw: []byte("caf\xe9"), Markup: strings.Repeat("<>", 200_000),
	}
	r := newRig(t, execnats.Config{})
	mirror := execnats.NewKind[order, order]("mirror")
	r.serve(1, mirror.Handler(func(_ context.Context, o order) (order, error) { return o, nil }))

	got, err := mirror.Submit(r.ctx, r.fleet, want, executor.WithName("caf\xe9")).Get(r.ctx)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestStringThatIsNotUTF8IsAnError(t *testing.T) {
	r := newRig(t, execnats.Config{})
	latin1 := execnats.NewKind[string, string]("latin1")
	err := latin1.Post(r.ctx, r.fleet, "caf\xe9")
	require.ErrorIs(t, err, result.ErrRejected)
	require.ErrorContains(t, err, "invalid UTF-8")

	r.serve(1, latin1.Handler(func(context.Context, string) (string, error) { return "caf\xe9", nil }))
	future := latin1.Submit(r.ctx, r.fleet, "café")
	_, err = future.Get(r.ctx)
	require.ErrorContains(t, err, "the result cannot be encoded")
	assert.Equal(t, result.Failed, future.Status())
}
