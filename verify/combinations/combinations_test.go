// Package combinations_test ends a task in every way, at every stage, for every
// means of submitting it, and checks that all who see the ending agree.
package combinations_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/zap"

	"github.com/heddle/heddle/result"
)

func cells() (all []cell) {
	for _, way := range ways {
		for _, function := range functions {
			all = append(all, cell{way, function, nothing, finished}, cell{way, function, refusal, before})
			for _, event := range []string{timeout, deadline, cancel, clearQueue, drain, cancelAll, cutShort} {
				for _, moment := range moments {
					all = append(all, cell{way, function, event, moment})
				}
			}
		}
	}
	return all
}

func TestFutureStatsLogAndSpanAgree(t *testing.T) {
	for _, c := range cells() {
		t.Run(c.way.name+"/"+c.function.name+"/"+c.event+"/"+c.moment.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e, want := c.play(t), c.verdict()
				defer func() { assert.NoError(t, e.ex.Shutdown(t.Context())) }()
				if c.isTie() {
					want.status = result.Cancelled
					if e.ex.Stats().Rejected > 0 {
						want.status = result.Rejected
					}
				}
				assert.Equal(t, count(want.ran), e.runs, "runs")
				assert.Len(t, e.done, count(want.accepted), "calls of OnDone")
				c.checkFuture(t, e, want)
				checkStats(t, e, want)
				c.checkLog(t, e, want, checkSpan(t, e, want))
			})
		})
	}
}

func count(once bool) int {
	if once {
		return 1
	}
	return 0
}

func (c cell) checkFuture(t *testing.T, e *evidence, want verdict) {
	if want.status == result.Created {
		require.Error(t, e.err)
		return
	}
	matches := map[result.Status]error{
		result.Failed: c.function.err, result.Cancelled: context.Canceled,
		result.TimedOut: context.DeadlineExceeded, result.Rejected: result.ErrRejected,
	}[want.status]
	if want.accepted {
		done := <-e.done
		require.ErrorIs(t, done, matches, "OnDone")
		assert.Equal(t, want.late, errors.Is(done, result.ErrLate), "ErrLate")
	}
	// A job that ends has no use for its blocked run, and counts it as a skip.
	skipped := c.way.name == "periodic" && !want.accepted && c.moment == blocked
	if skipped || want.late && c.way.grouped {
		matches = nil
	}
	require.ErrorIs(t, e.err, matches)
	if e.status != nil {
		assert.Equal(t, want.status, e.status())
	}
}

func checkStats(t *testing.T, e *evidence, want verdict) {
	var counts [result.Rejected + 1]uint64
	counts[want.status]++
	for _, other := range e.others {
		counts[other.Status()]++
	}
	s := e.ex.Stats()
	counted := []uint64{s.Completed, s.Failed, s.Cancelled, s.TimedOut, s.Rejected}
	assert.Equal(t, counts[result.Completed:], counted)
	assert.EqualValues(t, len(e.others)+count(want.status.Final()), s.Submitted)
	assert.Zero(t, s.Pending+s.Active+s.Blocked)
}

// checkSpan returns the ID of the subject's span.
func checkSpan(t *testing.T, e *evidence, want verdict) string {
	assert.Len(t, e.spans.Ended(), len(e.spans.Started()), "every span ends")
	spans := slices.DeleteFunc(e.spans.Ended(), func(span sdktrace.ReadOnlySpan) bool { return span.Name() != subjectName })
	require.Len(t, spans, count(want.status.Final()))
	if len(spans) == 0 {
		return ""
	}
	span := spans[0]
	assert.Contains(t, span.Attributes(), attribute.String("heddle.status", want.status.String()))
	isError := want.status != result.Completed && want.status != result.Cancelled && !want.late
	assert.Equal(t, isError, span.Status().Code == codes.Error, "whether the span is an error")
	return span.SpanContext().SpanID().String()
}

func (c cell) checkLog(t *testing.T, e *evidence, want verdict, spanID string) {
	lines := e.logs.FilterField(zap.String("task", subjectName)).All()
	logged := want.isLogged(c.way.posted)
	if logged && want.status == result.Cancelled && (c.event == cancelAll || c.event == cutShort) {
		require.Equal(t, 1, e.logs.Len())
		assert.Contains(t, e.logs.All()[0].ContextMap()["error"], "1 posted task was dropped")
		return
	}
	require.Len(t, lines, count(logged))
	for _, line := range lines {
		fields := line.ContextMap()
		assert.Equal(t, want.status.String(), fields["status"])
		assert.Equal(t, want.ran && (c.function.name == "panics" || c.function.name == "Goexit"), fields["stack"] != nil, "whether the line has a stack")
		if want.ran {
			assert.Equal(t, spanID, fields["span_id"])
		}
	}
}
