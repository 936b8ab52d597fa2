package execdebug

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

var screenshots = flag.String("screenshots", "", "write the pictures of docs/debug.md to this directory")

// TestScreenshots runs two minutes of a made-up load on fake time, and shows
// Chromium what the monitor made of it.
func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("run by make screenshots")
	}
	for workers, height := range map[int]int{4: 860, 1000: 1240} {
		var data []byte
		var monitor *Monitor
		inBubble(t, executor.Config{Name: "images", Workers: workers}, func(t *testing.T, f *fixture) {
			require.NoError(t, f.monitor.Watch(f.observed(executor.Config{Name: "mail"})))
			f.startJob("purge-cache", periodic.Every(15*time.Second), nil)
			f.startJob("sync-quotas", periodic.Cron("* * * * *"), errors.New("quota service: 503 Service Unavailable"))
			f.load(workers)
			data, monitor = f.request(http.MethodGet, "/?format=json").Body.Bytes(), f.monitor
		})
		file := filepath.Join(*screenshots, fmt.Sprintf("debug-%d.png", workers))
		browse(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if req.URL.Query().Has("format") {
				_, _ = w.Write(data)
				return
			}
			monitor.ServeHTTP(w, req)
		}), "--screenshot="+file, fmt.Sprintf("--window-size=1280,%d", height), "--hide-scrollbars")
		require.FileExists(t, file)
	}
}

func (f *fixture) startJob(name string, schedule periodic.Schedule, failure error) {
	job, err := periodic.Start(f.ex, schedule, taking(time.Second/10, failure), periodic.WithTaskOptions(executor.WithName(name)))
	require.NoError(f.t, err)
	require.NoError(f.t, f.monitor.WatchJob(job))
}

// load comes in waves that just overload the workers.
func (f *fixture) load(workers int) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The pictures should not change from run to run.
	mean, usable := 0.6, 0.85*float64(workers)
	if workers < 10 {
		mean, usable = 0.03, 0.75*float64(workers)
	}
	for now := 0.0; now < 127; {
		gap := random.ExpFloat64() * mean / usable / (0.85 + 0.36*math.Sin(now/6.2))
		time.Sleep(time.Duration(gap * float64(time.Second)))
		if int(now) != int(now+gap) {
			f.trouble(int(now + gap))
		}
		now += gap
		length := time.Duration(random.ExpFloat64() * mean * float64(time.Second))
		switch name := []string{"resize", "thumbnail", "upload"}[random.IntN(3)]; {
		case name == "upload" && random.IntN(12) == 0:
			f.post(name, taking(length, errors.New("put object: connection reset by peer")))
		default:
			f.post(name, taking(length, nil), executor.WithKey(fmt.Sprint("image-", random.IntN(100_000))))
		}
	}
}

func (f *fixture) trouble(second int) {
	switch second {
	case 40:
		f.post("decode", func(context.Context) error { panic("image has no frames") })
	case 60:
		f.post("scan", forever, executor.WithTimeout(time.Second))
	case 80:
		f.post("export-album", forever, executor.WithKey("album-77"))
	case 120:
		f.post("notify", taking(0, errors.New("webhook: 429 Too Many Requests")), executor.WithRetry(onceMore(time.Minute)))
	}
}
