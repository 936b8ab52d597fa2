package ratelimit

// IsQuiet reports whether l has no key and no timer that is set.
func (l *Limiter) IsQuiet() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.keys) == 0 && len(l.byCheck) == 0 && (l.timer == nil || !l.timer.Stop())
}
