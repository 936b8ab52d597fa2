package task

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestClockTellsItsFirstReadingFromNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := NewClock()
		assert.Zero(t, clock.Time(0))
		assert.Equal(t, time.Now(), clock.Time(clock.Now()))
		time.Sleep(time.Hour)
		assert.Equal(t, time.Now(), clock.Time(clock.Now()))
	})
}
