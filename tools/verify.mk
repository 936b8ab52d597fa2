.PHONY: verify verify-deep verify-if-installed

test: verify-if-installed

verify-if-installed:
	@if command -v spin >/dev/null && command -v gcc >/dev/null; then $(MAKE) --no-print-directory verify; \
	else echo "SKIPPED: make verify, the model check of the wake protocol, because spin or gcc is not on PATH."; fi

# Scenarios, in which spin must find no error. verify/wake.pml explains the settings.
# The larger ones leave out pins and detours.
MODEL_LEAN := PINNING=0 DETOURS=0
holds.two-submitters    := WORKERS=2 T0=PLAIN T1=PLAIN
holds.three-workers     := WORKERS=3 T0=PLAIN T1=PLAIN $(MODEL_LEAN)
holds.caller-borrows    := WORKERS=2 T0=HELPED T1=PLAIN DETOURS=0
holds.promise           := WORKERS=2 T0=PROMISED T1=PLAIN DETOURS=0
holds.child             := WORKERS=2 T0=PARENT T1=PLAIN T2=PLAIN $(MODEL_LEAN)
holds.child-blocks      := WORKERS=3 T0=PARENT T1=BLOCKER
holds.child-promised    := WORKERS=1 T0=PARENT T1=PROMISED T2=PLAIN
holds.parent-quits      := WORKERS=2 T0=QUITTER T1=BLOCKER
holds.parent-owes       := WORKERS=1 T0=QUITTER T1=BLOCKER T2=PLAIN
holds.two-parents       := WORKERS=1 T0=PARENT T1=PLAIN T2=QUITTER T3=BLOCKER SPARE=4 $(MODEL_LEAN)
holds.bell              := DRAIN=1

deep.three-submitters   := WORKERS=2 T0=PLAIN T1=PLAIN T2=PLAIN $(MODEL_LEAN)
deep.two-debtors        := WORKERS=1 T0=BLOCKER T1=BLOCKER T2=PLAIN $(MODEL_LEAN)

# The model with one part taken out, and the property that must then fail.
fails.no-recheck        := no_lost_wake_up    $(holds.two-submitters) RECHECK_BACKLOG=0
fails.no-pinned-recheck := no_lost_wake_up    $(holds.two-submitters) RECHECK_PINNED=0
fails.no-second-look    := no_lost_wake_up    $(holds.two-submitters) SECOND_LOOK=0
fails.no-chain          := no_lost_wake_up    $(holds.two-submitters) CHAIN=0
fails.no-compare        := no_task_runs_twice $(holds.two-submitters) COMPARE=0
fails.no-debts          := limit_holds        $(holds.parent-owes) DEBTS=0
fails.attention-dips    := limit_holds        $(holds.child-promised) STEADY=0
fails.bell-undrained    := no_early_return    DRAIN=0

model-cases = $(addprefix model/,$(sort $(filter $(1),$(.VARIABLES))))

# Checks the models in verify/ with spin.
verify:
	@$(MAKE) --no-print-directory -j2 $(call model-cases,holds.% fails.%)

# The scenarios that take minutes and gigabytes.
verify-deep:
	@$(MAKE) --no-print-directory $(call model-cases,deep.%) MODEL_CFLAGS="-O1 -DCOLLAPSE" MODEL_HASH_BITS=26

# For a small scenario, optimising takes longer than it saves.
MODEL_CFLAGS := -O0
MODEL_HASH_BITS := 22

# Runs spin with the settings $(1), and leaves its log and any trail in bin/$@.
# Partial order reduction is off, since the checks read every process's state.
model-search = rm -rf bin/$@ && mkdir -p bin/$@ && cd bin/$@ && \
	spin $(addprefix -D,$(1)) -a "$(CURDIR)/verify/$(if $(findstring bell,$@),bell,wake).pml" && \
	gcc $(MODEL_CFLAGS) -w -DSAFETY -DNOREDUCE -DNOFAIR -DMEMLIM=8000 -o pan pan.c && \
	./pan -n -m100000 -w$(MODEL_HASH_BITS) >log

# pan exits with 0 whatever it finds, and also when it runs out of depth or memory.
define model-holds
@$(call model-search,$($(@F))) && grep -q 'errors: 0$$' log && ! grep -Eq 'not completed|too small' log && \
	awk '/states, stored/ { printf "%-30s no error in %d states\n", "$(@F)", $$1 }' log || \
	{ cat log; echo "$(@F): the search found an error, or was not complete; see bin/$@"; exit 1; }
endef

model/holds.%:
	$(model-holds)

model/deep.%:
	$(model-holds)

model/fails.%:
	@$(call model-search,$(wordlist 2,99,$($(@F)))) && grep -q 'assertion violated $(firstword $($(@F))) ' log && \
		printf '%-30s breaks %s, as it must\n' $(@F) $(firstword $($(@F))) || \
		{ cat log; echo "$(@F): $(firstword $($(@F))) should have failed; see bin/$@"; exit 1; }
