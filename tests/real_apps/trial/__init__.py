"""Apps that tabkernel was not developed against, for trials with a model.

Each has two sets of five tasks, named `a_...` and `b_...`. No task depends on another or spoils it.
"""
