"""Running DVC and other child processes, in the user's workspace or in a scratch copy of it."""
