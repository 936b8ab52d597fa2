.PHONY: mutate scale-executor

# MUTANTS picks edits by guarantee and name, as in MUTANTS=07 or MUTANTS=07/promise.
mutate:
	go test ./verify/mutate -v -count=1 -timeout 0 -run 'TestEachEditIsCaught/$(MUTANTS)' -mutate.run

scale: scale-executor

scale-executor:
	HEDDLE_SCALE=1 go test ./executor -count=1 -timeout 30m
