# The soak makes eight runs: four values of GOMAXPROCS, without and with -race.
# SOAK_TIME is the least time of each. SOAK_TASKS is the least number of tasks in
# the four without -race together; the slower four add a five-hundredth of that.
SOAK_TASKS ?= 0
SOAK_TIME ?= $(if $(filter 0,$(SOAK_TASKS)),30s,0s)
SOAK = go test ./verify/soak -v -count=1 -timeout 0 -cpu 1,2,8,32 -soak.time $(SOAK_TIME)

.PHONY: soak scale

soak:
	$(SOAK) -soak.tasks $$((($(SOAK_TASKS) + 3) / 4))
	$(SOAK) -soak.tasks $$(($(SOAK_TASKS) / 2000)) -race

scale:
	go test ./verify/scale -v -count=1 -scale.full
