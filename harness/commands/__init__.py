"""The jobs that users ask for. The command line and the nox sessions only call these."""
