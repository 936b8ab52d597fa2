package execnats

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/result"
)

// The waiters here have no feed, like those whose feed lags behind a Cancel.
func TestTheEndingThatWasStoredFirstCounts(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	f, err := Open(ctx, Config{DataDir: t.TempDir()})
	require.NoError(t, err)
	defer func() { require.NoError(t, f.Close(ctx)) }()

	endings := map[string]ending{}
	await := func(id string) *waiter {
		return &waiter{fleet: f, id: id, route: route{key: noKey}, sequence: 7, stored: true, settle: func(status result.Status, value []byte, _ error) {
			endings[id] = ending{status: status, value: value}
		}}
	}
	require.NoError(t, f.storeOutcome(ctx, "a.early", newOutcome(result.Cancelled, nil, context.Canceled)))
	_, err = f.publish(ctx, "heddle.out.results.a.0", []byte(`{"v":1,"completed":["a.early","a.late","a.swept"],"values":[1,2,3]}`), nil)
	require.NoError(t, err)
	for _, id := range []string{"a.early", "a.late", "a.unfinished"} {
		require.NoError(t, await(id).cutOff(ctx, context.Canceled))
	}
	require.NoError(t, await("a.swept").verify(ctx))
	assert.Equal(t, map[string]ending{
		"a.early": {status: result.Cancelled}, "a.unfinished": {status: result.Cancelled},
		"a.late": completed([]byte("2")), "a.swept": completed([]byte("3")),
	}, endings)
}

func TestClosingTheOutboxFailsItsWrites(t *testing.T) {
	o, errs := newOutbox(), make(chan error)
	send := func() {
		_, err := o.send("subject", nil, nil)
		errs <- err
	}
	go send()
	<-o.woken
	o.close()
	go send()
	require.ErrorIs(t, <-errs, ErrClosed)
	require.ErrorIs(t, <-errs, ErrClosed)
}

// A Cancel that fails after it has stored its outcome leaves the future to the
// feed, which may have brought both endings meanwhile.
func TestEndingsKeepTheirOrderBehindAFailedCancel(t *testing.T) {
	for range 100 {
		var got result.Status
		f := &Fleet{}
		w := &waiter{fleet: f, id: "a.1", settle: func(status result.Status, _ []byte, _ error) { got = status }}
		f.waiters = map[string][]*waiter{w.id: {w}}
		w.cutting.RLock()
		f.announce(w.id, completed(nil))
		f.announce(w.id, ending{status: result.Cancelled, err: context.Canceled})
		w.cutting.RUnlock()
		f.background.Wait()
		require.Equal(t, result.Completed, got)
	}
}
