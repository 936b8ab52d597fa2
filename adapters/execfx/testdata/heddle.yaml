executors:
  default:
    workers: 8
  io:
    workers: 256
