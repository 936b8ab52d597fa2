package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

// A scheduler starts jobs that call body(i) once in every period.
type scheduler func(t *trial, period time.Duration, body func(int)) (start func(i int) (stop func()))

// jobs is the workload that starts t.ops jobs, waits until each has run, and
// stops them. Its figure is CPU time, as the wall time is mostly the period.
func jobs(t *trial, open scheduler) {
	// In proportion to the jobs, so that ticks come at one rate at any scale.
	period := max(time.Duration(t.ops)*10*time.Microsecond, time.Millisecond)
	firstRuns, ran, stops := newTally(t, t.ops), make([]atomic.Bool, t.ops), make([]func(), t.ops)
	start := open(t, period, func(i int) {
		if !ran[i].Swap(true) {
			firstRuns.mark(i)
		}
	})
	t.time(func() {
		for i := range stops {
			stops[i] = start(i)
		}
		firstRuns.wait(t)
		for _, stop := range stops {
			stop()
		}
	})
	t.sample.ns = t.sample.cpu
}

func jobsRow() row {
	return row{"100,000 periodic jobs, CPU time", "job", 100_000, target{against: bestOther}, enter(jobs,
		entry[scheduler]{heddleName, "", ours, heddleJobs},
		entry[scheduler]{"time.AfterFunc", "no limit", plain, timerJobs},
	)}
}

func heddleJobs(t *trial, period time.Duration, body func(int)) func(int) func() {
	ex := newExecutor(t, cores(), executor.Config{})
	return func(i int) func() {
		job := must(periodic.Start(ex, periodic.Every(period), func(context.Context) error { body(i); return nil }))
		return func() { t.check(job.Stop(t.ctx)) }
	}
}

func timerJobs(_ *trial, period time.Duration, body func(int)) func(int) func() {
	return func(i int) func() {
		var stopped atomic.Bool
		var timer *time.Timer
		timer = time.AfterFunc(time.Hour, func() {
			if !stopped.Load() {
				timer.Reset(period)
				body(i)
			}
		})
		timer.Reset(period) // only now may the function read timer
		return func() {
			stopped.Store(true)
			timer.Stop()
		}
	}
}
