package main

import "slices"

// A suite is the rows of one table.
type suite struct {
	name string
	rows func() []row
}

const targetSuite = "targets"

func suites() []suite {
	return []suite{{targetSuite, targetRows}, {"extra", extraRows}, {"sweep", sweepRows}, {"fleet", fleetRows}}
}

func targetRows() []row {
	return slices.Concat(
		postRows(), futureRows(), []row{scopeRow()}, loopRows(), []row{joinRow()},
		longTaskRows(), []row{mapSeqRow(), sortRow()},
		keyRows(), []row{urgentRow()}, tracedRows(), []row{idleRow()},
	)
}

func extraRows() []row {
	return slices.Concat(
		handleRows(), optionRows(), pluginRows(), fullRows(),
		nestedScopeRows(), []row{statsRow(), jobsRow(), wiredRow()}, programRows(),
	)
}
