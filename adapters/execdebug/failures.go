package execdebug

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

const (
	maxFailures = 50
	// The most bytes that are kept or shown of a user's text.
	maxName, maxError, maxStack = 256, 2 << 10, 16 << 10
)

// isFailure leaves out cancellation, which is what somebody asked for.
func isFailure(status result.Status) bool {
	return status == result.Failed || status == result.TimedOut || status == result.Rejected
}

// failures are the latest distinct ones, oldest first. Repeats are counted, so
// that a flood of one error does not push out the others.
type failures struct {
	mu     sync.Mutex
	latest []failureView
}

func (f *failures) add(info *executor.Info, retried bool) {
	next := failureView{
		Time: info.FinishedAt, Count: 1, Task: clip(info.Label(), maxName), Key: clip(info.Key, maxName),
		Status: info.Status.String(), Retried: retried, Error: errorText(info.Err),
	}
	if panicked, ok := errors.AsType[*result.PanicError](info.Err); ok {
		next.Stack = clip(string(panicked.Stack), maxStack)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(f.latest, next.repeats); i >= 0 {
		next.Count += f.latest[i].Count
		f.latest = slices.Delete(f.latest, i, i+1)
	} else if len(f.latest) == maxFailures {
		f.latest = slices.Delete(f.latest, 0, 1)
	}
	f.latest = append(f.latest, next)
}

func (v *failureView) repeats(other failureView) bool {
	return v.Task == other.Task && v.Error == other.Error && v.Status == other.Status && v.Retried == other.Retried
}

func (f *failures) newestFirst() []failureView {
	f.mu.Lock()
	defer f.mu.Unlock()
	views := append([]failureView{}, f.latest...)
	slices.Reverse(views)
	return views
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return clip(err.Error(), maxError)
}

// clip cuts text to about limit bytes. What it cuts off can be collected.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
