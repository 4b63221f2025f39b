"""Cover Scene: see what the cast does, find set-ups for it, and cut them together.

`blocking` reads the action, `search` finds set-ups of each of the `kinds`, and `pictures` judges them. `story` says
what each moment should show, `cuts` what each cut costs, and `edit` finds the best sequence. A moment is one of the
frames at which the scene is looked at, about six a second.
"""
