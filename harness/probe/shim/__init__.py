"""Put at the end of `sys.path`, so that a scenario can import `harness`."""
