"""Entity linking: one name for each referent, across spellings, short forms and languages."""
