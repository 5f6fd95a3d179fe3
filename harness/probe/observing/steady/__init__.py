"""Give every run of a scenario the same clock, readings and entropy, so that they need no excuse.

Only what the code is told changes. Waits are real, and so is all that the probe itself reads.
"""
