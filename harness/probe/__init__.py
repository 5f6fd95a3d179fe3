"""The code that runs scenarios inside an environment.

It runs on Python 3.6 and later, imports only the standard library and what the scenario has
imported, and talks to the host in JSON and `.npy`. `launch.py` loads it under a private name,
so its modules import each other relatively.
"""
