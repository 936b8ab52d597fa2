/* What must hold. Each property has a variable, so that spin's report names it. */

hidden byte no_lost_wake_up, no_task_runs_twice, limit_holds, no_deadlock, no_place_lost
#define CHECK(property, condition) property = (condition); assert(property)

/* No lost wake-up. Any task may run for ever, and any submitter may never come.
 * So whenever no goroutine is in the executor's code, nothing may be waiting
 * for a place that is there to be had. */
#define stranded(t) (ready(t) && (pinned[t] -> idle[worker[t]] : idleCount > 0))
#define homeless(t) ((owes(t) || lacks(t)) && idleCount > 0)
#define wishAt(t, w) (ready(t) && wished[t] && (!pinned[t] || worker[t] == w))
#define wishAtCursor(t) wishAt(t, stayPlace[cursor])

inline checkSettled() {
	if
	:: awake == 0 && mu == NONE ->
		CHECK(no_lost_wake_up, !ANY(stranded) && !ANY(homeless));
		for (cursor : 0 .. TASKS-1) {
			CHECK(no_lost_wake_up, !(offers(cursor) && ANY(wishAtCursor)))
		}
	:: else
	fi
}

inline rest() { awake--; checkSettled() }

/* The limit. A task is let through when the holder of a place finds that nobody
 * owes one. Then fewer than WORKERS may be computing, debtors included. */
#define isComputing(t) computes[t]
inline checkLetThrough() { CHECK(limit_holds, COUNT(isComputing) < WORKERS) }

/* A waiter may resume between that and the start. But no two tasks ever compute
 * in one place, and one that has no place is a debtor. */
#define placeOf(t) (away[t] -> stayPlace[t] : worker[t])
#define computesInCursor(t) (computes[t] && placeOf(t) == cursor)
inline compute(t) {
	cursor = placeOf(t);
	CHECK(limit_holds, (cursor == 0 -> owes(t) : !idle[cursor] && !ANY(computesInCursor)));
	computes[t] = true
}

inline start(t) {
	CHECK(no_task_runs_twice, !started[t]);
	started[t] = true;
	compute(t)
}

#define unended(t) (status[t] != ENDED)

active proctype AtTheEnd() {
	atomic {
		timeout ->
		CHECK(no_deadlock, !ANY(unended) && mu == NONE && awake == 0);
		CHECK(no_place_lost, idleCount == WORKERS && searching == 0 && !attention)
	}
}
