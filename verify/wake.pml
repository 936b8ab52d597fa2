/* A model of how the executor wakes workers and hands places over. "make verify"
 * has spin try every interleaving of the scenarios in tools/verify.mk.
 *
 *   state.pml   the executor's state, and how goroutines take turns
 *   search.pml  submitting, searching and claiming, which take no lock
 *   locked.pml  waking, and moving places, under mu
 *   checks.pml  the properties
 *   wake.pml    the goroutines: loop.go, await.go and the tasks' own functions
 *
 * The policy may choose any worker, and a queue any order. Left out are keys,
 * full queues, rate limits, forks, Pause, Resize and shutdown, and children that
 * have children. A livelock would not be found. bell.pml covers bell.go. */

/* The kinds of task. */
#define PLAIN    1  /* computes and returns */
#define PARENT   2  /* submits the next task and waits for it */
#define QUITTER  3  /* a PARENT whose wait may be cut short by its context */
#define BLOCKER  4  /* calls Blocking, which returns at any time */
#define PROMISED 5  /* waits for a promise that the PLAIN tasks fulfil */
#define HELPED   6  /* its submitter waits in a scope, and borrows a place to run it */

/* The scenario: WORKERS, and the kinds T0 to T3. Each task that is not a child
 * has a submitter of its own. */
#ifndef WORKERS
#define WORKERS 2
#endif
#ifndef T0
#define T0 PLAIN
#define T1 PLAIN
#endif
#if defined(T3)
#define TASKS 4
#elif defined(T2)
#define TASKS 3
#define T3 0
#else
#define TASKS 2
#define T2 0
#define T3 0
#endif
#define HAS(k) (T0 == k || T1 == k || T2 == k || T3 == k)
#ifndef PINNING
#define PINNING 1  /* the policy may pin any task */
#endif
#ifndef DETOURS
#define DETOURS 1  /* a worker may linger, and may try any queue before its own */
#endif
/* Goroutines beyond one a place. Too few is an error: an index out of range. */
#ifndef SPARE
#define SPARE 2
#endif

/* Parts of the protocol. Setting one to 0 must make spin find an error. */
#ifndef RECHECK_BACKLOG
#define RECHECK_BACKLOG 1  /* W2 looks at the backlog */
#endif
#ifndef RECHECK_PINNED
#define RECHECK_PINNED 1   /* W2 looks at the worker's pinned tasks */
#endif
#ifndef SECOND_LOOK
#define SECOND_LOOK 1      /* whoever clears a backlog bit looks at the queue again */
#endif
#ifndef CHAIN
#define CHAIN 1            /* the last searcher to find a task wakes the next */
#endif
#ifndef COMPARE
#define COMPARE 1          /* claim compares before it swaps */
#endif
#ifndef STEADY
#define STEADY 1           /* attention stays set while arrange moves a debtor */
#endif
#ifndef DEBTS
#define DEBTS 1            /* no task starts while another owes a place */
#endif

#include "state.pml"
#include "checks.pml"
#include "search.pml"
#include "locked.pml"

#define isParent(t) (kind(t) == PARENT || kind(t) == QUITTER)
#define isChild(t) (t > 0 && isParent(t-1))
#define unfulfilled(t) (kind(t) == PLAIN && status[t] != ENDED)

inline beginWait(t) { lock(); computes[t] = false; stayOf(t); waits[t]++; call(ARRANGE, t); unlock() }

inline yield(t) { lock(); yields[t]++; call(ARRANGE, t); unlock(); yielded[t] = isChild(t) }

inline endWait(t) { lock(); waits[t]--; yields[t] = 0; call(ARRANGE, t); unlock(); compute(t) }

/* The goroutine is in the user's code, or blocked, for as long as it likes. */
inline outside() { rest(); STEP; awake++ }

/* end and vacate. They leave in held the place that the goroutine has now. */
inline finish(t, held) {
	computes[t] = false; status[t] = ENDED; yielded[t] = false;
	if
	:: away[t] ->
		STEP; mu == NONE; held = stayPlace[t]; forget(t);
		if
		:: held == 0 && owed > 0 -> mu = _pid; repay(held); unlock()
		:: else
		fi
	:: else
	fi;
	worker[t] = 0
}

/* run, for a task that has no child. */
inline runLeaf(t, held) {
	start(t);
	outside();
	if
	:: kind(t) != BLOCKER && kind(t) != PROMISED
	:: else ->
		beginWait(t);
		yield(t);
		rest(); STEP; kind(t) == BLOCKER || !ANY(unfulfilled); awake++;
		endWait(t);
		outside()
	fi;
	finish(t, held)
}

inline runIfReady(wanted, claimed, held) {
	STEP;
	claimed = (ready(wanted) && (!pinned[wanted] || worker[wanted] == held) -> wanted : NONE);
	if
	:: claimed != NONE -> STEP; swap(claimed, held, from)
	:: else
	fi;
	if
	:: claimed != NONE -> departed(claimed, from); runLeaf(claimed, held)
	:: else
	fi;
	claimed = 0
}

/* lend and takeBack. */
inline lend() {
	computes[t] = false; checkLetThrough();
	lending[t] = true; lent = worker[t]; owed = t + 1;
	runIfReady(t+1, child, lent);
	if
	:: lent == worker[t] -> lending[t] = false; lent = 0; owed = 0
	:: else ->
		lock(); stayOf(t); waits[t]--;
		if
		:: owed == 0 -> call(ARRANGE, t)
		:: else -> repay(lent)
		fi;
		lent = 0; unlock()
	fi;
	compute(t)
}

/* run, await and waitFor. */
inline runParent() {
	start(t);
	outside();
	submit(t+1, victim);
	STEP;
	if
	:: !attention -> lend(); STEP
	:: true  /* also when the wait's context ends sooner than the task's */
	fi;
	if
	:: status[t+1] == ENDED
	:: else ->
		if
		:: ready(t+1) -> locked(WISH, t+1)
		:: else
		fi;
		beginWait(t);
		do
		:: rest(); STEP;
			if
			:: status[t+1] == ENDED || kind(t) == QUITTER -> awake++; break
			:: yielded[t+1] && yields[t] == 0 -> awake++; yield(t)
			fi
		od;
		endWait(t)
	fi;
	outside();
	finish(t, place)
}

/* find and permit. */
inline find() {
	STEP;
	if
	:: attention && DEBTS -> STEP; mu == NONE; allowed = !ANY(owes) && !ANY(lacks)
	:: else -> allowed = true
	fi;
	if
	:: allowed -> checkLetThrough(); next()
	:: else
	fi
}

/* work, up to the lock in park. */
inline work() {
	isSearching = true;
	do
	:: place == 0 -> break
	:: else ->
		find();
		if
		:: t == NONE && allowed && DETOURS ->  /* linger */
			allowed = false;
			if
			:: !isSearching -> STEP; isSearching = true; searching++
			:: else
			fi
		:: t == NONE -> allowed = false; break
		:: else ->
			allowed = false;
			departed(t, from);
			if
			:: isSearching -> isSearching = false; stopSearching(victim)
			:: else
			fi;
			if
#if HAS(PARENT) || HAS(QUITTER)
			:: isParent(t) -> runParent()
#endif
			:: else -> runLeaf(t, place)
			fi;
			t = NONE
		fi
	od
}

#define FIRST_GOROUTINE 3  /* after Scheduler, AtTheEnd and Locked */

active [GOROUTINES] proctype Goroutine() {
#define me (_pid - FIRST_GOROUTINE)
	byte place, t = NONE, child, lent, owed, from, victim, looks;
	bool isSearching, allowed;
end:	do
	:: atomic {
		taken[me] -> place = givenPlace[me]; givenPlace[me] = 0;
		if
		:: givenTask[me] == NONE ->
			work();
			lock();  /* the rest of park */
			searching = searching - isSearching;
			if
			:: place > 0 -> call(RELEASE, place)
			:: else
			fi
		:: else ->  /* runBorrowed */
			t = givenTask[me]; givenTask[me] = NONE; owed = givenLender[me] + 1;
			departed(t, givenFrom[t]);
			runLeaf(t, place);
			lock();
			repay(place)
		fi;
		/* It is free at once, so that the calls can wake it again. */
		place = 0; t = NONE; isSearching = false; givenLender[me] = 0; taken[me] = false; awake--;
		mu = NOBODY; enter!0
	}
	od
}

/* borrow, runIfReady and release. */
inline help(own) {
	STEP;
	if
	:: idleCount > 0 ->
		lock(); idlePlace(w);
		if
		:: w > 0 && !attention -> checkLetThrough(); occupy(w)
		:: else -> w = 0
		fi;
		unlock()
	:: else
	fi;
	if
	:: w > 0 ->
		runIfReady(own, t, w);
		locked(RELEASE, w); w = 0
	:: else
	fi
}

active [TASKS] proctype Submitter() {
#define mine (_pid - FIRST_GOROUTINE - GOROUTINES)
	byte owed, w, t, from;
end:	atomic {
		!isChild(mine) -> awake++; submit(mine, w);
#if HAS(HELPED)
		if
		:: kind(mine) == HELPED -> help(mine)
		:: else
		fi;
#endif
		rest()
	}
}
