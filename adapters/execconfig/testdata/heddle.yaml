executors:
  default:
    workers: 8
    policy: affinity_then_least_loaded
    queue: heap
    wait_strategy: park
    queue_capacity: 1024
    when_full: block
    default_timeout: 0s # none
    drain_on_shutdown: true
    stealing: true
  io:
    workers: 256
    queue_capacity: 4
    queue: {name: aging, step: 250ms}
    default_timeout: 30s
    rate_limit: {per_second: 500, burst: 50}
    key_limit:
      running: 2
      queued: 100
    keys:
      api.example.com:
        running: 16
        rate_limit: {per_second: 0.5}
