/* The side under mu: wake.go, places.go, stay.go and lend.go. Submitters and
 * searchers do not take mu to look, so they see each step of this. */

/* A parked goroutine that is roused and a new one do the same, so both are this. */
inline spawn(place, task, lender) {
	cursor = place - 1;
	do
	:: taken[cursor] -> cursor = (cursor < WORKERS -> WORKERS : cursor + 1)
	:: else -> break
	od;
	taken[cursor] = true; givenPlace[cursor] = place; givenTask[cursor] = task; givenLender[cursor] = lender;
	awake++
}

/* idlePlace replaces w if that is not idle. */
inline idlePlace(w) {
	if
	:: w > 0 && idle[w]
	:: else ->
		w = 1;
		do
		:: w > WORKERS -> w = 0; break
		:: w <= WORKERS && idle[w] -> break
		:: else -> w++
		od
	fi
}

inline occupy(w) { STEP; idle[w] = false; STEP; idleCount-- }

#define needy (ANY(owes) || ANY(lacks))
inline updateAttention() {
	if
	:: attention != needy -> STEP; attention = needy
	:: else
	fi
}

inline enlist(s, to) { list[s] = to; updateAttention() }

inline stayOf(t) {
	if
	:: away[t]
	:: !away[t] && lending[t] -> away[t] = true; lending[t] = false; waits[t] = 1; loans[t] = 1
	:: else -> away[t] = true; stayPlace[t] = worker[t]
	fi
}

inline forget(t) { list[t] = 0; attention = needy; away[t] = false; stayPlace[t] = 0; waits[t] = 0; yields[t] = 0; loans[t] = 0 }

/* repay, with its calls in reverse order for the stack. owed is the seat's lender plus one. */
inline repay(w) {
	if
	:: owed > 0 && status[owed-1] != ENDED ->
		stayOf(owed-1);
		loans[owed-1]--;
		if
		:: stayPlace[owed-1] == 0 -> stayPlace[owed-1] = w
		:: stayPlace[owed-1] > 0 && w > 0 -> call(RELEASE, w)
		:: else
		fi;
		call(ARRANGE, owed-1)
	:: (owed == 0 || status[owed-1] == ENDED) && w > 0 -> call(RELEASE, w)
	:: else
	fi;
	owed = 0
}

inline wakeUp(w) {
	if
	:: w > 0 && idle[w] -> occupy(w); STEP; searching++; spawn(w, NONE, 0)
	:: else
	fi
}

inline wakeSearcher(w) { IF_NEEDS_SEARCHER(idlePlace(w); call(WAKE_UP, w)) }

inline wakeForBacklog(w) {
	findBacklog(w);
	if
	:: w > 0 -> call(WAKE_SEARCHER, w)
	:: else
	fi
}

/* W2. */
inline recheck(w) {
	STEP;
	if
	:: RECHECK_PINNED && pinnedIn[w] > 0 -> wakeUp(w)
	:: else
	fi;
	w = 0;
	if
	:: RECHECK_BACKLOG -> IF_NEEDS_SEARCHER(wakeForBacklog(w))
	:: else
	fi
}

/* W1, unless a task that has started needs the place. */
inline releaseLocked(w) {
	if
	:: ANY(owes) -> PICK(other, owes)
	:: else -> PICK(other, lacks)
	fi;
	call(RECHECK, w);
	if
	:: other != NONE -> stayPlace[other] = w; call(ARRANGE, other)
	:: else -> STEP; idle[w] = true; STEP; idleCount++
	fi
}

inline seekPlace(s) {
	other = worker[s]; idlePlace(other);
	if
	:: other > 0 -> occupy(other); stayPlace[s] = other
	:: other == 0 && waits[s] > 0 -> enlist(s, LACKING)
	:: else ->
		enlist(s, OWING);
		PICK(other, offers);
		if
		:: other != NONE && loans[s] == 0 -> call(ARRANGE, other)
		:: else
		fi
	fi
}

inline offer(s) {
	PICK(other, owes);
	if
	:: other != NONE -> stayPlace[other] = stayPlace[s]; stayPlace[s] = 0; call(ARRANGE, s); call(ARRANGE, other)
	:: else -> enlist(s, OFFERS); call(FILL, s)
	fi
}

inline arrange(s) {
	list[s] = 0;
	if
	:: STEADY
	:: else -> updateAttention()
	fi;
	if
	:: yields[s] > 0 && stayPlace[s] > 0 -> call(RELEASE, stayPlace[s]); stayPlace[s] = 0
	:: yields[s] > 0 && stayPlace[s] == 0
	:: else ->
		if
		:: stayPlace[s] == 0 && (waits[s] == 0 || loans[s] == 0) -> seekPlace(s)
		:: else
		fi;
		if
		:: stayPlace[s] > 0 && waits[s] > 0 -> offer(s)
		:: stayPlace[s] == worker[s] && waits[s] == 0 && loans[s] == 0 && status[s] == RUNNING -> forget(s)  /* comeHome */
		:: else
		fi
	fi;
	updateAttention()
}

#define fits(x) wishAt(x, stayPlace[argument])
inline fill(s) {
	STEP; PICK(other, fits);
	if
	:: other != NONE ->
		STEP; swap(other, stayPlace[s], givenFrom[other]);
		if
		:: other == NONE -> call(FILL, s)
		:: else ->
			checkLetThrough();
			list[s] = 0; spawn(stayPlace[s], other, s); stayPlace[s] = 0; loans[s]++
		fi
	:: else
	fi
}

#define suits(x) (offers(x) && (!pinned[argument] || stayPlace[x] == worker[argument]))
inline wish(t) {
	if
	:: ready(t) ->
		wished[t] = true;
		PICK(other, suits);
		if
		:: other != NONE -> call(FILL, other)
		:: else
		fi
	:: else
	fi
}

active proctype Locked() {
	mtype:Call function;
	byte argument, other;
end:	do
	:: atomic {
		enter?0;
		do
		:: depth == 0 -> break
		:: else ->
			depth--; function = calls[depth]; argument = arguments[depth];
			calls[depth] = 0; arguments[depth] = 0;
			if
			:: function == WAKE_UP -> wakeUp(argument)
			:: function == WAKE_SEARCHER -> wakeSearcher(argument)
			:: function == RECHECK -> recheck(argument)
			:: function == RELEASE -> releaseLocked(argument)
			:: function == ARRANGE -> arrange(argument)
			:: function == FILL -> fill(argument)
			:: function == WISH -> wish(argument)
			fi;
			function = 0; argument = 0; other = 0
		od;
		cursor = mu; mu = NONE;
		if
		:: cursor == NOBODY -> checkSettled()
		:: else -> leave!cursor
		fi
	}
	od
}
