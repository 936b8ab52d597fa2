package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"
)

// A plan says what to measure, and how much.
type plan struct {
	rows, only *regexp.Regexp
	rounds     int
	scale      float64
	patience   time.Duration
}

// A score is the median of a contender's samples.
type score struct {
	contender
	sample
}

// An outcome is a row as measured with one kind of context.
type outcome struct {
	row     row
	context string
	scores  []score
}

// measure runs the rows that p selects, and calls each with every outcome.
func (p plan) measure(rows []row, each func(outcome)) error {
	for _, r := range rows {
		for _, kind := range contextKinds() {
			if !p.rows.MatchString(r.name) && !p.rows.MatchString(r.name+"/"+kind.name) {
				continue
			}
			scores, err := p.race(r, kind)
			if err != nil {
				return fmt.Errorf("%s/%s: %w", r.name, kind.name, err)
			}
			if len(scores) > 0 {
				each(outcome{r, kind.name, scores})
			}
		}
	}
	return nil
}

// race returns the score of each contender at its best setting.
func (p plan) race(r row, kind contextKind) ([]score, error) {
	ops := max(1, int(float64(r.ops)*p.scale))
	run := func(c contender) (sample, error) { return runTrial(c, kind, ops, p.patience) }
	field := slices.DeleteFunc(slices.Clone(r.contenders), func(c contender) bool { return !p.only.MatchString(c.name) })
	if p.rounds > 1 { // for one round, a heat would cost more than the race
		var err error
		if field, err = qualify(field, run); err != nil {
			return nil, err
		}
	}

	samples := make([][]sample, len(field))
	for round := range p.rounds {
		for turn := range field {
			i := (round + turn) % len(field) // nobody always runs first
			s, err := run(field[i])
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}

	var scores []score
	for i, c := range field {
		s := score{c, medians(samples[i])}
		switch at := slices.IndexFunc(scores, func(o score) bool { return o.name == c.name }); {
		case at < 0:
			scores = append(scores, s)
		case s.ns < scores[at].ns:
			scores[at] = s
		}
	}
	return scores, nil
}

// qualify warms every contender up, and drops the settings that were, twice
// running, far behind another setting of the same library.
func qualify(all []contender, run func(contender) (sample, error)) ([]contender, error) {
	const farBehind = 1.2
	first := make([]float64, len(all))
	best := map[string]float64{}
	for i, c := range all {
		s, err := run(c)
		if err != nil {
			return nil, err
		}
		first[i] = s.ns
		if ns, ok := best[c.name]; !ok || s.ns < ns {
			best[c.name] = s.ns
		}
	}
	var field []contender
	for i, c := range all {
		ns, limit := first[i], farBehind*best[c.name]
		if ns > limit {
			s, err := run(c)
			if err != nil {
				return nil, err
			}
			ns = math.Min(ns, s.ns)
		}
		if ns <= limit {
			field = append(field, c)
		}
	}
	return field, nil
}

func medians(samples []sample) sample {
	median := func(field func(sample) float64) float64 {
		values := make([]float64, len(samples))
		for i, s := range samples {
			values[i] = field(s)
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return sample{
		ns:     median(func(s sample) float64 { return s.ns }),
		cpu:    median(func(s sample) float64 { return s.cpu }),
		allocs: median(func(s sample) float64 { return s.allocs }),
	}
}

// fastest returns the best of the scores that match. It reports false unless
// all contenders that match were measured, which -only can prevent.
func (o outcome) fastest(match func(contender) bool) (best score, ok bool) {
	for _, c := range o.row.contenders {
		if !match(c) {
			continue
		}
		at := slices.IndexFunc(o.scores, func(s score) bool { return s.name == c.name })
		if at < 0 {
			return score{}, false
		}
		if !ok || o.scores[at].ns < best.ns {
			best, ok = o.scores[at], true
		}
	}
	return best, ok
}

func (o outcome) best(s side) (score, bool) {
	return o.fastest(func(c contender) bool { return c.side == s })
}

func (o outcome) named(name string) (score, bool) {
	return o.fastest(func(c contender) bool { return c.name == name })
}
