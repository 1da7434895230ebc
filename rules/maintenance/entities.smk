# Rebuild resources/entities.


rule build_known_names:
    """Rebuild the table of well-known names from CLDR, CC-CEDICT and well_known.tsv."""
    input:
        "resources/entities/well_known.tsv",
    output:
        f"{OUTPUT_DIRECTORY}/entities/known_names.parquet",
    log:
        get_log_path("build_known_names"),
    script:
        "../../scripts/maintenance/build_known_names.py"
