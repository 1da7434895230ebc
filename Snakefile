# Siyaq: from posts to topics that hold across languages. See docs/reference/config.md.


include: "rules/common.smk"
include: "rules/job_resources.smk"
include: "rules/shards.smk"
include: "rules/extract.smk"
include: "rules/sample.smk"
include: "rules/preprocess.smk"
include: "rules/links.smk"
include: "rules/sentiment.smk"
include: "rules/annotate.smk"
include: "rules/senses.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/select.smk"
include: "rules/statistics.smk"
include: "rules/search.smk"
include: "rules/report.smk"
include: "rules/export.smk"
include: "rules/figures.smk"


rule all:
    """Run everything that the config calls for, up to the report."""
    default_target: True
    input:
        rules.extract.output,
        *STAGE_TARGETS["train"],
        *STAGE_TARGETS["evaluate"],
        *STAGE_TARGETS["report"],


# Each stage is also a target. Its rule file lists the files that it produces.
for stage, targets in STAGE_TARGETS.items():

    rule:
        name:
            stage
        input:
            *targets,
