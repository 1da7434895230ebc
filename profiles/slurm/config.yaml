# Each job goes to Slurm with the threads, memory and time that its rule declares.
#   siyaq run --profile slurm --configfile my.yaml --default-resources slurm_partition=NAME
executor: slurm
jobs: 100
# The most threads that one job may ask for, and may use once it runs on a node with more.
cores: 8
max-threads: 8
# A shared disk may show another node's files late.
latency-wait: 60
# Works with or without Slurm's accounting.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
