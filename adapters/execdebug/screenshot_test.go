package execdebug

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

var screenshot = flag.String("screenshot", "", "write the picture of docs/debug.md to this file")

// TestScreenshot runs two minutes of a made-up load on fake time, and shows
// Chromium what the monitor made of it.
func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("run by make debug-screenshot")
	}
	var data []byte
	var monitor *Monitor
	inBubble(t, executor.Config{Name: "images", Workers: 1000}, func(t *testing.T, f *fixture) {
		require.NoError(t, f.monitor.Watch(f.observed(executor.Config{Name: "mail"})))
		f.startJob("purge-cache", periodic.Every(15*time.Second), nil)
		f.startJob("sync-quotas", periodic.Cron("* * * * *"), errors.New("quota service: 503 Service Unavailable"))
		f.load()
		data, monitor = f.request(http.MethodGet, "/?format=json").Body.Bytes(), f.monitor
	})
	browse(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Query().Has("format") {
			_, _ = w.Write(data)
			return
		}
		monitor.ServeHTTP(w, req)
	}), "--screenshot="+*screenshot, "--window-size=1280,1410", "--hide-scrollbars")
	require.FileExists(t, *screenshot)
}

func (f *fixture) startJob(name string, schedule periodic.Schedule, failure error) {
	job, err := periodic.Start(f.ex, schedule, taking(time.Second/10, failure), periodic.WithTaskOptions(executor.WithName(name)))
	require.NoError(f.t, err)
	require.NoError(f.t, f.monitor.WatchJob(job))
}

// load comes in waves that just overload the workers.
func (f *fixture) load() {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // A made-up load.
	mean, usable := 0.6, 0.85*float64(f.ex.Config().Workers)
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
