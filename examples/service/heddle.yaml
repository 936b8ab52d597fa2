# Edit and save this while the service runs, to change the number of workers.
executors:
  default: # for CPU work, with a worker for each core
    when_full: reject
  io:
    workers: 64
    queue_capacity: 32
    when_full: reject
    default_timeout: 5s
