"""What a job can run. Each module has `run(job, recorder)`; its result goes to the host."""
