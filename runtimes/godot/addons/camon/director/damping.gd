extends RefCounted
## Damping that is exact, so that any frame rate gives the same.

const Vec = preload("vec.gd")


## How far a damped value trails a goal that moved evenly.
static func lag(old: float, moved: float, damping: float, seconds: float) -> float:
	if damping <= 0.0 or seconds <= 0.0:
		return 0.0
	var kept := exp(-seconds / damping)
	return old * kept + moved * (1.0 - kept) * damping / seconds


static func vector_lag(old: Vec, moved: Vec, damping: float, seconds: float) -> Vec:
	return old.times(lag(1.0, 0.0, damping, seconds)).plus(moved, lag(0.0, 1.0, damping, seconds))


## A damped value after that time, for a goal that stands still.
static func approach(value: float, goal: float, damping: float, seconds: float) -> float:
	return goal + (value - goal) * exp(-seconds / damping) if damping > 0.0 else goal
