/* The side that does not take mu: wake.go, inbox.go, take.go and steal.go. */

/* needsSearcher reads two counters, one after the other. */
#define IF_NEEDS_SEARCHER(then) STEP; if \
	:: idleCount > 0 -> STEP; if :: searching == 0 -> then :: else fi \
	:: else \
	fi

/* S2 and S3. */
inline advertise(w) {
	STEP; backlog[w] = true;
	IF_NEEDS_SEARCHER(locked(WAKE_SEARCHER, w))
}

/* push, append and announce. The policy may choose any worker, and may pin. */
inline submit(t, w) {
	select(w : 1 .. WORKERS);
	worker[t] = w;
	if  /* S1 */
	:: unpinnedIn[w]++
	:: PINNING -> pinned[t] = true; pinnedIn[w]++
	fi;
	STEP; status[t] = QUEUED;
	if
	:: pinned[t] ->
		STEP;
		if
		:: idle[w] -> locked(WAKE_UP, w)
		:: else
		fi
	:: else -> advertise(w)
	fi;
	w = 0
}

/* clearBacklog, for a worker that seemed to have nothing to steal. */
#define CLEAR_BACKLOG(w, ifRestored) STEP; backlog[w] = false; STEP; if \
	:: SECOND_LOOK && unpinnedIn[w] > 0 -> STEP; backlog[w] = true; ifRestored \
	:: else \
	fi

/* findBacklog leaves a worker in w, or 0. */
inline findBacklog(w) {
	w = 1;
	do
	:: w > WORKERS -> w = 0; break
	:: else ->
		STEP;
		if
		:: backlog[w] ->
			STEP;
			if
			:: unpinnedIn[w] > 0 -> break
			:: else -> CLEAR_BACKLOG(w, break)
			fi
		:: else
		fi;
		w++
	od
}

inline stopSearching(w) {
	STEP; searching--;
	if
	:: searching == 0 && CHAIN ->
		STEP;
		if
		:: idleCount > 0 -> findBacklog(w)
		:: else
		fi
	:: else
	fi;
	if
	:: w > 0 -> advertise(w); w = 0
	:: else
	fi
}

/* The swap of claim, which follows a load that found t ready. On failure t
 * becomes NONE. from is the queue that still counts the task. */
inline swap(t, id, from) {
	if
	:: ready(t) || !COMPARE -> from = worker[t]; status[t] = RUNNING; worker[t] = id; wished[t] = false
	:: else -> t = NONE
	fi
}

inline departed(t, from) {
	STEP;
	if
	:: pinned[t] -> pinnedIn[from]--
	:: else -> unpinnedIn[from]--
	fi;
	from = 0; pinned[t] = false
}

/* takeFrom, by the holder of place. It leaves a task in t, or NONE. */
#define takable(x) (ready(x) && worker[x] == victim && (victim == place || !pinned[x]))
inline takeFrom() {
	do
	:: t != NONE -> break
	:: else ->
		STEP; PICK(t, takable);
		if
		:: t == NONE -> break
		:: else -> STEP; swap(t, place, from)
		fi
	od
}

/* stealAny's walk around the backlog, to the next victim. It ends with 0. */
inline nextVictim() {
	do
	:: looks == WORKERS -> victim = 0; break
	:: else ->
		looks++; victim = victim % WORKERS + 1;
		STEP;
		if
		:: backlog[victim] ->
			STEP;
			if
			:: unpinnedIn[victim] > 0 -> break
			:: else ->
				STEP;  /* confirmBacklog */
				if
				:: unpinnedIn[victim] > 0
				:: else -> CLEAR_BACKLOG(victim, advertise(victim))
				fi
			fi
		:: else
		fi
	od
}

/* next: the worker's own queue, and then the backlog. Before those it may try
 * any queue, as stealUrgent, rescue and a thief's last victim make it do. */
inline next() {
	if
	:: victim = place
	:: DETOURS -> select(victim : 1 .. WORKERS)
	fi;
	looks = (victim == place -> 0 : NONE);
	do
	:: victim == 0 -> break
	:: else ->
		takeFrom();
		if
		:: t != NONE -> victim = 0
		:: t == NONE && looks == NONE -> victim = place; looks = 0
		:: else -> nextVictim()
		fi
	od;
	looks = 0
}
