// Package waitstrategy decides what a worker does when it finds no task.
//
// Looking again answers the next task sooner, and costs CPU time. Parking is
// free, and costs a wake-up. The strategies here are ordinary plugins. To write
// another, implement [WaitStrategy] and check it with package waittest.
package waitstrategy

// WaitStrategy chooses between looking again and parking. The executor carries
// out the step, so no strategy can lose a wake-up.
type WaitStrategy interface {
	// Next is called by a worker that has looked for a task misses times in a
	// row, starting at 1, and found none. Workers call it concurrently, under
	// no lock. It must not block.
	//
	// If Next panics or returns nonsense, the executor reports that and parks
	// the worker.
	Next(misses int) Step
}

// Step is what a worker does next.
type Step int

// The steps.
const (
	// StepPark sleeps until there is work.
	StepPark Step = iota
	// StepYield lets other goroutines run, and then looks again.
	StepYield
	// StepSpin looks again at once.
	StepSpin
)

// MaxMisses is where a worker parks whatever its strategy says, so that an
// idle executor uses no CPU.
const MaxMisses = 1 << 16

// Park is the default strategy: it parks at the first miss.
func Park() WaitStrategy { return phases{name: "park"} }

// Yield yields 256 times and then parks.
func Yield() WaitStrategy { return phases{name: "yield", yields: 256} }

// Spin spins 4,096 times and then parks. Use it only with cores to spare.
func Spin() WaitStrategy { return phases{name: "spin", spins: 4096} }

// Backoff spins 64 times, yields 16 times and then parks.
func Backoff() WaitStrategy { return phases{name: "backoff", spins: 64, yields: 16} }

type phases struct {
	name          string
	spins, yields int
}

func (p phases) String() string { return p.name }

func (p phases) Next(misses int) Step {
	switch {
	case misses <= p.spins:
		return StepSpin
	case misses <= p.spins+p.yields:
		return StepYield
	}
	return StepPark
}
