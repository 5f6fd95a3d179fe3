"""What a run does, seen without changing its results.

`capture` records calls of scikit-learn, `boundary` all that the code puts out, and `steady` gives
every run the same clock and seed.
"""
