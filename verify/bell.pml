/* A model of bell.go: three goroutines each wait for either of two tasks, which
 * share one bell. A wait may be interrupted at any time, or never. */

#ifndef DRAIN
#define DRAIN 1  /* an interrupted waiter takes the ring that is on its way */
#endif

bool ended[2], belled[2]  /* two parts of one word */
bool taken
chan ring = [1] of { bit }

hidden byte no_early_return, no_stale_ring, no_deadlock
#define CHECK(property, condition) d_step { property = (condition); assert(property) }

active [2] proctype Ender() {
	bool rings;
	atomic { ended[_pid] = true; rings = belled[_pid] }
	if
	:: rings -> CHECK(no_stale_ring, len(ring) == 0); ring!0
	:: else
	fi
}

byte returned

/* sleepOn. */
active [3] proctype Waiter() {
	bit t;
	bool mayQuit, quit, hasBell, over;
	atomic { select(t : 0 .. 1); select(mayQuit : 0 .. 1) }
	atomic { hasBell = !taken; taken = true }
	if
	:: !hasBell ->
		if
		:: ended[t]
		:: mayQuit -> quit = true
		fi
	:: else ->
		atomic { belled[t] = true; over = ended[t] }
		if
		:: over
		:: else ->
			if
			:: ring?0
			:: mayQuit ->
				atomic { quit = true; belled[t] = false; over = ended[t] }
				if
				:: over && DRAIN -> ring?0
				:: else
				fi
			fi
		fi;
		taken = false
	fi;
	CHECK(no_early_return, quit || ended[t]);
	atomic { returned++; t = 0; mayQuit = false; quit = false; hasBell = false; over = false }  /* fewer states */
}

active proctype AtTheEnd() {
	timeout -> CHECK(no_deadlock, returned == 3)
}
