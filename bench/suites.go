package main

import "slices"

// A suite is the rows of one table.
type suite struct {
	name string
	rows func() []row
}

func suites() []suite {
	return []suite{{"targets", targetRows}}
}

func targetRows() []row {
	return slices.Concat(postRows(), futureRows(), longTaskRows(), []row{idleRow()})
}
