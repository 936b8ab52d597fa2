/* The executor's state. Names follow the Go code. Worker IDs count from 1, and
 * 0 is "no place". */

/* Every process is one atomic block, which STEP breaks: a rendezvous takes the
 * processor from its sender. STEP stands before each operation on memory that is
 * shared without a lock, so any other goroutine can come in between any two. */
chan preempt = [0] of { bit }
#define STEP preempt!0

active proctype Scheduler() { end: do :: preempt?0 od }

#define NONE 255

/* A task's state word. */
mtype:Status = { CREATED, QUEUED, RUNNING, ENDED }
mtype:Status status[TASKS] = CREATED
byte worker[TASKS]  /* whose queue it is in, and then who started it */
bool pinned[TASKS], away[TASKS], lending[TASKS], yielded[TASKS]

/* Read without a lock. */
byte unpinnedIn[WORKERS+1], pinnedIn[WORKERS+1]  /* queuedOf */
bool backlog[WORKERS+1]
bool idle[WORKERS+1] = true
byte idleCount = WORKERS
byte searching
bool attention

/* Under mu: the stays, the lists that they are on, and the wishes. */
#define OFFERS  1
#define OWING   2
#define LACKING 3
byte stayPlace[TASKS], waits[TASKS], yields[TASKS], loans[TASKS], list[TASKS]
bool wished[TASKS]

/* Promela has no recursion, and the functions under mu call one another. So the
 * holder of mu puts its calls on a stack, and the process Locked makes them. */
mtype:Call = { WAKE_UP, WAKE_SEARCHER, RECHECK, RELEASE, ARRANGE, FILL, WISH }
mtype:Call calls[4]
byte arguments[4], depth
byte mu = NONE  /* the process that waits for the calls, or NOBODY */
#define NOBODY 254
chan enter = [0] of { bit }
chan leave = [0] of { byte }

inline call(function, argument) { calls[depth] = function; arguments[depth] = argument; depth++ }
inline lock() { STEP; mu == NONE; mu = _pid }
inline unlock() { enter!0; leave?eval(_pid) }
inline locked(function, argument) { lock(); call(function, argument); unlock() }

/* Goroutines. Each is free, or has a place to search from or a task to run. */
#define GOROUTINES (WORKERS + SPARE)
bool taken[GOROUTINES]
byte givenPlace[GOROUTINES], givenTask[GOROUTINES] = NONE, givenLender[GOROUTINES]
byte givenFrom[TASKS]  /* the queue that still counts a task that fill has claimed */

/* For the checks alone. */
byte awake            /* goroutines that are in the executor's code */
bool started[TASKS]
bool computes[TASKS]  /* its function runs, and does not wait */

hidden byte cursor

/* A scenario has at most four tasks. */
#define ANY(test) (test(0) || (TASKS > 1 && test(1 % TASKS)) || (TASKS > 2 && test(2 % TASKS)) || (TASKS > 3 && test(3 % TASKS)))
#define COUNT(test) (test(0) + (TASKS > 1 && test(1 % TASKS)) + (TASKS > 2 && test(2 % TASKS)) + (TASKS > 3 && test(3 % TASKS)))
/* PICK tries every task that passes, which covers every order of a queue or list. */
#define PICK(into, test) if \
	:: test(0) -> into = 0 \
	:: TASKS > 1 && test(1 % TASKS) -> into = 1 \
	:: TASKS > 2 && test(2 % TASKS) -> into = 2 \
	:: TASKS > 3 && test(3 % TASKS) -> into = 3 \
	:: else -> into = NONE \
	fi

#define kind(t) ((t) == 0 -> T0 : ((t) == 1 -> T1 : ((t) == 2 -> T2 : T3)))
#define ready(t) (status[t] == QUEUED)
#define offers(t) (list[t] == OFFERS)
#define owes(t) (list[t] == OWING)
#define lacks(t) (list[t] == LACKING)
