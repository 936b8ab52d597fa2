package periodic_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

func ExampleStart() {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{})
	if err != nil {
		log.Fatal(err)
	}
	refreshed := make(chan struct{})
	refreshPrices := func(context.Context) error {
		close(refreshed)
		return nil
	}

	job, err := periodic.Start(ex, periodic.Every(time.Hour), refreshPrices,
		periodic.Immediate(),
		periodic.WithJitter(time.Minute),
		periodic.WithTaskOptions(executor.WithName("prices"), executor.WithTimeout(30*time.Second)),
	)
	if err != nil {
		log.Fatal(err)
	}

	<-refreshed
	fmt.Println(job.Stop(ctx), ex.Shutdown(ctx))
	stats := job.Stats()
	fmt.Println(stats.Name, stats.Schedule, stats.Runs)
	// Output:
	// <nil> <nil>
	// prices every 1h0m0s 1
}

func ExampleCron() {
	nightly := periodic.Cron("CRON_TZ=Europe/Berlin 30 2 * * *")
	tick := time.Date(2026, time.March, 28, 0, 0, 0, 0, time.UTC)
	for range 3 {
		tick = nightly.Next(tick)
		fmt.Println(tick.Format("Jan 2 15:04 MST"))
	}
	// Output:
	// Mar 28 02:30 CET
	// Mar 29 03:00 CEST
	// Mar 30 02:30 CEST
}
