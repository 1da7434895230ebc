# Siyaq decides reruns from content, recorded in the results directory (docs/user-guide/reruns.md).
# These two settings turn off Snakemake's own criteria; modification times are ignored as well.
rerun-triggers: [mtime]
drop-metadata: true
# After a kill, the same command completes the run.
rerun-incomplete: true
# The workflow takes its own lock, which unlike Snakemake's does not outlive a killed run.
nolock: true
# The default scheduler would start an ILP solver for each choice among a few jobs.
scheduler: greedy
