package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// awaitMetric waits for a series of the io executor to have a value.
func (s *service) awaitMetric(t *testing.T, name, value string) {
	series := regexp.MustCompile(`(?m)^` + name + `\{heddle_executor="io".*\} ` + value + `$`)
	s.await(t, series.String(), func() bool { return series.MatchString(s.adminPage(t, "/metrics")) })
}

func TestAdminPagesAreOnLoopbackAlone(t *testing.T) {
	s := startService(t, nil, exampleConfig(t), "-flush-every", "1h")
	assert.Contains(t, s.mustOrder(t, "yarn", http.StatusAccepted).body, `"cents":690`)
	s.mustOrder(t, "", http.StatusBadRequest)
	s.awaitMetric(t, "heddle_task_run_time_seconds_count", "5")

	assert.Regexp(t, `^http://127\.0\.0\.1:`, s.admin)
	assert.Contains(t, s.adminPage(t, "/debug/heddle"), "<html")
	view := s.adminPage(t, "/debug/heddle?format=json")
	for _, name := range []string{`"default"`, `"io"`, `"flush store"`} {
		assert.Contains(t, view, name)
	}
	public, err := get(s.url + "/debug/heddle")
	if assert.NoError(t, err) {
		assert.Equal(t, http.StatusNotFound, public.status)
	}
	s.terminate(t)
}

func TestChangedConfigAppliesWithoutARestart(t *testing.T) {
	config := exampleConfig(t)
	s := startService(t, nil, config)
	s.awaitMetric(t, "heddle_workers_limit", "64")
	s.configure(t, strings.Replace(config, "workers: 64", "workers: 5", 1))
	s.awaitMetric(t, "heddle_workers_limit", "5")

	s.configure(t, strings.Replace(config, "workers: 64", "workers: many", 1))
	s.await(t, "the refusal", func() bool { return len(s.lines(t, "config not reloaded; the old settings stay")) > 0 })
	s.awaitMetric(t, "heddle_workers_limit", "5")
	s.mustOrder(t, "yarn", http.StatusAccepted)
	s.terminate(t)
}
